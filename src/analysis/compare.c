#include "analysis/compare.h"

#include "analysis/student.h"
#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double family_risk = 0.05;
/* In a real program a transition costs more than in the loop that measures it. */
static const double overhead_margin = 2;
/* Measured costs of a transition that are closer than this factor differ only by noise. */
static const double same_cost_within = 1.5;
/* Assumed for other tools' traces, in ns or counts. It is ample even if each transition makes a
 * system call. */
static const double assumed_transition_cost = 2500;

int ppaml_comparison_add(struct ppaml_comparison *comparison, enum ppaml_side side,
                         const char *phase, struct ppaml_observation observation)
{
    uint32_t index = ppaml_intern_add_text(&comparison->phases, phase);
    if (index == PPAML_INTERN_NONE || !PPAML_RESERVE(&comparison->changes, index + 1))
        return ppaml_fail_memory();
    comparison->changes.count = comparison->phases.keys.count;
    struct ppaml_change *change = &comparison->changes.items[index];
    change->phase = comparison->phases.keys.items[index].bytes;
    struct ppaml_observation *added = PPAML_PUSH(&change->runs[side]);
    if (!added)
        return ppaml_fail_memory();
    *added = observation;
    return 0;
}

/* What sizes, bindings and skipped calls add to the bare transitions' time, for each of those. */
static double extra_ns_a_transition(const struct ppaml_row *row, double transition_ns)
{
    return row->transitions ? fmax(0, row->overhead_ns / (double)row->transitions - transition_ns)
                            : 0;
}

/* To be freed. Spans go by their phase's name, unless that has calls too. */
static char *name_of(const struct ppaml_profile *profile, uint32_t number, const bool *has_calls)
{
    const struct ppaml_phase_info *phase = &profile->trace->phases.items[number];
    char *name;
    bool is_shared = phase->is_span && has_calls[number - profile->trace->span_offset];
    return asprintf(&name, "%s%s", phase->name, is_shared ? " (spans)" : "") < 0 ? NULL : name;
}

int ppaml_comparison_add_run(struct ppaml_comparison *comparison, enum ppaml_side side,
                             const struct ppaml_profile *profile, size_t metric)
{
    const struct ppaml_trace *trace = profile->trace;
    double transition_cost = ppaml_trace_transition_cost(trace, metric);
    double transition_ns = ppaml_trace_transition_cost(trace, PPAML_TIME);
    bool is_time = trace->metrics.items[metric].in_nanoseconds;
    bool *has_calls = calloc(trace->phases.count + 1, sizeof *has_calls);
    int status = has_calls ? 0 : ppaml_fail_memory();
    for (size_t i = 0; i < profile->rows.count && status == 0; i++)
        has_calls[profile->rows.items[i]->phase] = true;
    for (size_t i = 0; i < profile->rows.count && status == 0; i++) {
        const struct ppaml_row *row = profile->rows.items[i];
        struct ppaml_observation observation = {
            .total = row->costs[metric].inclusive,
            .calls = (double)ppaml_row_calls(row),
            .transitions = (double)row->transitions,
            .transition_cost =
                transition_cost + (is_time ? extra_ns_a_transition(row, transition_ns) : 0),
            .partial = !trace->totals_complete,
            .at_least =
                (metric == PPAML_TIME ? row->open_ended : row->uncounted) > 0 || row->unknown};
        char *name = name_of(profile, row->phase, has_calls);
        status =
            name ? ppaml_comparison_add(comparison, side, name, observation) : ppaml_fail_memory();
        free(name);
    }
    free(has_calls);
    return status;
}

static struct ppaml_observation mean_of(const struct ppaml_observations *runs)
{
    struct ppaml_observation sum = {0};
    for (size_t i = 0; i < runs->count; i++) {
        sum.total += runs->items[i].total;
        sum.calls += runs->items[i].calls;
        sum.transitions += runs->items[i].transitions;
        sum.transition_cost += runs->items[i].transition_cost;
        sum.partial |= runs->items[i].partial;
        sum.at_least |= runs->items[i].at_least;
    }
    double count = runs->count ? (double)runs->count : NAN;
    return (struct ppaml_observation){
        sum.total / count,           sum.calls / count, sum.transitions / count,
        sum.transition_cost / count, sum.partial,       sum.at_least};
}

/* Zero has no logarithm: where a total is zero, 1 is added to all. */
static double offset_for(const struct ppaml_change *change)
{
    for (enum ppaml_side side = 0; side < PPAML_SIDES; side++) {
        for (size_t i = 0; i < change->runs[side].count; i++) {
            if (change->runs[side].items[i].total == 0)
                return 1;
        }
    }
    return 0;
}

struct log_mean {
    double value, variance, freedom;
};

