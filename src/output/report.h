/* A profile as a table. */
#ifndef PPAML_OUTPUT_REPORT_H
#define PPAML_OUTPUT_REPORT_H

#include "analysis/profile.h"
#include "analysis/rates.h"
#include "output/table.h"

/* Set the first four fields, open it, and write its `table`, which points into this struct. */
struct ppaml_report {
    const struct ppaml_profile *profile;
    const bool *chosen_phases; /* NULL: all */
    bool histogram;            /* each JSON row gets its bars */
    bool compensated;

    struct ppaml_table table;
    struct ppaml_rows rows; /* those shown */
    PPAML_ARRAY(struct ppaml_column) columns;
    PPAML_ARRAY(struct ppaml_report_source) sources; /* one for each column */
    struct ppaml_rate rates[PPAML_MAX_RATES];
    struct ppaml_spread *spreads; /* by phase */
    double total_ns;
    PPAML_ARRAY(char) path;
    char overhead[16];
    int status;
};

/* Close it whatever this gives. */
int ppaml_report_open(struct ppaml_report *report);
void ppaml_report_close(struct ppaml_report *report);

/* Each row's histogram, for people: a ppaml_document's `draw`, given the report. */
void ppaml_report_draw_histograms(void *context, const struct ppaml_terminal *terminal);

#endif
