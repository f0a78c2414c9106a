#include "analysis/scaling.h"

#include "analysis/distribution.h"
#include "analysis/notes.h"
#include "analysis/totals.h"
#include "base/error.h"
#include "calls/totals/histogram.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXACT_SIZES = 128,
    POOLED_BITS = 5 /* a pooled size keeps this many leading bits */
};

/* Overhead is only estimated, so subtracting it leaves at least this share of a call's cost. */
static const double least_share_kept = 0.1;

struct ppaml_pool {
    uint32_t phase;
    uint64_t key;
    double size_sum, cost_sum, measured_sum, overhead_sum;
    struct ppaml_distribution costs;
};

struct collector {
    const struct ppaml_scaling *scaling;
    const struct ppaml_current_thread *current;
    struct ppaml_pools pools;
};

static uint64_t key_of(uint64_t size)
{
    int dropped = size < EXACT_SIZES ? 0 : 64 - __builtin_clzll(size) - POOLED_BITS;
    return size >> dropped << dropped;
}

/* NULL if there is no memory. */
static struct ppaml_pool *pool_for(struct ppaml_pools *pools, uint32_t phase, uint64_t key)
{
    uint32_t index = ppaml_keymap_find(&pools->index, phase, key);
    if (index != PPAML_NONE)
        return &pools->all.items[index];
    size_t count = pools->all.count;
    if (!PPAML_RESERVE(&pools->all, count + 1) ||
        ppaml_keymap_set(&pools->index, phase, key, count))
        return NULL;
    pools->all.items[pools->all.count++] = (struct ppaml_pool){.phase = phase, .key = key};
    return &pools->all.items[count];
}

static void free_pools(struct ppaml_pools *pools)
{
    for (size_t i = 0; i < pools->all.count; i++)
        ppaml_distribution_free(&pools->all.items[i].costs);
    free(pools->all.items);
    free(pools->index.slots);
    *pools = (struct ppaml_pools){0};
}

static void *start(void *context, const struct ppaml_current_thread *current, size_t slot)
{
    struct collector *collector = malloc(sizeof *collector);
    if (collector)
        *collector = (struct collector){.scaling = context, .current = current};
    return collector;
}

/* The tracer's estimated cost for the calls inside this one. The cost of the call's own stop, size
 * and binding is the same at every size, so it is left to the fit's fixed cost. */
static double inner_overhead(const struct collector *collector, const struct ppaml_call *call)
{
    const struct ppaml_trace *trace = collector->scaling->trace;
    size_t metric = collector->scaling->metric;
    const double *each = collector->current->transition_cost;
    double transitions = (double)call->transitions;
    double overhead = each[metric] * (transitions - 1);
    if (trace->metrics.items[metric].in_nanoseconds) {
        double own_ns = ppaml_process_of(trace, collector->current->thread)->size_ns +
                        trace->phases.items[call->phase].binding_ns / 2;
        overhead += call->overhead_ns - transitions * each[PPAML_TIME] - own_ns;
    }
    return overhead > 0 ? overhead : 0;
}

static int leave(void *state, const struct ppaml_call *call)
{
    if ((call->flags & (PPAML_CALL_SIZED | PPAML_CALL_PARTIAL)) != PPAML_CALL_SIZED)
        return 0;
    struct collector *collector = state;
    const struct ppaml_scaling *scaling = collector->scaling;
    double measured = call->costs[scaling->metric].inclusive;
    if (isnan(measured) || (scaling->chosen_phases && !scaling->chosen_phases[call->phase]))
        return 0;
    struct ppaml_pool *pool = pool_for(&collector->pools, call->phase, key_of(call->size));
    if (!pool)
        return ppaml_fail_memory();

    double overhead = inner_overhead(collector, call);
    double cost = measured - overhead, least = measured * least_share_kept;
    pool->size_sum += (double)call->size;
    pool->measured_sum += measured;
    pool->overhead_sum += overhead;
    pool->cost_sum += MAX(cost, least);
    return ppaml_distribution_add(&pool->costs, MAX(cost, least));
}

/* Calls inside others of their class are in no sum. This is at least how much more all the calls
 * took. */
static double nesting_of(const struct ppaml_totals_row *row, uint64_t calls)
{
    return fmax((double)row->min_ns * (double)calls / (double)row->inclusive[PPAML_NS], 1);
}