static struct log_mean log_mean_of(const struct ppaml_observations *runs, double offset)
{
    double mean = 0, squares = 0, count = 0;
    for (size_t i = 0; i < runs->count; i++) {
        double value = log(runs->items[i].total + offset), change = value - mean;
        mean += change / ++count;
        squares += change * (value - mean);
    }
    return (struct log_mean){mean, squares / (count - 1) / count, count - 1};
}

/* Half the width of Welch's interval. */
static double margin_of(struct log_mean a, struct log_mean b, double risk)
{
    double variance = a.variance + b.variance;
    if (!(variance > 0))
        return variance;
    double freedom = variance * variance /
                     (a.variance * a.variance / a.freedom + b.variance * b.variance / b.freedom);
    return ppaml_student_critical(risk, freedom) * sqrt(variance);
}

/* The most by which tracing alone may have raised the total; below zero if it lowered it. */
static double overhead_change(const struct ppaml_observation mean[PPAML_SIDES])
{
    double before = mean[PPAML_BEFORE].transition_cost, after = mean[PPAML_AFTER].transition_cost;
    if (isnan(before) || isnan(after))
        before = after = assumed_transition_cost;
    if (fmax(before, after) < same_cost_within * fmin(before, after))
        before = after = (before + after) / 2;
    return overhead_margin *
           (mean[PPAML_AFTER].transitions * after - mean[PPAML_BEFORE].transitions * before);
}

static const char *obstacle(const struct ppaml_change *change)
{
    const struct ppaml_observation *before = &change->mean[PPAML_BEFORE];
    const struct ppaml_observation *after = &change->mean[PPAML_AFTER];
    if (!ppaml_change_is_paired(change))
        return change->runs[PPAML_BEFORE].count ? "only before" : "only after";
    if (isnan(before->total + after->total) && !before->at_least && !after->at_least)
        return "the counter is absent";
    if (before->partial || after->partial)
        return "a run is incomplete";
    if (before->at_least || after->at_least)
        return "a call is unfinished";
    if (change->runs[PPAML_BEFORE].count < 2 || change->runs[PPAML_AFTER].count < 2)
        return "too few runs";
    return NULL;
}

static void judge(struct ppaml_change *change, double risk)
{
    double offset = offset_for(change);
    struct log_mean before = log_mean_of(&change->runs[PPAML_BEFORE], offset);
    struct log_mean after = log_mean_of(&change->runs[PPAML_AFTER], offset);
    double log_ratio = ppaml_change_is_paired(change) ? after.value - before.value : NAN;
    change->percent = 100 * expm1(log_ratio);
    change->low_percent = change->high_percent = NAN;
    if (!change->reason && isnan(log_ratio))
        change->reason = "a total is below zero";
    if (change->reason)
        return;

    double margin = margin_of(before, after, risk);
    double low = 100 * expm1(log_ratio - margin), high = 100 * expm1(log_ratio + margin);
    double tracing = 100 * overhead_change(change->mean) / exp(before.value);
    change->low_percent = fmax(-100, low - fmax(tracing, 0));
    change->high_percent = high - fmin(tracing, 0);
    if (change->low_percent > 0)
        change->verdict = PPAML_WORSE;
    else if (change->high_percent < 0)
        change->verdict = PPAML_BETTER;
    else if (low > 0 || high < 0)
        change->reason = "tracing overhead could explain it";
    else
        change->verdict = PPAML_SAME;
}

static double weight_of(const struct ppaml_change *change)
{
    return fmax(0, fmax(change->mean[PPAML_BEFORE].total, change->mean[PPAML_AFTER].total));
}

static int costliest_first(const void *a, const void *b)
{
    const struct ppaml_change *left = a, *right = b;
    if (weight_of(left) != weight_of(right))
        return weight_of(left) > weight_of(right) ? -1 : 1;
    return strcmp(left->phase, right->phase);
}

void ppaml_comparison_judge(struct ppaml_comparison *comparison)
{
    struct ppaml_change *changes = comparison->changes.items;
    size_t count = comparison->changes.count, tested = 0;
    for (size_t i = 0; i < count; i++) {
        for (enum ppaml_side side = 0; side < PPAML_SIDES; side++)
            changes[i].mean[side] = mean_of(&changes[i].runs[side]);
        changes[i].reason = obstacle(&changes[i]);
        tested += !changes[i].reason;
    }
    /* Bonferroni: the tests share the risk. */
    for (size_t i = 0; i < count; i++)
        judge(&changes[i], family_risk / fmax(1, (double)tested));
    if (count)
        qsort(changes, count, sizeof *changes, costliest_first);
}

void ppaml_comparison_free(struct ppaml_comparison *comparison)
{
    for (size_t i = 0; i < comparison->changes.count; i++) {
        for (enum ppaml_side side = 0; side < PPAML_SIDES; side++)
            free(comparison->changes.items[i].runs[side].items);
    }
    free(comparison->changes.items);
    ppaml_intern_free(&comparison->phases);
}
