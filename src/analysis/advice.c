#include "analysis/advice.h"

#include "analysis/clock_order.h"
#include "base/error.h"
#include "base/trace_names.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_ADVISED = 5,
    MOST_EXCLUDED = 20,
    /* The fast clock can be read a few microseconds early, which distorts calls under this. */
    SHORT_CALL_NS = 10000
};

/* Writes the name as a pattern that matches only itself, to stand between a shell's single quotes.
 */
static void write_quoted_pattern(FILE *out, const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr("*?[\\,", name[i]))
            putc('\\', out);
        if (name[i] == '\'')
            fputs("'\\'", out);
        /* A setting is one line, and loses the spaces at its ends. */
        bool unwritable =
            (unsigned char)name[i] < ' ' || (name[i] == ' ' && (i == 0 || i + 1 == length));
        putc(unwritable ? '?' : name[i], out);
    }
}

/* The tracer's share of the row, or 0 unless that dominates and the phase's own calls make it:
 * excluding their caller would not help. A call whose end is not known may have hung. */
static double dominant_share(const struct ppaml_trace *trace, const struct ppaml_row *row,
                             double transition_ns, bool compensated)
{
    double share = ppaml_row_overhead_share(row, compensated);
    double own_ns = (double)ppaml_row_calls(row) *
                    (2 * transition_ns + trace->phases.items[row->key.phase].binding_ns);
    return !row->open_ended && share >= PPAML_DOMINANT_SHARE && own_ns >= row->overhead_ns / 4
               ? share
               : 0;
}

/* The new setting replaces the run's own, so it goes on to name what that left out. */
static void write_excluded(FILE *out, const struct ppaml_trace *trace)
{
    for (const char *name = trace->processes.count ? trace->processes.items[0].excluded : NULL;
         name && strcmp(name, "...") != 0;) {
        const char *end = strstr(name, ", ");
        putc(',', out);
        write_quoted_pattern(out, name, end ? (size_t)(end - name) : strlen(name));
        name = end ? end + 2 : NULL;
    }
}

/* Of the name that `exclude` is matched against. */
static size_t length_as_recorded(const struct ppaml_phase_info *phase)
{
    const char *suffix = phase->is_marked ? NULL : strstr(phase->name, PPAML_TRACE_TWIN_SUFFIX);
    return suffix ? (size_t)(suffix - phase->name) : strlen(phase->name);
}

static int by_overhead(const void *left, const void *right)
{
    double a = (*(struct ppaml_row *const *)left)->overhead_ns;
    double b = (*(struct ppaml_row *const *)right)->overhead_ns;
    return (a < b) - (a > b);
}

static void write_overhead_advice(FILE *out, const struct ppaml_trace *trace,
                                  struct ppaml_row **rows, size_t all, bool compensated)
{
    size_t named = MIN(all, MOST_ADVISED), count = MIN(all, MOST_EXCLUDED);
    if (all > named)
        qsort(rows, all, sizeof *rows, by_overhead);
    for (size_t i = 0; i < named; i++)
        fprintf(out,
                i ? (i + 1 < named ? ", %.0f%% in '%s'" : " and %.0f%% in '%s'")
                  : "An estimated %.0f%% of the time in '%s'",
                100 * ppaml_row_overhead_share(rows[i], compensated),
                trace->phases.items[rows[i]->key.phase].name);
    fputs(" is the tracer's", out);
    if (all > named)
        fprintf(out, ", as is most of the time in %zu more", all - named);
    fputs(". ", out);
    uint32_t level = 0; /* that keeps the outermost calls of each recursion */
    for (size_t i = 0; i < count; i++)
        level = rows[i]->recursive ? MAX(level, rows[i]->level) : level;
    if (level)
        fprintf(out, "Record less of the recursion with PPAMLTRACER_MAX_DEPTH=%" PRIu32 ", or ",
                level);
    fprintf(out, "%s %s out with PPAMLTRACER_EXCLUDE='", level ? "leave" : "Leave",
            count == 1     ? "it"
            : count == all ? "them"
                           : "the costliest");
    for (size_t i = 0; i < count; i++) {
        const struct ppaml_phase_info *phase = &trace->phases.items[rows[i]->key.phase];
        fputs(i ? "," : "", out);
        write_quoted_pattern(out, phase->name, length_as_recorded(phase));
    }
    write_excluded(out, trace);
    putc('\'', out);
}

static void advise_on_overhead(struct ppaml_notes *notes, const struct ppaml_profile *profile,
                               bool compensated)
{
    double transition_ns = ppaml_trace_transition_cost(profile->trace, PPAML_TIME);
    struct ppaml_row **rows = calloc(profile->rows.count + 1, sizeof *rows);
    char *text = NULL;
    size_t size, count = 0;
    FILE *out = rows ? open_memstream(&text, &size) : NULL;
    for (size_t i = 0; out && i < profile->rows.count; i++)
        if (dominant_share(profile->trace, profile->rows.items[i], transition_ns, compensated) > 0)
            rows[count++] = profile->rows.items[i];
    if (count)
        write_overhead_advice(out, profile->trace, rows, count, compensated);
    if (!out || fclose(out) != 0)
        notes->status = ppaml_fail_memory();
    else if (count)
        ppaml_notes_add(notes, PPAML_NOTE_WARNING, "%s", text);
    free(text);
    free(rows);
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
                    profile->trace->phases.items[row->key.phase].name);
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
                                     i ? ", " : "", trace->phases.items[rows[i]->key.phase].name,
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
    if (profile->trace->ours && !profile->trace->summary && !profile->trace->further_runs &&
        !profile->trace->window.is_set)
        advise_on_size(notes, profile);
    return notes->status;
}