/* A summary has each call's time, but only the sum of a counter, and only the sum of the overhead.
 */
static int take_class(struct collector *collector, const struct ppaml_thread_totals *totals,
                      const struct ppaml_totals_row *row)
{
    size_t metric = collector->scaling->metric;
    uint32_t phase = ppaml_totals_phase_of(totals, row->phase);
    uint64_t calls = ppaml_totals_finished_calls(totals->totals, row);
    double measured = ppaml_totals_cost(totals, row, metric, false);
    const bool *chosen = collector->scaling->chosen_phases;
    if (!calls || !row->sized_calls || isnan(measured) || (chosen && !chosen[phase]))
        return 0;
    struct ppaml_pool *pool = pool_for(&collector->pools, phase, row->key);
    if (!pool)
        return ppaml_fail_memory();
    const struct ppaml_process_info *process = ppaml_process_of(totals->trace, totals->thread);
    double own = process->transition_cost[metric];
    if (totals->trace->metrics.items[metric].in_nanoseconds)
        own += process->size_ns + totals->trace->phases.items[phase].binding_ns / 2;
    double overhead = fdim(ppaml_totals_overhead(totals, row, metric, false), own * (double)calls);
    double share_kept = measured > 0 ? fmax(1 - overhead / measured, least_share_kept) : 1;
    pool->size_sum += row->size_sum / (double)row->sized_calls * (double)calls;
    pool->measured_sum += measured;
    pool->overhead_sum += overhead;
    pool->cost_sum += share_kept * measured * nesting_of(row, calls);
    if (metric == PPAML_TIME)
        return ppaml_totals_durations(totals, row, share_kept, &pool->costs);
    /* Calls inside others of the class are in no sum, so each call gets the class's rate. */
    double counted_ns = (double)(row->inclusive[PPAML_NS] - row->uncounted_ns);
    if (row->max_ns && counted_ns > 0 && (double)row->min_ns * (double)calls > 1.01 * counted_ns)
        return ppaml_totals_durations(totals, row, share_kept * measured / counted_ns,
                                      &pool->costs);
    return ppaml_distribution_add_many(&pool->costs, share_kept * measured / (double)calls, calls);
}

static int take_totals(void *state, const struct ppaml_thread_totals *totals)
{
    int status = 0;
    for (size_t i = 0; i < totals->totals->rows.count && !status; i++) {
        const struct ppaml_totals_row *row = totals->totals->rows.items[i];
        if (row->view == PPAML_VIEW_SIZE && row->key)
            status = take_class(state, totals, row);
    }
    return status;
}

static int merge_pool(struct ppaml_pools *pools, const struct ppaml_pool *from, uint32_t phase)
{
    struct ppaml_pool *into = pool_for(pools, phase, from->key);
    if (!into)
        return ppaml_fail_memory();
    into->cost_sum += from->cost_sum;
    into->size_sum += from->size_sum;
    into->measured_sum += from->measured_sum;
    into->overhead_sum += from->overhead_sum;
    return ppaml_distribution_merge(&into->costs, &from->costs);
}

static int merge(void *context, void *state)
{
    struct ppaml_scaling *scaling = context;
    struct collector *collector = state;
    int status = 0;
    for (size_t i = 0; i < collector->pools.all.count && status == 0; i++)
        status = merge_pool(&scaling->pools, &collector->pools.all.items[i],
                            collector->pools.all.items[i].phase);
    free_pools(&collector->pools);
    free(collector);
    return status;
}

static int by_phase_and_size(const void *a, const void *b)
{
    const struct ppaml_pool *left = a, *right = b;
    if (left->phase != right->phase)
        return left->phase < right->phase ? -1 : 1;
    return (left->key > right->key) - (left->key < right->key);
}

/* If most of a time is overhead, subtracting the estimate leaves mainly that estimate's error. No
 * model can then be trusted, except an exponential one. */
static void doubt_if_dominated(struct ppaml_fit *fit, const struct ppaml_pool *largest)
{
    if (!*fit->doubt && fit->law.model != PPAML_MODEL_EXPONENTIAL &&
        largest->overhead_sum > PPAML_DOMINANT_SHARE * largest->measured_sum)
        snprintf(fit->doubt, sizeof fit->doubt, "tracing the calls inside costs more than they do");
}

