#include "cli/comparing.h"

#include "analysis/clock_order.h"
#include "base/error.h"
#include "cli/gate.h"
#include "cli/options.h"
#include "cli/runs.h"
#include "output/diff.h"
#include "output/document.h"

#include <stdlib.h>

struct ppaml_comparing ppaml_comparing_new(void)
{
    return (struct ppaml_comparing){.metric = "time",
                                    .measure.across = PPAML_ACROSS_USUAL,
                                    .limit_percent = NAN,
                                    .across = PPAML_ACROSS_SUM};
}

static double read_percent(const char *value)
{
    char *end = NULL;
    double percent = strtod(value, &end);
    if (end == value || end[strspn(end, "% \t\r\n")] || !isfinite(percent) || percent < 0)
        ppaml_usage_error("--fail-above takes a percentage such as 5 or 2.5, not '%s'", value);
    return percent;
}

void ppaml_comparing_take_option(struct ppaml_comparing *comparing, int letter, const char *value)
{
    static const char *const choices[] = {
        [PPAML_ACROSS_MAX] = "max", [PPAML_ACROSS_MEAN] = "mean", [PPAML_ACROSS_SUM] = "sum", NULL};
    static const char *const figures[] = {"total", "p50", "p99", NULL};
    static const size_t percentiles[] = {0, 50, 99};
    if (letter == 'm')
        comparing->metric = value;
    else if (letter == 'p')
        comparing->pattern = ppaml_option_phase(comparing->pattern, value);
    else if (letter == 'x')
        comparing->measure.across =
            (enum ppaml_across_choice)ppaml_option_choice("--across", value, choices);
    else if (letter == 's')
        comparing->measure.percentile = percentiles[ppaml_option_choice("--stat", value, figures)];
    else if (letter == 'a')
        comparing->limit_percent = read_percent(value);
    else
        comparing->format = ppaml_option_format(value);
    if (comparing->measure.percentile && comparing->measure.across != PPAML_ACROSS_USUAL)
        ppaml_usage_error("a percentile is of all ranks' calls together; leave out --across");
    if (comparing->measure.percentile && strcasecmp(comparing->metric, "time") != 0)
        ppaml_usage_error("percentiles are of times; leave out --metric or --stat");
}

/* ---- Runs ---- */

static void take_facts(struct ppaml_comparing *comparing, enum ppaml_side side,
                       const struct ppaml_profile *profile)
{
    const struct ppaml_trace *trace = profile->trace;
    const struct ppaml_metric *metric = &trace->metrics.items[profile->across_metric];
    snprintf(comparing->metric_name, sizeof comparing->metric_name, "%s", metric->name);
    comparing->unit = ppaml_unit_of(metric);
    comparing->has_ranks |= profile->units.are_ranks;
    if (profile->units.count > 1 && comparing->across == PPAML_ACROSS_SUM)
        comparing->across = ppaml_across_choice_for(profile, comparing->measure.across);

    struct ppaml_side_facts *facts = &comparing->sides[side];
    size_t notes = comparing->notes.count;
    if (!facts->has_untraced_threads)
        ppaml_notes_on_untraced_threads(&comparing->notes, trace,
                                        side == PPAML_BEFORE ? "Before: " : "After: ");
    facts->has_untraced_threads |= comparing->notes.count > notes;
    facts->has_fast_clock |= ppaml_trace_has_fast_clock(trace);
    size_t ranks = profile->units.are_ranks ? profile->units.count : 1;
    facts->mixes_ranks |= facts->runs && ranks != facts->ranks;
    facts->runs++;
    facts->ranks = ranks;
    facts->threads = trace->threads.count - trace->tracks;
}

int ppaml_comparing_add_run(struct ppaml_comparing *comparing, enum ppaml_side side,
                            struct ppaml_analysis *run, const char *name)
{
    struct ppaml_profile profile = {.trace = &run->trace, .compares_units = true};
    struct ppaml_consumer consumer = ppaml_profile_consumer(&profile);
    struct ppaml_measure measure = comparing->measure;
    bool *chosen = NULL;
    int status = ppaml_trace_find_metric(&run->trace, comparing->metric, &profile.across_metric);
    status = status
                 ?: ppaml_choose_phases_of_run(&run->trace, comparing->pattern, &chosen,
                                               &comparing->pattern_refusal);
    status = status
                 ?: ppaml_analysis_run(
                        run, (struct ppaml_pass){.consumers = &consumer, .consumer_count = 1});
    if (status == 0) {
        measure.chosen_phases = chosen;
        ppaml_run_pass_on_fault(run, name, &comparing->notes);
        take_facts(comparing, side, &profile);
        status = ppaml_comparison_add_run(&comparing->comparison, side, &profile, measure)
                     ?: ppaml_tag_changes_add_run(&comparing->tags, side, &run->trace);
    }
    free(chosen);
    ppaml_profile_free(&profile);
    return status;
}

/* ---- The table ---- */

/* One note, for the costliest phase. */
static void explain_noise(struct ppaml_comparing *comparing)
{
    for (size_t i = 0; i < comparing->comparison.changes.count; i++) {
        const struct ppaml_change *change = &comparing->comparison.changes.items[i];
        if (ppaml_change_is_inconclusive(change)) {
            ppaml_notes_add(
                &comparing->notes, PPAML_NOTE_REMARK,
                "'%s' is inconclusive: its %+.0f%% cannot be told from the noise between "
                "runs. Take more runs, or a quieter machine.",
                change->phase, change->percent);
            return;
        }
    }
}

