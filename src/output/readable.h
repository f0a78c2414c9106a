/* Numbers as people like to read them. */
#ifndef PPAML_OUTPUT_READABLE_H
#define PPAML_OUTPUT_READABLE_H

#include <stdbool.h>
#include <stdint.h>

enum ppaml_unit {
    PPAML_UNIT_TEXT,    /* aligned left; all others right */
    PPAML_UNIT_EXACT,   /* 1,664,050 */
    PPAML_UNIT_AMOUNT,  /* 1.66 M */
    PPAML_UNIT_NS,      /* 1.66 ms */
    PPAML_UNIT_RATIO,   /* 1.66 */
    PPAML_UNIT_PERCENT, /* 1.7% */
    PPAML_UNIT_CHANGE   /* +1.7% */
};

struct ppaml_readable {
    char text[32];
};

/* NaN gives "-". */
struct ppaml_readable ppaml_readable_real(double value, enum ppaml_unit unit);
struct ppaml_readable ppaml_readable_integer(uint64_t value);

#endif
