/* The rows of `waits`. */
#ifndef PPAML_OUTPUT_WAITS_H
#define PPAML_OUTPUT_WAITS_H

#include "analysis/waits.h"
#include "output/table.h"

/* Of at most `top` rows. */
struct ppaml_table ppaml_waits_table(struct ppaml_waits *waits, size_t top);

#endif