/* One note, for the costliest phase. */
static void explain_absence(struct ppaml_comparing *comparing)
{
    size_t before = comparing->sides[PPAML_BEFORE].runs, after = comparing->sides[PPAML_AFTER].runs;
    for (size_t i = 0; i < comparing->comparison.changes.count; i++) {
        const struct ppaml_change *change = &comparing->comparison.changes.items[i];
        const struct ppaml_observations *runs = change->runs;
        if (ppaml_change_is_paired(change) &&
            (runs[PPAML_BEFORE].count < before || runs[PPAML_AFTER].count < after)) {
            ppaml_notes_add(&comparing->notes, PPAML_NOTE_WARNING,
                            "'%s' is in %zu of %zu runs before and %zu of %zu after. A phase's "
                            "figures are only of the runs that have it.",
                            change->phase, runs[PPAML_BEFORE].count, before,
                            runs[PPAML_AFTER].count, after);
            return;
        }
    }
}

static void explain_sides(struct ppaml_comparing *comparing)
{
    const struct ppaml_side_facts *before = &comparing->sides[PPAML_BEFORE],
                                  *after = &comparing->sides[PPAML_AFTER];
    if (before->has_fast_clock != after->has_fast_clock)
        ppaml_notes_add(&comparing->notes, PPAML_NOTE_WARNING,
                        "Only the runs %s have clock = fast, which can move microseconds between "
                        "short phases. Record both sides with one clock.",
                        before->has_fast_clock ? "before" : "after");
    else if (before->has_fast_clock)
        ppaml_notes_add(
            &comparing->notes, PPAML_NOTE_REMARK,
            "With clock = fast, the time of a short phase may show in its neighbour's.");
    if (before->mixes_ranks || after->mixes_ranks)
        ppaml_notes_add(&comparing->notes, PPAML_NOTE_WARNING,
                        "The runs of one side differ in ranks, which reads as noise. Use `scaling "
                        "--over ranks`.");
    else if (before->ranks != after->ranks)
        ppaml_notes_add(&comparing->notes, PPAML_NOTE_WARNING,
                        "The sides differ in ranks: %zu before and %zu after.", before->ranks,
                        after->ranks);
    else if (before->threads != after->threads)
        ppaml_notes_add(&comparing->notes, PPAML_NOTE_WARNING,
                        "The sides differ in threads: %zu before and %zu after.%s", before->threads,
                        after->threads,
                        comparing->across == PPAML_ACROSS_SUM && !comparing->measure.percentile
                            ? " Their figures are summed; --across max compares the slowest."
                        : comparing->has_ranks && !comparing->measure.percentile
                            ? " Each rank's threads are summed; use `scaling --over threads`."
                            : "");
}

static void explain_figures(struct ppaml_comparing *comparing)
{
    const char *unit = comparing->has_ranks ? "rank" : "thread";
    size_t before = comparing->sides[PPAML_BEFORE].runs, after = comparing->sides[PPAML_AFTER].runs;
    char figure[sizeof comparing->metric_name + 64];
    if (comparing->measure.percentile)
        sprintf(figure, "The p%zu of a call's time", comparing->measure.percentile);
    else if (comparing->across == PPAML_ACROSS_SUM)
        sprintf(figure, "Inclusive %s a run", comparing->metric_name);
    else
        sprintf(figure, "Inclusive %s of the %s %s", comparing->metric_name,
                comparing->across == PPAML_ACROSS_MAX ? "slowest" : "mean", unit);
    ppaml_notes_add(&comparing->notes, PPAML_NOTE_REMARK,
                    "%s, over %zu run%s before and %zu after.", figure, before,
                    ppaml_plural(before), after);
}

static int show(struct ppaml_comparing *comparing)
{
    if (comparing->sides[PPAML_BEFORE].runs < 2 || comparing->sides[PPAML_AFTER].runs < 2)
        ppaml_notes_add(&comparing->notes, PPAML_NOTE_WARNING,
                        "One run says nothing of the noise. Use `ppaml-trace compare`, or record "
                        "each side several times, with `ppaml-trace record --repeat 10`.");
    explain_noise(comparing);
    explain_absence(comparing);
    ppaml_tag_changes_note(&comparing->tags, &comparing->notes);
    explain_sides(comparing);
    explain_figures(comparing);
    struct ppaml_diff_view view = {.comparison = &comparing->comparison,
                                   .metric = comparing->metric_name,
                                   .unit = comparing->unit};
    struct ppaml_table table = ppaml_diff_table(&view);
    struct ppaml_document document = {.notes = &comparing->notes, .table = &table};
    return comparing->notes.status
               ?: ppaml_document_write(&document, comparing->format, stdout, stderr);
}

int ppaml_comparing_end(struct ppaml_comparing *comparing, int status)
{
    if (status == 0 && comparing->pattern_refusal && !comparing->comparison.changes.count)
        status = ppaml_fail(ENOENT, "%s", comparing->pattern_refusal);
    if (status == 0) {
        ppaml_comparison_judge(&comparing->comparison);
        status = show(comparing);
    }
    if (status == 0 && !isnan(comparing->limit_percent))
        status = ppaml_gate_judge(&comparing->comparison,
                                  (struct ppaml_gate){comparing->limit_percent,
                                                      comparing->requires_proof,
                                                      {comparing->sides[PPAML_BEFORE].runs,
                                                       comparing->sides[PPAML_AFTER].runs}});
    ppaml_comparison_free(&comparing->comparison);
    ppaml_tag_changes_free(&comparing->tags);
    ppaml_notes_free(&comparing->notes);
    free(comparing->pattern_refusal);
    return ppaml_cli_status(status);
}
