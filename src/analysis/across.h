/* How a row's cost is spread over the ranks of a trace, or else over its threads. Each of those is
 * a unit. */
#ifndef PPAML_ANALYSIS_ACROSS_H
#define PPAML_ANALYSIS_ACROSS_H

#include "analysis/trace.h"

struct ppaml_units {
    bool are_ranks;
    size_t count;        /* with fewer than 2 there is nothing to compare */
    uint32_t *of_thread; /* its rank or its own number; PPAML_NONE for one that is in no unit */
};

/* With `of_threads`, they are threads even where there are ranks. Gives 0, or -ENOMEM with a
 * message. free(units->of_thread) releases it. */
int ppaml_units_find(struct ppaml_units *units, const struct ppaml_trace *trace, bool of_threads);

/* Whether all units were measured to the end, so that their costs can be held against each other.
 */
static inline bool ppaml_units_are_comparable(const struct ppaml_trace *trace)
{
    return trace->totals_complete && !trace->found.pooled_threads;
}

/* What one thread added to the row. */
struct ppaml_share_of_unit {
    uint32_t unit;
    uint64_t calls; /* that are inside no other of the row */
    double cost;
};

/* Zero-initialise. */
struct ppaml_across {
    /* During the pass: */
    PPAML_ARRAY(struct ppaml_share_of_unit) shares;
    PPAML_ARRAY(double) longest_ns; /* of the threads' nth calls, as far as they are compared */
    double compared_ns;             /* the sum of all those calls */

    /* After it: */
    double ran, min, mean, max, imbalance_percent, call_imbalance_percent;
    uint32_t slowest;
};

/* Takes the nth call of a thread. Gives 0, or -ENOMEM with a message, as does the next. */
int ppaml_across_add_call(struct ppaml_across *across, uint64_t nth, double ns);
int ppaml_across_merge(struct ppaml_across *into, const struct ppaml_across *from);

void ppaml_across_settle(struct ppaml_across *across, const struct ppaml_units *units,
                         bool are_comparable);

/* For settled ones of several runs: first adds them up, then divides. */
void ppaml_across_add_run(struct ppaml_across *sum, const struct ppaml_across *run);
void ppaml_across_divide(struct ppaml_across *sum, size_t runs, size_t runs_with_it);

/* Frees it too. It may be NULL. */
void ppaml_across_free(struct ppaml_across *across);

#endif
