#include "analysis/advice.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_ADVISED = 5
};

/* The name as a pattern that matches only itself, to stand between a shell's single quotes. */
static char *as_quoted_pattern(const char *name)
{
    char *pattern = malloc(4 * strlen(name) + 1), *out = pattern;
    for (; pattern && *name; name++) {
        if (strchr("*?[\\,", *name))
            *out++ = '\\';
        if (*name == '\'')
            out = stpcpy(out, "'\\'");
        /* A setting is one line, and loses the spaces at its ends. */
        bool unwritable =
            (unsigned char)*name < ' ' || (*name == ' ' && (out == pattern || !name[1]));
        *out++ = unwritable ? '?' : *name;
    }
    if (pattern)
        *out = '\0';
    return pattern;
}

static void advise(struct ppaml_notes *notes, const char *name, const struct ppaml_row *row,
                   double share)
{
    char *pattern = as_quoted_pattern(name);
    if (!pattern)
        notes->status = ppaml_fail_memory();
    else if (row->recursive)
        ppaml_notes_add(notes, PPAML_NOTE_WARNING,
                        "An estimated %.0f%% of the time in '%s' is the tracer's. Record less of "
                        "its recursion with PPAMLTRACER_MAX_DEPTH=%" PRIu32
                        ", or none with PPAMLTRACER_EXCLUDE='%s'",
                        100 * share, name, row->level, pattern);
    else
        ppaml_notes_add(notes, PPAML_NOTE_WARNING,
                        "An estimated %.0f%% of the time in '%s' is the tracer's. Leave it out "
                        "with PPAMLTRACER_EXCLUDE='%s'",
                        100 * share, name, pattern);
    free(pattern);
}

int ppaml_advise(struct ppaml_notes *notes, const struct ppaml_profile *profile, bool compensated)
{
    const struct ppaml_trace *trace = profile->trace;
    double transition_ns = ppaml_trace_transition_cost(trace, PPAML_TIME);
    size_t advised = 0;
    for (size_t i = 0; i < profile->rows.count && advised < MOST_ADVISED; i++) {
        const struct ppaml_row *row = profile->rows.items[i];
        double share = ppaml_row_overhead_share(row, compensated);
        /* A caller of tiny phases is dominated too, but leaving it out would cure nothing. */
        double own_ns = 2 * (double)ppaml_row_calls(row) * transition_ns;
        if (share >= PPAML_DOMINANT_SHARE && own_ns >= row->overhead_ns / 4) {
            advise(notes, trace->phases.items[row->phase].name, row, share);
            advised++;
        }
    }
    return notes->status;
}
