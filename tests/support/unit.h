/* Each unit-test program defines its suite; unit.c runs it. */
#ifndef PPAML_TESTS_UNIT_H
#define PPAML_TESTS_UNIT_H

#include <check.h>

Suite *unit_suite(void);

/* From unit_suite: ends the program as skipped, and says why. */
_Noreturn void unit_skip(const char *reason);

#endif
