/* A log-log plot of points and a law, in plain characters. */
#ifndef PPAML_OUTPUT_PLOT_H
#define PPAML_OUTPUT_PLOT_H

#include "analysis/fit.h"
#include "output/terminal.h"

struct ppaml_plot {
    const struct ppaml_point *points;
    size_t count;
    const struct ppaml_law *law;
    bool shows_all_of_law; /* else the points alone set the range */
    const char *x_label;   /* at most 11 characters are shown */
    enum ppaml_unit unit;
};

void ppaml_plot_draw(const struct ppaml_terminal *terminal, const struct ppaml_plot *plot);

#endif
