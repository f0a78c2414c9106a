/* One worker's part of a profile: puts each call, or each row of a summary, into its row. */
#ifndef PPAML_ANALYSIS_TALLY_H
#define PPAML_ANALYSIS_TALLY_H

#include "analysis/rows.h"

/* What all a profile's workers go by. */
struct ppaml_tally_terms {
    const struct ppaml_trace *trace;
    unsigned by;
    bool is_unfolded;
    const uint32_t *places;          /* by thread */
    const struct ppaml_units *units; /* NULL if rows get no `across` */
    size_t across_metric;
};

/* A row that the thread in hand has used, and the cost that it had before. */
struct ppaml_visit {
    struct ppaml_row *row;
    double cost;
};

struct ppaml_tally {
    struct ppaml_rows rows;
    struct ppaml_tally_terms terms;
    const struct ppaml_current_thread *current;
    size_t slot;
    uint32_t thread; /* in hand, plus 1 */
    uint32_t place, unit;
    uint64_t compared_calls; /* of each row */
    PPAML_ARRAY(struct ppaml_visit) visits;
    struct ppaml_value_queue durations;
    struct ppaml_row *recent[]; /* by phase */
};

/* NULL without memory. */
struct ppaml_tally *ppaml_tally_new(struct ppaml_tally_terms terms,
                                    const struct ppaml_current_thread *current, size_t slot);
void ppaml_tally_free(struct ppaml_tally *tally);

/* Sets the callbacks that take a tally as their state. */
void ppaml_tally_equip(struct ppaml_consumer *consumer, unsigned by);

#endif
