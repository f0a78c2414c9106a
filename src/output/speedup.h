/* Speed-ups across runs as a table. */
#ifndef PPAML_OUTPUT_SPEEDUP_H
#define PPAML_OUTPUT_SPEEDUP_H

#include "analysis/speedup.h"
#include "output/table.h"

/* Set the first four. */
struct ppaml_speedup_view {
    const struct ppaml_speedups *speedups;
    const char *over, *metric;
    enum ppaml_unit unit;
    size_t curve, curves_first_row; /* of the latest row */
    struct ppaml_readable cost;
};

/* JSON has a row for each phase, with its points; the other formats have one for each point. */
struct ppaml_table ppaml_speedup_table(struct ppaml_speedup_view *view, enum ppaml_format format);

/* The plots of the costliest phases: a ppaml_document's `draw`, given the view. */
void ppaml_speedup_draw_plots(void *context, const struct ppaml_terminal *terminal);

#endif
