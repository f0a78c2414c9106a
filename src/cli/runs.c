#include "cli/runs.h"

#include "base/error.h"
#include "base/file.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* -ENOMSG: it is no run. */
static int open_entry(struct ppaml_runs *runs, struct ppaml_analysis *run, const char *name)
{
    struct stat file;
    if (name[0] == '.' || ppaml_path_join(runs->path, runs->argument, name) != 0 ||
        stat(runs->path, &file) != 0 || !S_ISDIR(file.st_mode))
        return -ENOMSG;
    bool replaced = fnmatch("*.old", name, 0) == 0 || fnmatch("*.old.[0-9]*", name, 0) == 0;
    int status = replaced ? -ENOMSG : ppaml_analysis_open(run, runs->path);
    if (status == -ENOMSG)
        ppaml_notes_add(runs->notes, PPAML_NOTE_REMARK, "%s is left out: %s.", runs->path,
                        replaced ? "a later run replaced it" : "it is not a trace");
    return status;
}

int ppaml_runs_open_next(struct ppaml_runs *runs, struct ppaml_analysis *run)
{
    int status = -ENOMSG;
    if (!runs->opened) {
        snprintf(runs->path, sizeof runs->path, "%s", runs->argument);
        status = ppaml_analysis_open(run, runs->argument);
        if (status == -ENOMSG &&
            (runs->entry_count = scandir(runs->argument, &runs->entries, NULL, versionsort)) < 0)
            return ppaml_fail_path(errno, "read", runs->argument);
    }
    while (status == -ENOMSG && runs->entries && runs->next_entry < runs->entry_count)
        status = open_entry(runs, run, runs->entries[runs->next_entry++]->d_name);
    if (status == -ENOMSG)
        return runs->opened
                   ? 0
                   : ppaml_fail(ENOMSG,
                                "%s holds no trace: it holds no .otf2 file, and no runs; "
                                "name a trace, or the folder that is directly around the runs",
                                runs->argument);
    runs->opened += !status;
    return status ?: 1;
}

void ppaml_runs_free(struct ppaml_runs *runs)
{
    for (int i = 0; i < runs->entry_count; i++)
        free(runs->entries[i]);
    free(runs->entries);
}

void ppaml_run_pass_on_fault(const struct ppaml_analysis *run, const char *name,
                             struct ppaml_notes *notes)
{
    for (size_t i = 0; i < run->notes.count; i++) {
        if (run->notes.items[i].kind == PPAML_NOTE_FAULT) {
            ppaml_notes_add(notes, PPAML_NOTE_FAULT, "%s: %s", name, run->notes.items[i].text);
            return;
        }
    }
}

int ppaml_choose_phases_of_run(const struct ppaml_trace *trace, const char *pattern, bool **chosen,
                               char **refusal)
{
    int status = ppaml_choose_phases(trace, pattern, chosen);
    if (status == -ENOENT && !*refusal)
        *refusal = strdup(ppaml_last_error());
    return status == -ENOENT ? 0 : status;
}

/* ---- Their mean ---- */

int ppaml_runs_open_first(struct ppaml_runs *runs, struct ppaml_analysis *first,
                          const char *argument)
{
    struct ppaml_notes left_out = {0};
    *runs = (struct ppaml_runs){argument, .notes = &left_out};
    *first = (struct ppaml_analysis){0};
    int status = ppaml_runs_open_next(runs, first);
    first->notes = left_out;
    runs->notes = &first->notes;
    return MIN(status, 0);
}

static int add_further(struct ppaml_trace *first, struct ppaml_analysis *run, ppaml_run_adder *add,
                       void *context)
{
    uint32_t *phases = ppaml_trace_match_phases(first, &run->trace);
    size_t *metrics = calloc(first->metrics.count, sizeof *metrics);
    for (size_t i = PPAML_FIRST_COUNTER; metrics && i < first->metrics.count; i++)
        metrics[i] = ppaml_trace_counter(&run->trace, first->metrics.items[i].name) ?: SIZE_MAX;
    int status = phases && metrics ? add(context, run, (struct ppaml_renumbering){phases, metrics})
                                   : ppaml_fail_memory();
    free(phases);
    free(metrics);
    first->further_runs++;
    first->length_ns += run->trace.length_ns;
    first->found.calls += run->trace.found.calls;
    first->throttled_calls += run->trace.throttled_calls;
    first->complete &= run->trace.complete;
    first->totals_complete &= run->trace.totals_complete;
    return status;
}

