#include "analysis/compare.h"

#include "analysis/student.h"
#include "base/error.h"

#include <math.h>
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

enum ppaml_across_choice ppaml_across_choice_for(const struct ppaml_profile *profile,
                                                 enum ppaml_across_choice choice)
{
    bool are_ranks_times = profile->units.are_ranks && profile->across_metric == PPAML_TIME;
    return choice != PPAML_ACROSS_USUAL ? choice
           : are_ranks_times            ? PPAML_ACROSS_MAX
                                        : PPAML_ACROSS_SUM;
}

static double figure_of(const struct ppaml_profile *profile, const struct ppaml_row *row,
                        struct ppaml_measure measure)
{
    enum ppaml_across_choice choice = ppaml_across_choice_for(profile, measure.across);
    if (measure.percentile)
        return ppaml_row_percentile(row, measure.percentile);
    if (!row->across || choice == PPAML_ACROSS_SUM)
        return row->costs[profile->across_metric].inclusive;
    return choice == PPAML_ACROSS_MAX ? row->across->max : row->across->mean;
}

static struct ppaml_observation observe(const struct ppaml_profile *profile,
                                        const struct ppaml_row *row, struct ppaml_measure measure)
{
    const struct ppaml_trace *trace = profile->trace;
    size_t metric = profile->across_metric;
    double figure = figure_of(profile, row, measure), sum = row->costs[metric].inclusive;
    return (struct ppaml_observation){
        .total = figure,
        .calls = (double)ppaml_row_all_calls(row),
        .throttled = row->throttled != 0,
        .lacks_caller = row->level == 1,
        .transitions = (double)row->transitions * (sum > 0 && figure < sum ? figure / sum : 1),
        .partial = !trace->totals_complete,
        .at_least = (metric == PPAML_TIME ? row->open_ended : row->uncounted) > 0 || row->unknown};
}

static double sum_of_exclusive(const struct ppaml_profile *profile, size_t metric)
{
    double sum = 0;
    for (size_t i = 0; i < profile->rows.count; i++)
        sum += fmax(profile->rows.items[i]->costs[metric].exclusive, 0);
    return sum;
}

/* Spans have no exclusive time. */
static double weight_of_cost(const struct ppaml_cost *cost, bool with_children)
{
    return fmax(with_children || isnan(cost->exclusive) ? cost->inclusive : cost->exclusive, 0);
}

int ppaml_comparison_add_run(struct ppaml_comparison *comparison, enum ppaml_side side,
                             const struct ppaml_profile *profile, struct ppaml_measure measure)
{
    const struct ppaml_trace *trace = profile->trace;
    double transition_cost = ppaml_trace_transition_cost(trace, profile->across_metric);
    double transition_ns = ppaml_trace_transition_cost(trace, PPAML_TIME), most_extra_ns = 0;
    double exclusive_ns = sum_of_exclusive(profile, PPAML_TIME);
    comparison->weights[side].ns += exclusive_ns;
    comparison->weights[side].count += sum_of_exclusive(profile, profile->across_metric);
    bool is_time = trace->metrics.items[profile->across_metric].in_nanoseconds;
    bool *has_calls = ppaml_profile_list_phases(profile);
    int status = has_calls ? 0 : ppaml_fail_memory();
    for (size_t i = 0; i < profile->rows.count && status == 0; i++)
        most_extra_ns =
            fmax(most_extra_ns, extra_ns_a_transition(profile->rows.items[i], transition_ns));
    /* A span is taken to hold its share of all the run's transitions. */
    double transitions_a_ns =
        2 * (double)trace->found.calls / fmax(fmax(exclusive_ns, (double)trace->length_ns), 1);
    for (size_t i = 0; i < profile->rows.count && status == 0; i++) {
        const struct ppaml_row *row = profile->rows.items[i];
        bool is_span = trace->phases.items[row->key.phase].is_span;
        if ((measure.chosen_phases && !measure.chosen_phases[row->key.phase]) ||
            (is_span && profile->across_metric != PPAML_TIME))
            continue;
        struct ppaml_observation observation = observe(profile, row, measure);
        double extra_ns = is_span ? most_extra_ns : extra_ns_a_transition(row, transition_ns);
        observation.transition_cost = transition_cost + (is_time ? extra_ns : 0);
        if (is_span)
            observation.transitions = transitions_a_ns * observation.total;
        bool is_chosen = measure.chosen_phases != NULL;
        observation.weight =
            (struct ppaml_weight){weight_of_cost(&row->costs[PPAML_TIME], is_chosen),
                                  weight_of_cost(&row->costs[profile->across_metric], is_chosen)};
        char *name = ppaml_phase_name_among(trace, row->key.phase, has_calls);
        status =
            name ? ppaml_comparison_add(comparison, side, name, observation) : ppaml_fail_memory();
        free(name);
    }
    free(has_calls);
    return status;
}

double ppaml_change_share(const struct ppaml_comparison *comparison,
                          const struct ppaml_change *change, enum ppaml_side side)
{
    const struct ppaml_weight *mean = &change->mean[side].weight, *all = &comparison->weights[side];
    return (double)change->runs[side].count *
           fmax(mean->ns / fmax(all->ns, 1), mean->count / fmax(all->count, 1));
}

bool ppaml_change_is_inconclusive(const struct ppaml_change *change)
{
    const double large_change = 10, wide_interval = 25;
    return change->verdict == PPAML_SAME &&
           (fabs(change->percent) > large_change || change->low_percent < -wide_interval ||
            change->high_percent > wide_interval);
}

static struct ppaml_observation mean_of(const struct ppaml_observations *runs)
{
    struct ppaml_observation sum = {0};
    for (size_t i = 0; i < runs->count; i++) {
        sum.total += runs->items[i].total;
        sum.calls += runs->items[i].calls;
        sum.transitions += runs->items[i].transitions;
        sum.transition_cost += runs->items[i].transition_cost;
        sum.weight.ns += runs->items[i].weight.ns;
        sum.weight.count += runs->items[i].weight.count;
        sum.throttled += runs->items[i].throttled;
        sum.lacks_caller |= runs->items[i].lacks_caller;
        sum.partial |= runs->items[i].partial;
        sum.at_least |= runs->items[i].at_least;
    }
    double count = runs->count ? (double)runs->count : NAN;
    return (struct ppaml_observation){sum.total / count,
                                      sum.calls / count,
                                      sum.transitions / count,
                                      sum.transition_cost / count,
                                      {sum.weight.ns / count, sum.weight.count / count},
                                      sum.partial,
                                      sum.at_least,
                                      sum.throttled / count,
                                      sum.lacks_caller};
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

static bool has_throttled_run(const struct ppaml_change *change)
{
    return change->mean[PPAML_BEFORE].throttled + change->mean[PPAML_AFTER].throttled > 0;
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
    if (has_throttled_run(change))
        return ppaml_change_is_throttled(change) ? "throttled" : "throttled differently";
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
    change->percent = has_throttled_run(change) ? NAN : 100 * expm1(log_ratio);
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
