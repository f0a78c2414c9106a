/* A comparison as a table. */
#ifndef PPAML_OUTPUT_DIFF_H
#define PPAML_OUTPUT_DIFF_H

#include "analysis/compare.h"
#include "output/table.h"

/* Set the first three; the rest is room for the cells' texts. */
struct ppaml_diff_view {
    const struct ppaml_comparison *comparison;
    const char *metric;
    enum ppaml_unit unit;
    struct ppaml_readable means[PPAML_SIDES];
    char interval[80], remark[192];
};

struct ppaml_table ppaml_diff_table(struct ppaml_diff_view *view);

#endif