/* NULL if the second has each of the first's tags, with its value. */
static const char *tag_that_differs(const struct ppaml_trace *ours,
                                    const struct ppaml_trace *theirs)
{
    for (size_t i = 0; i < ours->tags.count; i++) {
        const char *value = ppaml_trace_tag(theirs, ours->tags.items[i].key);
        if (!value || strcmp(value, ours->tags.items[i].value) != 0)
            return ours->tags.items[i].key;
    }
    return NULL;
}

/* The heading and the columns are the first run's. True if it had something to say. */
static bool note_differences(struct ppaml_analysis *first, const struct ppaml_trace *run,
                             const char *name)
{
    size_t notes = first->notes.count;
    const char *tag = tag_that_differs(&first->trace, run) ?: tag_that_differs(run, &first->trace);
    if (tag)
        ppaml_notes_add(&first->notes, PPAML_NOTE_WARNING,
                        "The runs differ in the tag '%s', and only the first one's tags are shown. "
                        "`scaling --over` keeps such runs apart.",
                        tag);
    for (size_t i = PPAML_FIRST_COUNTER; i < run->metrics.count; i++)
        if (!ppaml_trace_counter(&first->trace, run->metrics.items[i].name))
            ppaml_notes_add(&first->notes, PPAML_NOTE_WARNING,
                            "%s has '%s', which is left out since the first run lacks it.", name,
                            run->metrics.items[i].name);
    return first->notes.count > notes;
}

int ppaml_runs_add_further(struct ppaml_runs *runs, struct ppaml_analysis *first,
                           ppaml_run_adder *add, void *context)
{
    struct ppaml_analysis run;
    int status = 0;
    bool differ = false;
    while (!status && (status = ppaml_runs_open_next(runs, &run)) > 0) {
        differ = differ || note_differences(first, &run.trace, runs->path);
        status = ppaml_analysis_narrow(&run, first->window)
                     ?: add_further(&first->trace, &run, add, context);
        ppaml_run_pass_on_fault(&run, runs->path, &first->notes);
        ppaml_analysis_close(&run);
    }
    first->trace.length_ns /= runs->opened;
    first->trace.found.calls /= runs->opened;
    first->trace.throttled_calls /= runs->opened;
    if (runs->opened > 1)
        ppaml_notes_add(
            &first->notes, PPAML_NOTE_REMARK,
            "Sums are the mean of %zu runs, and single calls' figures are of all of them together.",
            runs->opened);
    return status;
}

enum {
    MOST_PROFILES = 2
};

struct profiling {
    struct ppaml_profile *profiles;
    size_t count;
    bool compensate;
};

static int make_pass(struct ppaml_analysis *run, struct profiling profiling)
{
    struct ppaml_consumer consumers[MOST_PROFILES];
    for (size_t i = 0; i < profiling.count; i++)
        consumers[i] = ppaml_profile_consumer(&profiling.profiles[i]);
    unsigned views = profiling.profiles->by & PPAML_BY_VIEWS;
    if (run->trace.summary && views & (views - 1))
        return ppaml_fail(ENODATA, "the totals of a bounded run are by one of path, depth and size "
                                   "at a time; choose one, or record with keep = all");
    return ppaml_analysis_run(
        run, (struct ppaml_pass){consumers, profiling.count, .compensate = profiling.compensate});
}

static int add_profiles(void *context, struct ppaml_analysis *run, struct ppaml_renumbering numbers)
{
    const struct profiling *sums = context;
    struct ppaml_profile profiles[MOST_PROFILES] = {0};
    for (size_t i = 0; i < sums->count; i++) {
        const struct ppaml_profile *sum = &sums->profiles[i];
        profiles[i] = (struct ppaml_profile){&run->trace, sum->by, sum->is_unfolded,
                                             sum->compares_units, .has_further_runs = true};
    }
    int status = make_pass(run, (struct profiling){profiles, sums->count, sums->compensate});
    for (size_t i = 0; i < sums->count; i++) {
        status = status ?: ppaml_profile_add_run(&sums->profiles[i], &profiles[i], numbers);
        ppaml_profile_free(&profiles[i]);
    }
    return status;
}

int ppaml_runs_profile(struct ppaml_runs *runs, struct ppaml_analysis *first,
                       struct ppaml_profile *profiles, size_t count, bool compensate)
{
    struct profiling profiling = {profiles, count, compensate};
    for (size_t i = 0; i < count; i++)
        profiles[i].has_further_runs = runs->entries != NULL;
    int status = make_pass(first, profiling)
                     ?: ppaml_runs_add_further(runs, first, add_profiles, &profiling);
    for (size_t i = 0; i < count && runs->entries && !status; i++)
        status = ppaml_profile_finish_runs(&profiles[i]);
    return status;
}
