#include "cli/scaling_over.h"

#include "base/error.h"
#include "cli/runs.h"
#include "output/document.h"
#include "output/speedup.h"

#include <stdlib.h>

struct study {
    const struct ppaml_scaling_request *request;
    struct ppaml_speedups speedups;
    struct ppaml_notes notes;
    double least, greatest; /* of where the runs are */
    char metric[256];
    enum ppaml_unit unit;
    char *pattern_refusal; /* of the first run that lacks the phases */
    bool told_of_idle_threads;
};

static int locate(const char *over, const struct ppaml_profile *profile, const char *name,
                  double *at)
{
    bool are_ranks = strcasecmp(over, "ranks") == 0;
    if (are_ranks || profile->units_are_threads) {
        *at = are_ranks && !profile->units.are_ranks ? 1 : (double)profile->units.count;
        return 0;
    }
    const char *value = ppaml_trace_tag(profile->trace, over);
    if (!value)
        return ppaml_fail(
            ENOENT,
            "%s has no tag '%s'; give --over ranks or threads, or record with --tag %s=NUMBER",
            name, over, over);
    char *end = NULL;
    *at = strtod(value, &end);
    return !*end && *at > 0 && isfinite(*at)
               ? 0
               : ppaml_fail(EINVAL, "the tag '%s' of %s is '%s'; --over needs a number above 0",
                            over, name, value);
}

/* As when the main thread marks a phase, and then only waits for its workers. */
static void note_idle_threads(struct study *study, const struct ppaml_profile *profile,
                              const char *name)
{
    if (!profile->units_are_threads || study->told_of_idle_threads)
        return;
    double most = 1;
    for (size_t i = 0; i < profile->rows.count; i++)
        if (profile->rows.items[i]->across)
            most = fmax(most, profile->rows.items[i]->across->ran);
    if (most >= (double)profile->units.count)
        return;
    study->told_of_idle_threads = true;
    ppaml_notes_add(
        &study->notes, PPAML_NOTE_WARNING,
        "Efficiency counts all %zu threads of %s, though no phase ran on more than %.0f. "
        "To count only workers, record with --tag workers=N, and give --over workers.",
        profile->units.count, name, most);
}

static int add_run(struct study *study, struct ppaml_analysis *run, const char *name)
{
    const struct ppaml_scaling_request *request = study->request;
    struct ppaml_profile profile = {&run->trace, .compares_units = true,
                                    .units_are_threads = strcasecmp(request->over, "threads") == 0};
    struct ppaml_consumer consumer = ppaml_profile_consumer(&profile);
    bool *chosen = NULL;
    double at = 0;
    int status = ppaml_trace_find_metric(&run->trace, request->metric, &profile.across_metric);
    status = status
                 ?: ppaml_choose_phases_of_run(&run->trace, request->pattern, &chosen,
                                               &study->pattern_refusal);
    status = status
                 ?: ppaml_analysis_run(
                        run, (struct ppaml_pass){.consumers = &consumer, .consumer_count = 1});
    status = status ?: locate(request->over, &profile, name, &at);
    if (!status && !run->trace.totals_complete) {
        ppaml_notes_add(&study->notes, PPAML_NOTE_FAULT, "%s is left out: it is incomplete.", name);
    } else if (!status) {
        const struct ppaml_metric *metric = &run->trace.metrics.items[profile.across_metric];
        snprintf(study->metric, sizeof study->metric, "%s", metric->name);
        study->unit = ppaml_unit_of(metric);
        study->least = fmin(study->least, at);
        study->greatest = fmax(study->greatest, at);
        ppaml_run_pass_on_fault(run, name, &study->notes);
        note_idle_threads(study, &profile, name);
        status = ppaml_speedups_add_run(&study->speedups, &profile, chosen, at);
    }
    free(chosen);
    ppaml_profile_free(&profile);
    return status;
}

static int add_argument(struct study *study, const char *argument)
{
    struct ppaml_runs runs = {argument, .notes = &study->notes};
    struct ppaml_analysis run;
    int status = 0;
    while (!status && (status = ppaml_runs_open_next(&runs, &run)) > 0) {
        status = add_run(study, &run, runs.path);
        ppaml_analysis_close(&run);
    }
    ppaml_runs_free(&runs);
    return status;
}

static int show(struct study *study)
{
    const struct ppaml_scaling_request *request = study->request;
    if (!(study->least < study->greatest))
        return ppaml_fail(EDOM,
                          "no two complete runs differ in %s; name further runs, or tell them "
                          "apart with `record --tag`",
                          request->over);
    if (study->pattern_refusal && !study->speedups.curves.count)
        return ppaml_fail(ENOENT, "%s", study->pattern_refusal);
    if (study->speedups.has_throttled)
        ppaml_notes_add(&study->notes, PPAML_NOTE_WARNING,
                        "A phase has no cost where it was throttled; its time is in its callers'. "
                        "PPAMLTRACER_THROTTLE=off times every call.");
    ppaml_speedups_settle(&study->speedups);
    ppaml_notes_add(
        &study->notes, PPAML_NOTE_REMARK,
        "Cost is the inclusive %s of the slowest rank or thread, by %s. Growth is its exponent "
        "since the row above: -1 is ideal for a fixed job, and 0 for one that grows with them.",
        study->metric, request->over);
    struct ppaml_speedup_view view = {&study->speedups, request->over, study->metric,
                                      .unit = study->unit};
    struct ppaml_table table = ppaml_speedup_table(&view, request->format);
    struct ppaml_document document = {
        .notes = &study->notes, .table = &table, .draw = ppaml_speedup_draw_plots};
    return study->notes.status ?: ppaml_document_write(&document, request->format, stdout, stderr);
}

int ppaml_scaling_over(const struct ppaml_scaling_request *request)
{
    struct study study = {request, .least = INFINITY};
    int status = 0;
    for (char **trace = request->traces; *trace && !status; trace++)
        status = add_argument(&study, *trace);
    status = status ?: show(&study);
    ppaml_speedups_free(&study.speedups);
    ppaml_notes_free(&study.notes);
    free(study.pattern_refusal);
    return status;
}
