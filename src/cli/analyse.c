#include "cli/analyse.h"

#include "analysis/coverage.h"
#include "analysis/unmatched.h"
#include "analysis/window.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/progress.h"
#include "cli/trace_input.h"

#include <fnmatch.h>
#include <stdlib.h>

int ppaml_analysis_open(struct ppaml_analysis *analysis, const char *argument)
{
    *analysis = (struct ppaml_analysis){0};
    return ppaml_trace_input_open(&analysis->trace, argument);
}

int ppaml_analysis_narrow(struct ppaml_analysis *analysis, struct ppaml_window window)
{
    return ppaml_trace_narrow(&analysis->trace, analysis->window = window, &analysis->notes);
}

int ppaml_analysis_run(struct ppaml_analysis *analysis, struct ppaml_pass pass)
{
    struct ppaml_progress progress;
    ppaml_progress_begin(&progress, "Reading");
    pass.progress = ppaml_progress_update;
    pass.progress_context = &progress;
    int status = ppaml_pass_run(&pass, &analysis->trace);
    ppaml_progress_end(&progress);
    if (status)
        return status;
    return ppaml_notes_on_trace(&analysis->notes, &analysis->trace) ?: ppaml_notes_on_window(&analysis->notes, &analysis->trace) ?: ppaml_notes_on_coverage(&analysis->notes, &analysis->trace) ?: ppaml_notes_on_unmatched(&analysis->notes, &analysis->trace);
}

int ppaml_analysis_open_output(struct ppaml_analysis *analysis, struct ppaml_output_file *file,
                               const char *name)
{
    if (ppaml_trace_owns_file(&analysis->trace, name))
        return ppaml_fail(EINVAL, "%s is a part of the trace; give -o another file", name);
    int status = ppaml_output_file_open(file, name);
    if (status == 0 && file->draft[0])
        analysis->draft_sweeper = ppaml_sweeper_start(file->draft);
    return status;
}

void ppaml_analysis_close(struct ppaml_analysis *analysis)
{
    ppaml_sweeper_dismiss(&analysis->draft_sweeper);
    ppaml_notes_free(&analysis->notes);
    ppaml_trace_close(&analysis->trace);
}

static int refuse_pattern(const struct ppaml_trace *trace, const char *pattern)
{
    for (size_t i = 0; i < trace->phases.count; i++) {
        const char *name = trace->phases.items[i].name;
        if (ppaml_text_distance(pattern, name) <= 2 || fnmatch(pattern, name, FNM_CASEFOLD) == 0 ||
            strcasestr(name, pattern))
            return ppaml_fail(ENOENT, "no phase matches '%s'; did you mean '%s'?", pattern, name);
    }
    return ppaml_fail(ENOENT,
                      "no phase matches '%s'; give a name that `ppaml-trace report` lists, or a "
                      "pattern such as 'a*' or '@(a|b)'",
                      pattern);
}

int ppaml_choose_phases(const struct ppaml_trace *trace, const char *pattern, bool **chosen)
{
    *chosen = pattern ? calloc(trace->phases.count + 1, sizeof **chosen) : NULL;
    if (!*chosen)
        return pattern ? ppaml_fail_memory() : 0;
    bool any = false;
    for (size_t i = 0; i < trace->phases.count; i++) {
        const char *name = trace->phases.items[i].name;
        /* A name such as operator[] finds itself, though as a pattern it would not. */
        (*chosen)[i] = strcmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_EXTMATCH) == 0;
        any |= (*chosen)[i];
    }
    return any ? 0 : refuse_pattern(trace, pattern);
}
