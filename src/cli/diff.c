#include "output/diff.h"
#include "analysis/tag_changes.h"
#include "base/error.h"
#include "base/file.h"
#include "cli/analyse.h"
#include "cli/options.h"
#include "output/document.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char help[] =
    "Usage: ppaml-trace diff BEFORE AFTER [OPTIONS]\n\n"
    "Show how each phase's inclusive cost changed, beyond the noise between runs.\n"
    "Each side is a folder of runs, as `record --repeat` makes, or one trace. With\n"
    "one run on a side the noise is not known, and every verdict is `unknown`.\n\n"
    "Options:\n"
    "  --metric NAME         time (default), or a counter\n"
    "  --fail-above PERCENT  Fail if a phase is surely worse by more than this\n"
    "  --format FORMAT       table (default), csv or json\n"
    "  -h, --help            Show this\n\n"
    "Exit status with --fail-above: 0 no phase is, 1 one is, 2 it cannot be judged.\n";

enum {
    LARGE_CHANGE_PERCENT = 10
};

struct diff {
    char **sides;
    const char *metric;
    double limit_percent; /* NaN: no gate */
    enum ppaml_format format;

    struct ppaml_comparison comparison;
    struct ppaml_tag_changes tags;
    struct ppaml_notes notes;
    size_t runs[PPAML_SIDES];
    char metric_name[256]; /* as the traces spell it */
    enum ppaml_unit unit;
};

static double read_percent(const char *value)
{
    char *end = NULL;
    double percent = strtod(value, &end);
    if (end == value || end[strspn(end, "% \t\r\n")] || !isfinite(percent) || percent < 0)
        ppaml_usage_error("--fail-above takes a percentage such as 5 or 2.5, not '%s'", value);
    return percent;
}

static struct diff read_request(int argc, char **argv)
{
    static const struct option options[] = {{"metric", required_argument, NULL, 'm'},
                                            {"fail-above", required_argument, NULL, 'a'},
                                            {"format", required_argument, NULL, 'f'},
                                            {0}};
    struct diff diff = {.metric = "time", .limit_percent = NAN};
    for (int option; (option = ppaml_option_next(argc, argv, "", options)) != -1;) {
        if (option == 'm')
            diff.metric = optarg;
        else if (option == 'a')
            diff.limit_percent = read_percent(optarg);
        else
            diff.format = ppaml_option_format(optarg);
    }
    diff.sides = ppaml_option_arguments(argc, argv, PPAML_SIDES, "BEFORE and AFTER");
    return diff;
}

/* Shows only a run's first fault; `check` lists them all. */
static void pass_on_notes(struct diff *diff, const char *path, const struct ppaml_notes *notes)
{
    if (notes->count && notes->items[0].kind == PPAML_NOTE_FAULT)
        ppaml_notes_add(&diff->notes, PPAML_NOTE_FAULT, "%s: %s", path, notes->items[0].text);
}

/* -ENOMSG: a folder that is not a trace. */
static int add_run(struct diff *diff, enum ppaml_side side, const char *path)
{
    struct ppaml_analysis analysis;
    struct ppaml_profile profile = {.trace = &analysis.trace, .by = PPAML_BY_PHASE};
    struct ppaml_consumer consumer = ppaml_profile_consumer(&profile);
    size_t metric = PPAML_TIME;
    int status = ppaml_analysis_open(&analysis, path);
    if (status == 0)
        status = ppaml_trace_find_metric(&analysis.trace, diff->metric, &metric);
    if (status == 0)
        status = ppaml_analysis_run(
            &analysis, (struct ppaml_pass){.consumers = &consumer, .consumer_count = 1});
    if (status == 0) {
        const struct ppaml_metric *measured = &analysis.trace.metrics.items[metric];
        snprintf(diff->metric_name, sizeof diff->metric_name, "%s", measured->name);
        diff->unit = ppaml_unit_of(measured);
        diff->runs[side]++;
        pass_on_notes(diff, path, &analysis.notes);
        status = ppaml_comparison_add_run(&diff->comparison, side, &profile, metric)
                     ?: ppaml_tag_changes_add_run(&diff->tags, side, &analysis.trace);
    }
    ppaml_profile_free(&profile);
    ppaml_analysis_close(&analysis);
    return status;
}

