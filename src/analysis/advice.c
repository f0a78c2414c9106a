#include "analysis/advice.h"

#include "analysis/clock_order.h"
#include "base/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_ADVISED = 5,
    /* The fast clock can be read a few microseconds early, which distorts calls under this. */
    SHORT_CALL_NS = 10000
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

static void advise_on_phase(struct ppaml_notes *notes, const char *name,
                            const struct ppaml_row *row, double share)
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

static void advise_on_overhead(struct ppaml_notes *notes, const struct ppaml_profile *profile,
                               bool compensated)
{
    const struct ppaml_trace *trace = profile->trace;
    double transition_ns = ppaml_trace_transition_cost(trace, PPAML_TIME);
    size_t advised = 0;
    for (size_t i = 0; i < profile->rows.count && advised < MOST_ADVISED; i++) {
        const struct ppaml_row *row = profile->rows.items[i];
        double share = ppaml_row_overhead_share(row, compensated);
        /* Only a phase whose own calls make the overhead: excluding their caller would not help. */
        double own_ns = (double)ppaml_row_calls(row) *
                        (2 * transition_ns + trace->phases.items[row->phase].binding_ns);
        if (share >= PPAML_DOMINANT_SHARE && own_ns >= row->overhead_ns / 4) {
            advise_on_phase(notes, trace->phases.items[row->phase].name, row, share);
            advised++;
        }
    }
}

static void advise_on_clock(struct ppaml_notes *notes, const struct ppaml_profile *profile)
{
    char *names = NULL;
    size_t size = 0, count = 0;
    FILE *list = open_memstream(&names, &size);
    for (size_t i = 0; list && i < profile->rows.count; i++) {
        const struct ppaml_row *row = profile->rows.items[i];
        if (ppaml_row_percentile(row, 50) < SHORT_CALL_NS && count++ < MOST_ADVISED)
            fprintf(list, "%s'%s'", count > 1 ? ", " : "",
                    profile->trace->phases.items[row->phase].name);
    }
    if (count > MOST_ADVISED)
        fprintf(list, " and %zu more", count - MOST_ADVISED);
    if (!list || fclose(list) != 0)
        notes->status = ppaml_fail_memory();
    else if (count)
        ppaml_notes_add(notes, PPAML_NOTE_WARNING,
                        "With clock = fast, up to a few microseconds of a call can be charged to "
                        "its neighbour. Most calls of %s are under %d us, short enough to be "
                        "affected. Record again with PPAMLTRACER_CLOCK=ordered.",
                        names, SHORT_CALL_NS / 1000);
    free(names);
}

static int more_calls_first(const void *left, const void *right)
{
    uint64_t a = ppaml_row_calls(*(struct ppaml_row *const *)left),
             b = ppaml_row_calls(*(struct ppaml_row *const *)right);
    return (a < b) - (a > b);
}

/* Every call takes about the same bytes. */
static void advise_on_size(struct ppaml_notes *notes, const struct ppaml_profile *profile)
{
    enum {
        LARGE_BYTES = 20000000,
        MOST_NAMED = 3
    };
    const struct ppaml_trace *trace = profile->trace;
    double bytes = 0;
    for (size_t i = 0; i < trace->source->stream_bytes.count; i++)
        bytes += (double)trace->source->stream_bytes.items[i];
    size_t count = profile->rows.count;
    struct ppaml_row **rows = bytes >= LARGE_BYTES && count ? calloc(count, sizeof *rows) : NULL;
    if (!rows)
        return;
    qsort(memcpy(rows, profile->rows.items, count * sizeof *rows), count, sizeof *rows,
          more_calls_first);
    char shares[MOST_NAMED * 128] = "";
    for (size_t i = 0, used = 0; i < count && i < MOST_NAMED; i++) {
        double share = (double)ppaml_row_calls(rows[i]) / (double)trace->found.calls;
        if (i == 0 || share >= 0.01)
            used += (size_t)snprintf(shares + used, sizeof shares - used, "%s'%.100s' %.3g%%",
                                     i ? ", " : "", trace->phases.items[rows[i]->phase].name,
                                     100 * share);
    }
    double min_us = pow(10, fmax(floor(log10(fmax(ppaml_row_percentile(rows[0], 90), 1))) - 2, 0));
    ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                    "The trace takes %.0f MB: %s. PPAMLTRACER_MIN_DURATION=%.0fus would leave most "
                    "of the first off the timeline, and "
                    "PPAMLTRACER_KEEP=16M would bound it; the totals stay exact.",
                    bytes / 1e6, shares, min_us);
    free(rows);
}

int ppaml_advise(struct ppaml_notes *notes, const struct ppaml_profile *profile, bool compensated)
{
    advise_on_overhead(notes, profile, compensated);
    if (ppaml_trace_has_fast_clock(profile->trace))
        advise_on_clock(notes, profile);
    if (profile->trace->ours && !profile->trace->summary)
        advise_on_size(notes, profile);
    return notes->status;
}
