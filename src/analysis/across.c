#include "analysis/across.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

static int count_ranks(const struct ppaml_trace *trace, size_t *count)
{
    struct ppaml_keymap ranks = {0};
    int status = 0;
    for (size_t i = 0; i < trace->processes.count && !status; i++)
        if (trace->processes.items[i].has_rank)
            status = ppaml_keymap_set(&ranks, 0, trace->processes.items[i].rank, 0);
    *count = ranks.used;
    free(ranks.slots);
    return status;
}

int ppaml_units_find(struct ppaml_units *units, const struct ppaml_trace *trace, bool of_threads)
{
    *units = (struct ppaml_units){.of_thread =
                                      calloc(trace->threads.count + 1, sizeof *units->of_thread)};
    int status = units->of_thread ? count_ranks(trace, &units->count) : ppaml_fail_memory();
    if (!(units->are_ranks = units->count > 1 && !of_threads))
        units->count = trace->threads.count - trace->tracks;
    for (uint32_t i = 0; i < trace->threads.count && !status; i++) {
        const struct ppaml_process_info *process = ppaml_process_of(trace, i);
        if (units->are_ranks)
            units->of_thread[i] = process->has_rank ? (uint32_t)process->rank : PPAML_NONE;
        else
            units->of_thread[i] = trace->threads.items[i].track ? PPAML_NONE : i;
    }
    return status;
}

int ppaml_across_add_call(struct ppaml_across *across, uint64_t nth, double ns)
{
    if (!PPAML_RESERVE(&across->longest_ns, nth + 1))
        return ppaml_fail_memory();
    across->longest_ns.count = MAX(across->longest_ns.count, nth + 1);
    across->longest_ns.items[nth] = MAX(across->longest_ns.items[nth], ns);
    across->compared_ns += ns;
    return 0;
}

int ppaml_across_merge(struct ppaml_across *into, const struct ppaml_across *from)
{
    double compared_ns = into->compared_ns + from->compared_ns;
    int status = 0;
    for (size_t i = 0; i < from->shares.count && !status; i++)
        status = PPAML_APPEND(&into->shares, from->shares.items[i]) ? 0 : ppaml_fail_memory();
    for (size_t i = 0; i < from->longest_ns.count && !status; i++)
        status = ppaml_across_add_call(into, i, from->longest_ns.items[i]);
    into->compared_ns = compared_ns;
    return status;
}

static int by_unit(const void *left, const void *right)
{
    const struct ppaml_share_of_unit *a = left, *b = right;
    return (a->unit > b->unit) - (a->unit < b->unit);
}

/* Gives whether each had one thread, and all made equally many calls. */
static bool join_threads(struct ppaml_across *across)
{
    struct ppaml_share_of_unit *shares = across->shares.items;
    qsort(shares, across->shares.count, sizeof *shares, by_unit);
    size_t units = 1;
    bool in_step = true;
    for (size_t i = 1; i < across->shares.count; i++) {
        in_step &= shares[i].unit != shares[units - 1].unit && shares[i].calls == shares->calls;
        if (shares[i].unit == shares[units - 1].unit)
            shares[units - 1].cost += shares[i].cost;
        else
            shares[units++] = shares[i];
    }
    across->shares.count = units;
    return in_step;
}

static double percent_above(double value, double mean)
{
    return mean > 0 ? fmax(100 * (value / mean - 1), 0) : mean;
}

/* Every rank is meant to do its part, so one that never ran the row counts as zero. Threads have
 * roles. */
void ppaml_across_settle(struct ppaml_across *across, const struct ppaml_units *units,
                         bool are_comparable)
{
    bool in_step = join_threads(across);
    const struct ppaml_share_of_unit *shares = across->shares.items, *slowest = shares;
    size_t ran = across->shares.count, counted = units->are_ranks ? units->count : ran;
    double sum = 0, min = ran < counted ? 0 : INFINITY, longest_ns = 0;
    for (const struct ppaml_share_of_unit *share = shares; share < shares + ran; share++) {
        sum += share->cost;
        min = fmin(min, share->cost);
        slowest = share->cost > slowest->cost ? share : slowest;
    }
    for (size_t i = 0; i < across->longest_ns.count; i++)
        longest_ns += across->longest_ns.items[i];
    across->ran = (double)ran;
    across->slowest = slowest->unit;
    across->min = isnan(sum) ? NAN : fmax(min, 0);
    across->max = isnan(sum) ? NAN : fmax(slowest->cost, 0);
    across->mean = isnan(sum) ? NAN : fmax(sum, 0) / (double)counted;
    across->imbalance_percent = are_comparable ? percent_above(across->max, across->mean) : NAN;
    across->call_imbalance_percent =
        are_comparable && in_step && ran == counted && across->longest_ns.count
            ? percent_above(longest_ns, across->compared_ns / (double)ran)
            : NAN;
    free(across->shares.items);
    free(across->longest_ns.items);
    across->shares = (__typeof__(across->shares)){0};
    across->longest_ns = (__typeof__(across->longest_ns)){0};
}

void ppaml_across_add_run(struct ppaml_across *sum, const struct ppaml_across *run)
{
    sum->slowest = sum->slowest == run->slowest ? sum->slowest : PPAML_NONE;
    sum->ran += run->ran;
    sum->min += run->min;
    sum->mean += run->mean;
    sum->max += run->max;
    sum->imbalance_percent += run->imbalance_percent;
    sum->call_imbalance_percent += run->call_imbalance_percent;
}

void ppaml_across_divide(struct ppaml_across *sum, size_t runs, size_t runs_with_it)
{
    sum->ran /= (double)runs;
    sum->min /= (double)runs;
    sum->mean /= (double)runs;
    sum->max /= (double)runs;
    sum->imbalance_percent /= (double)runs_with_it;
    sum->call_imbalance_percent /= (double)runs_with_it;
}

void ppaml_across_free(struct ppaml_across *across)
{
    if (across) {
        free(across->shares.items);
        free(across->longest_ns.items);
    }
    free(across);
}