static int add_entry(struct diff *diff, enum ppaml_side side, const char *name)
{
    char path[PATH_MAX];
    struct stat file;
    if (name[0] == '.' || ppaml_path_join(path, diff->sides[side], name) != 0 ||
        stat(path, &file) != 0 || !S_ISDIR(file.st_mode))
        return 0;
    bool replaced = fnmatch("*.old", name, 0) == 0 || fnmatch("*.old.[0-9]*", name, 0) == 0;
    int status = replaced ? -ENOMSG : add_run(diff, side, path);
    if (status == -ENOMSG)
        ppaml_notes_add(&diff->notes, PPAML_NOTE_REMARK, "%s is left out: %s.", path,
                        replaced ? "a later run replaced it" : "it is not a trace");
    return status == -ENOMSG ? 0 : status;
}

static int add_side(struct diff *diff, enum ppaml_side side)
{
    const char *path = diff->sides[side];
    int status = add_run(diff, side, path);
    if (status != -ENOMSG)
        return status;
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, versionsort);
    status = count < 0 ? ppaml_fail_path(errno, "read", path) : 0;
    for (int i = 0; i < count; i++) {
        status = status ? status : add_entry(diff, side, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    if (status == 0 && diff->runs[side] == 0)
        return ppaml_fail(ENOMSG, "%s holds no trace; name a trace, or a folder of them", path);
    return status;
}

/* `same` beside a large change reads as a contradiction. One note, for the costliest phase. */
static void explain_noise(struct diff *diff)
{
    for (size_t i = 0; i < diff->comparison.changes.count; i++) {
        const struct ppaml_change *change = &diff->comparison.changes.items[i];
        if (change->verdict == PPAML_SAME && fabs(change->percent) > LARGE_CHANGE_PERCENT) {
            ppaml_notes_add(&diff->notes, PPAML_NOTE_REMARK,
                            "'%s' is `same` only in that its %+.0f%% cannot be told from the noise "
                            "between runs. Record more runs, or on a quieter machine.",
                            change->phase, change->percent);
            return;
        }
    }
}

static int show(struct diff *diff)
{
    size_t before = diff->runs[PPAML_BEFORE], after = diff->runs[PPAML_AFTER];
    if (before < 2 || after < 2)
        ppaml_notes_add(&diff->notes, PPAML_NOTE_WARNING,
                        "One run says nothing of the noise. Record each side several times, with "
                        "`ppaml-trace record --repeat 10`.");
    explain_noise(diff);
    ppaml_tag_changes_note(&diff->tags, &diff->notes);
    ppaml_notes_add(&diff->notes, PPAML_NOTE_REMARK,
                    "Inclusive %s a run, over %zu run%s before and %zu after.", diff->metric_name,
                    before, ppaml_plural(before), after);
    struct ppaml_diff_view view = {
        .comparison = &diff->comparison, .metric = diff->metric_name, .unit = diff->unit};
    struct ppaml_table table = ppaml_diff_table(&view);
    struct ppaml_document document = {.notes = &diff->notes, .table = &table};
    return diff->notes.status ? diff->notes.status
                              : ppaml_document_write(&document, diff->format, stdout, stderr);
}

static int gate(const struct diff *diff)
{
    const struct ppaml_change *unjudged = NULL;
    bool failed = false, compared = false;
    fflush(stdout);
    for (size_t i = 0; i < diff->comparison.changes.count; i++) {
        const struct ppaml_change *change = &diff->comparison.changes.items[i];
        if (!ppaml_change_is_paired(change))
            continue;
        compared = true;
        if (change->low_percent > diff->limit_percent) {
            ppaml_cli_say("'%s' is worse by at least %.1f%%; the limit is %g%%", change->phase,
                          change->low_percent, diff->limit_percent);
            failed = true;
        }
        bool in_doubt = change->verdict == PPAML_UNKNOWN && change->percent > diff->limit_percent;
        if (!unjudged && (in_doubt || isnan(change->low_percent)))
            unjudged = change;
    }
    if (failed)
        return PPAML_EXIT_NO;
    if (unjudged)
        return ppaml_fail(EDOM, "cannot judge '%s': %s", unjudged->phase, unjudged->reason);
    return compared ? PPAML_EXIT_FINE : ppaml_fail(EDOM, "cannot judge: no phase is on both sides");
}

static int run(int argc, char **argv)
{
    struct diff diff = read_request(argc, argv);
    int status = add_side(&diff, PPAML_BEFORE);
    if (status == 0)
        status = add_side(&diff, PPAML_AFTER);
    if (status == 0) {
        ppaml_comparison_judge(&diff.comparison);
        status = show(&diff);
    }
    if (status == 0 && !isnan(diff.limit_percent))
        status = gate(&diff);
    ppaml_comparison_free(&diff.comparison);
    ppaml_tag_changes_free(&diff.tags);
    ppaml_notes_free(&diff.notes);
    return ppaml_cli_status(status);
}

const struct ppaml_command ppaml_command_diff = {
    "diff", "Show what changed between two sets of runs, beyond noise", help, run};
