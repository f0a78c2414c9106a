/* What a report's column can show, and its cell for a row. Private to output/report. */
#ifndef PPAML_OUTPUT_REPORT_CELLS_H
#define PPAML_OUTPUT_REPORT_CELLS_H

#include "output/report/state.h"

enum content {
    PHASE,
    TREE,
    PATH,
    PATH_LENGTH,
    DEPTH,
    SIZE,
    THREAD,
    THREAD_ID,
    PROCESS,
    RANK,
    HOST,
    CALLS,
    THROTTLED,
    SOURCE_FILE,
    SOURCE_LINE,
    SOURCE,
    UNFINISHED,
    UNCOUNTED,
    CLIPPED,
    AT_LEAST,
    POOLED,
    SPAN,
    SIZE_TOTAL,
    SIZE_RATE,
    INCLUSIVE,
    EXCLUSIVE,
    SHARE,
    FROM_MEAN,
    IMBALANCE,
    OVERHEAD,
    OVERHEAD_SHARE,
    DOMINATED,
    PERCENTILE,
    RATE,
    OFF_CPU,
    ACROSS
};

enum across_figure {
    UNIT,
    UNITS,
    RAN,
    LEAST,
    MEAN,
    MOST,
    SLOWEST,
    SLOWEST_ID,
    UNIT_IMBALANCE,
    CALL_IMBALANCE
};

struct ppaml_report_source {
    enum content content;
    size_t index; /* the metric, percentile, rate or across_figure */
};

/* Its text lasts until the next cell of the same content. */
struct ppaml_cell ppaml_report_cell(struct ppaml_report *report, const struct ppaml_row *row,
                                    struct ppaml_report_source source);

/* Whether rows that differ only in their place are compared with their mean. If so, each is added
 * to its spread before any cell is made; that gives false without memory. */
bool ppaml_report_has_spreads(const struct ppaml_report *report);
bool ppaml_report_add_to_spread(struct ppaml_report *report, const struct ppaml_row *row);

#endif
