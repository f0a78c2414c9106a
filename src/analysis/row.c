#include "analysis/row.h"

#include "analysis/totals.h"
#include "base/error.h"

#include <math.h>
#include <stdlib.h>

static double *inclusive_sum(struct ppaml_row *row, size_t depth, size_t metric,
                             size_t metric_count)
{
    if (depth > 1)
        return &row->inner_sums.items[(depth - 2) * metric_count + metric];
    return metric == PPAML_TIME ? &row->counted_ns : &row->costs[metric].inclusive;
}

int ppaml_row_add_counts(struct ppaml_row *row, const struct ppaml_call *call, size_t depth,
                         size_t metric_count)
{
    if (depth > 1 && !PPAML_RESERVE(&row->inner_sums, (depth - 1) * metric_count))
        return ppaml_fail_memory();
    bool counted = !(call->flags & PPAML_CALL_UNCOUNTED);
    row->uncounted += !counted;
    for (size_t i = PPAML_FIRST_COUNTER; counted && i < metric_count; i++)
        row->costs[i].exclusive += call->costs[i].exclusive;

    bool has_inner = row->inner_sums.capacity >= depth * metric_count;
    for (size_t i = 0; i < metric_count; i++) {
        double none = 0;
        double *inner = has_inner ? inclusive_sum(row, depth + 1, i, metric_count) : &none;
        *inclusive_sum(row, depth, i, metric_count) += counted ? call->costs[i].inclusive : *inner;
        *inner = 0;
    }
    return 0;
}

void ppaml_row_add_partial(struct ppaml_row *row, const struct ppaml_call *call)
{
    ++*(call->flags & PPAML_CALL_UNFINISHED ? &row->unfinished : &row->clipped);
    row->open_ended += ppaml_call_is_open_ended(call);
    row->longest_partial_ns = fmax(row->longest_partial_ns, call->costs[PPAML_TIME].inclusive);
}

static double cost_in_totals(const struct ppaml_thread_totals *totals,
                             const struct ppaml_totals_row *from, size_t metric, bool exclusive)
{
    return ppaml_totals_cost(totals, from, metric, exclusive) -
           (totals->compensate ? ppaml_totals_overhead(totals, from, metric, exclusive) : 0);
}

int ppaml_row_add_totals(struct ppaml_row *row, const struct ppaml_thread_totals *totals,
                         const struct ppaml_totals_row *from,
                         const struct ppaml_totals_row *counted, bool outermost)
{
    for (size_t i = 0; i < totals->trace->metrics.count; i++)
        row->costs[i].exclusive += cost_in_totals(totals, from, i, true);
    for (size_t i = PPAML_FIRST_COUNTER; outermost && i < totals->trace->metrics.count; i++)
        row->costs[i].inclusive += counted ? cost_in_totals(totals, counted, i, false) : NAN;
    double ns = cost_in_totals(totals, from, PPAML_TIME, false);
    double share_left =
        from->inclusive[PPAML_NS] ? fmax(ns, 0) / (double)from->inclusive[PPAML_NS] : 1;
    if (outermost) {
        row->costs[PPAML_TIME].inclusive += ns;
        row->transitions += from->inclusive[PPAML_LOAD] / PPAML_LOAD_UNIT;
        row->overhead_ns += ppaml_totals_overhead(totals, from, PPAML_TIME, false);
        row->counted_ns += ns - share_left * (double)(counted ?: from)->uncounted_ns;
        row->level = MAX(row->level, from->level);
    }
    row->unfinished += from->unfinished;
    row->open_ended += from->open_ended;
    row->uncounted += totals->trace->metrics.count > PPAML_FIRST_COUNTER ? from->uncounted : 0;
    row->longest_partial_ns =
        fmax(row->longest_partial_ns, share_left * (double)from->longest_unfinished_ns);
    row->min_size = row->sized_calls ? MIN(row->min_size, from->min_size) : from->min_size;
    row->max_size = MAX(row->max_size, from->max_size);
    row->sized_calls += from->sized_calls;
    row->size_total += from->size_sum;
    return ppaml_totals_durations(totals, from, share_left, &row->durations);
}

int ppaml_row_merge(struct ppaml_row *into, const struct ppaml_row *from, size_t metric_count,
                    const size_t *metrics)
{
    into->pooled |= from->pooled;
    into->unknown |= from->unknown;
    into->first_ns = MIN(into->first_ns, from->first_ns);
    into->min_size = into->sized_calls ? MIN(into->min_size, from->min_size) : from->min_size;
    into->max_size = MAX(into->max_size, from->max_size);
    into->recursive |= from->recursive;
    into->level = MAX(into->level, from->level);
    into->sized_calls += from->sized_calls;
    into->size_total += from->size_total;
    into->unfinished += from->unfinished;
    into->throttled += from->throttled;
    into->clipped += from->clipped;
    into->open_ended += from->open_ended;
    into->uncounted += from->uncounted;
    into->longest_partial_ns = fmax(into->longest_partial_ns, from->longest_partial_ns);
    into->transitions += from->transitions;
    into->overhead_ns += from->overhead_ns;
    into->counted_ns += from->counted_ns;
    for (size_t i = 0; i < metric_count; i++) {
        size_t theirs = metrics ? metrics[i] : i;
        into->costs[i].inclusive += theirs == SIZE_MAX ? NAN : from->costs[theirs].inclusive;
        into->costs[i].exclusive += theirs == SIZE_MAX ? NAN : from->costs[theirs].exclusive;
    }
    return ppaml_distribution_merge(&into->durations, &from->durations);
}

void ppaml_row_forget_costs(struct ppaml_row *row, size_t metric_count)
{
    row->unknown = true;
    row->open_ended = 0;
    for (size_t i = 0; i < metric_count; i++)
        row->costs[i] = (struct ppaml_cost){NAN, NAN};
}

void ppaml_row_free(struct ppaml_row *row)
{
    if (!row)
        return;
    ppaml_distribution_free(&row->durations);
    ppaml_across_free(row->across);
    free(row->inner_sums.items);
    free(row);
}

double ppaml_row_percentile(const struct ppaml_row *row, size_t percent)
{
    if (percent == 100)
        return row->unknown ? NAN : fmax(row->durations.max, row->longest_partial_ns);
    if (percent == 0 && row->durations.count)
        return row->durations.min;
    return ppaml_distribution_quantile(&row->durations, (double)percent / 100);
}

double ppaml_row_off_cpu_ns(const struct ppaml_row *row, const struct ppaml_trace *trace)
{
    size_t cpu =
        ppaml_trace_counter(trace, "task-clock") ?: ppaml_trace_counter(trace, "cpu-clock");
    if (trace->has_joins && row->costs[cpu].inclusive > row->costs[cpu].exclusive)
        return NAN;
    return cpu ? fdim(row->counted_ns, row->costs[cpu].inclusive) : NAN;
}

double ppaml_row_overhead_share(const struct ppaml_row *row, bool compensated)
{
    double measured = row->costs[PPAML_TIME].inclusive + (compensated ? row->overhead_ns : 0);
    if (!(row->overhead_ns > 0) || row->unknown)
        return row->unknown ? NAN : row->overhead_ns;
    return row->overhead_ns < measured ? row->overhead_ns / measured : 1;
}
