/* All that a report holds. */
#ifndef PPAML_OUTPUT_REPORT_STATE_H
#define PPAML_OUTPUT_REPORT_STATE_H

#include "analysis/profile.h"
#include "analysis/rates.h"
#include "analysis/row_order.h"
#include "output/table.h"

/* Set what comes before `table`, open it, and write its `table`, which points into this struct. */
struct ppaml_report {
    struct ppaml_profile *profile;
    const bool *chosen_phases; /* NULL: all */
    bool histogram;            /* each JSON row gets its bars */
    bool compensated;
    size_t top; /* 0, or only this many rows: the first by `order` */
    struct ppaml_order order;

    struct ppaml_table table;
    PPAML_ARRAY(struct ppaml_row *) rows; /* those shown */
    size_t rows_below_top;
    bool shows_across;
    PPAML_ARRAY(struct ppaml_column) columns;
    PPAML_ARRAY(struct ppaml_report_source) sources; /* one for each column */
    struct ppaml_rate rates[PPAML_MAX_RATES];
    PPAML_ARRAY(struct ppaml_spread) spreads;
    struct ppaml_keymap spread_index;
    double total_ns;
    char overhead[16], source[256];
    int status;
};

#endif