static double cost_of(const struct ppaml_pool *pool, enum ppaml_statistic statistic)
{
    if (statistic == PPAML_MEDIAN)
        return ppaml_distribution_quantile(&pool->costs, 0.5);
    return statistic == PPAML_MEAN ? pool->cost_sum / (double)pool->costs.count : pool->costs.max;
}

static double skew_of(const struct ppaml_pool *pool)
{
    return cost_of(pool, PPAML_MEAN) / cost_of(pool, PPAML_MEDIAN);
}

/* A few slow calls do not move a median, and may be most of the cost. An interruption makes one
 * size's mean large, so it takes the last two. */
static int look_at_means(struct ppaml_curve *curve, const struct ppaml_pool *pools, size_t count)
{
    const double telling_skew = 2, telling_exponent = 0.25;
    if (count < 3 || !(MIN(skew_of(&pools[count - 1]), skew_of(&pools[count - 2])) > telling_skew))
        return 0;
    struct ppaml_point *means = calloc(count, sizeof *means);
    if (!means)
        return ppaml_fail_memory();
    for (size_t i = 0; i < count; i++)
        means[i] = (struct ppaml_point){curve->points.items[i].size, cost_of(&pools[i], PPAML_MEAN),
                                        pools[i].costs.count, false};
    int status = ppaml_fit(&curve->fit_of_means, means, count);
    curve->means_grow_faster =
        curve->fit_of_means.exponent > curve->fit.exponent + telling_exponent;
    free(means);
    return status;
}

static int add_curve(struct ppaml_scaling *scaling, const struct ppaml_pool *pools, size_t count)
{
    struct ppaml_curve *curve = PPAML_PUSH(&scaling->curves);
    if (!curve || !PPAML_RESERVE(&curve->points, count))
        return ppaml_fail_memory();
    curve->phase = pools->phase;
    for (const struct ppaml_pool *pool = pools; pool < pools + count; pool++) {
        curve->calls += pool->costs.count;
        curve->points.items[curve->points.count++] =
            (struct ppaml_point){.size = pool->size_sum / (double)pool->costs.count,
                                 .cost = cost_of(pool, scaling->statistic),
                                 .calls = pool->costs.count};
    }
    int status = ppaml_fit(&curve->fit, curve->points.items, count);
    if (scaling->trace->metrics.items[scaling->metric].in_nanoseconds)
        doubt_if_dominated(&curve->fit, &pools[count - 1]);
    return status ?: scaling->statistic == PPAML_MEDIAN ? look_at_means(curve, pools, count) : 0;
}

int ppaml_scaling_add_run(struct ppaml_scaling *scaling, const struct ppaml_scaling *run,
                          const uint32_t *phases)
{
    if (!scaling->trace->summary != !run->trace->summary)
        return ppaml_fail(EINVAL, "only one of %s and %s has exact sizes; name one run",
                          scaling->trace->path, run->trace->path);
    int status = 0;
    for (size_t i = 0; i < run->pools.all.count && status == 0; i++)
        status = merge_pool(&scaling->pools, &run->pools.all.items[i],
                            phases[run->pools.all.items[i].phase]);
    return status;
}

int ppaml_scaling_fit(struct ppaml_scaling *scaling)
{
    struct ppaml_pool *pools = scaling->pools.all.items;
    size_t count = scaling->pools.all.count;
    if (count)
        qsort(pools, count, sizeof *pools, by_phase_and_size);
    int status = 0;
    for (size_t first = 0, end = 0; first < count && status == 0; first = end) {
        while (end < count && pools[end].phase == pools[first].phase)
            end++;
        status = add_curve(scaling, pools + first, end - first);
    }
    free_pools(&scaling->pools);
    return status;
}

static int finish(void *context)
{
    struct ppaml_scaling *scaling = context;
    return scaling->has_further_runs ? 0 : ppaml_scaling_fit(scaling);
}

struct ppaml_consumer ppaml_scaling_consumer(struct ppaml_scaling *scaling)
{
    return (struct ppaml_consumer){.context = scaling,
                                   .start = start,
                                   .leave = leave,
                                   .take_totals = take_totals,
                                   .merge = merge,
                                   .finish = finish};
}

void ppaml_scaling_free(struct ppaml_scaling *scaling)
{
    for (size_t i = 0; i < scaling->curves.count; i++)
        free(scaling->curves.items[i].points.items);
    free(scaling->curves.items);
    free_pools(&scaling->pools);
}
