/* Scaling curves as a table. */
#ifndef PPAML_OUTPUT_SCALING_H
#define PPAML_OUTPUT_SCALING_H

#include "analysis/scaling.h"
#include "output/table.h"

/* Set `scaling`; the rest is room for the cells' texts. */
struct ppaml_scaling_view {
    const struct ppaml_scaling *scaling;
    char interval[64], sizes[80];
    struct ppaml_readable law;
};

/* In JSON each row also has "points": [{size, cost, fitted, calls, left_out}]. */
struct ppaml_table ppaml_scaling_table(struct ppaml_scaling_view *view);

/* Each curve's plot, for people: a ppaml_document's `draw`, given the view. */
void ppaml_scaling_draw_plots(void *context, const struct ppaml_terminal *terminal);

/* Such as "n log n", "n^2.81" or "1.62^n". */
struct ppaml_readable ppaml_law_name(const struct ppaml_law *law);

#endif
