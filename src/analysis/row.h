/* One row of a profile: the sums over a group of calls. */
#ifndef PPAML_ANALYSIS_ROW_H
#define PPAML_ANALYSIS_ROW_H

#include "analysis/across.h"
#include "analysis/consumer.h"
#include "analysis/distribution.h"

#include <errno.h>
#include <sys/param.h>

/* A row is one phase, further divided by any of these. */
enum ppaml_grouping {
    PPAML_BY_PHASE = 0,
    PPAML_BY_PATH = 1 << 0,
    PPAML_BY_DEPTH = 1 << 1,
    PPAML_BY_SIZE = 1 << 2,
    PPAML_BY_THREAD = 1 << 3,
    PPAML_BY_PROCESS = 1 << 4,
    PPAML_BY_RANK = 1 << 5,
    PPAML_BY_HOST = 1 << 6,
    PPAML_BY_VIEWS = PPAML_BY_PATH | PPAML_BY_DEPTH | PPAML_BY_SIZE,
    PPAML_BY_PLACES = PPAML_BY_THREAD | PPAML_BY_PROCESS | PPAML_BY_RANK | PPAML_BY_HOST
};

/* What the grouping leaves out is 0. */
struct ppaml_row_key {
    uint32_t phase, path, depth;
    uint32_t place; /* by thread, its index; else that of the first process of the place */
    bool is_sized;
    uint64_t size;
};

/* Inclusive figures sum the calls that have no ancestor in the same row. The counters leave out
 * uncounted calls, so theirs sum the counted calls that have no counted ancestor in the row. */
struct ppaml_row {
    struct ppaml_row_key key;
    bool recursive;
    bool unknown;   /* some of its calls may have had stray stops, so its costs are NaN */
    bool pooled;    /* all that a summary had no more rows for */
    uint32_t level; /* the deepest level on the stack at which an outermost call started */
    uint32_t number,
        runs; /* its place among its profile's rows while they grow; the runs that have it */
    int64_t first_ns;            /* the start of its first call, or something that sorts alike */
    struct ppaml_across *across; /* or NULL */
    /* During the pass: */
    uint32_t open;            /* calls not yet left */
    uint32_t thread;          /* the latest that has used it, plus 1 */
    uint64_t outermost_calls; /* of that thread */

    uint64_t unfinished;
    uint64_t throttled;  /* only counted, so its costs are lower bounds */
    uint64_t clipped;    /* by the window, and not unfinished */
    uint64_t open_ended; /* unfinished calls whose end is not known: the times are lower bounds */
    uint64_t uncounted;  /* unfinished or clipped calls that have no counts */
    double longest_partial_ns;
    uint64_t sized_calls;
    double size_total;
    uint64_t min_size, max_size; /* only from a summary */
    uint64_t transitions;        /* inside the inclusive costs */
    double overhead_ns;          /* the tracer's estimated part of the inclusive time */
    double counted_ns;           /* the time of the calls that the inclusive counts sum */
    /* During the pass, for each depth from 2 and each metric: the sum of the counted calls at that
     * depth inside the open call above. It takes that call's place if that ends uncounted. */
    PPAML_ARRAY(double) inner_sums;
    struct ppaml_distribution durations; /* of the finished calls */
    struct ppaml_cost costs[];           /* by metric */
};

/* Those that give an int give 0, or -ENOMEM with a message. */

/* The two rarer parts of ppaml_row_add_call. */
int ppaml_row_add_counts(struct ppaml_row *row, const struct ppaml_call *call, size_t depth,
                         size_t metric_count);
void ppaml_row_add_partial(struct ppaml_row *row, const struct ppaml_call *call);

/* `depth` is the call's place among the row's open calls on its thread, from 1. `queue` may be
 * NULL. */
PPAML_INLINE int ppaml_row_add_call(struct ppaml_row *row, const struct ppaml_call *call,
                                    size_t depth, size_t metric_count,
                                    struct ppaml_value_queue *queue)
{
    row->costs[PPAML_TIME].exclusive += call->costs[PPAML_TIME].exclusive;
    if (depth == 1) {
        row->costs[PPAML_TIME].inclusive += call->costs[PPAML_TIME].inclusive;
        row->transitions += call->transitions;
        row->overhead_ns += call->overhead_ns;
        row->level = MAX(row->level, call->level);
    } else {
        row->recursive = true;
    }
    if (call->flags & PPAML_CALL_SIZED) {
        row->sized_calls++;
        row->size_total += (double)call->size;
    }
    if (metric_count > PPAML_FIRST_COUNTER && ppaml_row_add_counts(row, call, depth, metric_count))
        return -ENOMEM;
    if (PPAML_LIKELY(!(call->flags & PPAML_CALL_PARTIAL)))
        return queue ? ppaml_value_queue_add(queue, &row->durations,
                                             call->costs[PPAML_TIME].inclusive)
                     : ppaml_distribution_add(&row->durations, call->costs[PPAML_TIME].inclusive);
    ppaml_row_add_partial(row, call);
    return 0;
}

/* Adds a row of a summary. Unless its calls are `outermost`, they are inside others of this row.
 * The inclusive counts are those of `counted`, or absent if that is NULL. */
struct ppaml_totals_row;
int ppaml_row_add_totals(struct ppaml_row *row, const struct ppaml_thread_totals *totals,
                         const struct ppaml_totals_row *from,
                         const struct ppaml_totals_row *counted, bool outermost);

/* `metrics` gives the number in `from` of each metric, or SIZE_MAX; NULL if they are the same. It
 * leaves `across` alone. */
int ppaml_row_merge(struct ppaml_row *into, const struct ppaml_row *from, size_t metric_count,
                    const size_t *metrics);

void ppaml_row_forget_costs(struct ppaml_row *row, size_t metric_count);

/* Frees the row itself too. It may be NULL. */
void ppaml_row_free(struct ppaml_row *row);

/* Those that were timed. */
static inline uint64_t ppaml_row_calls(const struct ppaml_row *row)
{
    return row->durations.count + row->unfinished + row->clipped;
}

static inline uint64_t ppaml_row_all_calls(const struct ppaml_row *row)
{
    return ppaml_row_calls(row) + row->throttled;
}

/* The time of one call. Percentiles below 100 are of the finished calls, and NaN if there are none;
 * 0 is the minimum. The maximum, 100, may be an unfinished call's, which shows a hang. */
double ppaml_row_percentile(const struct ppaml_row *row, size_t percent);

/* The inclusive time less the CPU time of the same calls; NaN if the trace has none, or if it may
 * hold that of other threads. */
double ppaml_row_off_cpu_ns(const struct ppaml_row *row, const struct ppaml_trace *trace);

/* The tracer's estimated share, from 0 to 1, of the inclusive time as it was measured. */
double ppaml_row_overhead_share(const struct ppaml_row *row, bool compensated);

#endif
