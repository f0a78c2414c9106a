#include "analysis/notes.h"

#include "base/error.h"
#include "calls/traits.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MOST_OF_A_KIND = 20
};

/* The arguments for "%" PRIu64 " thing%s". */
#define COUNTED(count) (uint64_t)(count), ppaml_plural(count)

void ppaml_notes_add(struct ppaml_notes *notes, enum ppaml_note_kind kind, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (PPAML_RESERVE(notes, notes->count + 1) && vasprintf(&text, format, arguments) >= 0)
        notes->items[notes->count++] = (struct ppaml_note){kind, text};
    else
        notes->status = ppaml_fail_memory();
    va_end(arguments);
}

void ppaml_notes_free(struct ppaml_notes *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        free(notes->items[i].text);
    free(notes->items);
    *notes = (struct ppaml_notes){0};
}

/* Skips a note that is already there, since many processes or threads may give the same one. */
static void add_once(struct ppaml_notes *notes, enum ppaml_note_kind kind, const char *opening,
                     const char *text)
{
    size_t alike = 0, length = strlen(opening);
    for (size_t i = 0; text && i < notes->count; i++) {
        if (strncmp(notes->items[i].text, opening, length) != 0)
            continue;
        if (++alike == MOST_OF_A_KIND || strcmp(notes->items[i].text + length, text) == 0)
            return;
    }
    if (text)
        ppaml_notes_add(notes, kind, "%s%s", opening, text);
}

static void note_ending(struct ppaml_notes *notes, const struct ppaml_trace *trace, const char *end,
                        const char *what_happened)
{
    size_t count = 0;
    const char *first = NULL;
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct ppaml_process_info *process = &trace->processes.items[i];
        if (process->end && strcmp(process->end, end) == 0 && count++ == 0)
            first = process->name;
    }
    if (count && trace->processes.count == 1)
        ppaml_notes_add(notes, PPAML_NOTE_FAULT, "The run %s.", what_happened);
    else if (count)
        ppaml_notes_add(notes, PPAML_NOTE_FAULT, "In %zu of %zu processes (%s%s) the run %s.",
                        count, trace->processes.count, first, count > 1 ? ", ..." : "",
                        what_happened);
}

static struct ppaml_process_info sum_processes(const struct ppaml_trace *trace)
{
    struct ppaml_process_info sum = {.drop_cause = "the cause was not recorded"};
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct ppaml_process_info *process = &trace->processes.items[i];
        sum.dropped += process->dropped - MIN(process->left_off, process->dropped);
        sum.left_off += process->left_off;
        sum.refused += process->refused;
        sum.interrupting += process->interrupting;
        sum.paused_calls += process->paused_calls;
        sum.deep_calls += process->deep_calls;
        sum.max_depth = process->deep_calls ? process->max_depth : sum.max_depth;
        sum.drop_cause = process->drop_cause ? process->drop_cause : sum.drop_cause;
    }
    return sum;
}

static void note_losses(struct ppaml_notes *notes, const struct ppaml_trace *trace)
{
    struct ppaml_process_info sum = sum_processes(trace);
    size_t before = notes->count;
    note_ending(notes, trace, "died", "died; the trace holds what happened until then");
    note_ending(notes, trace, "running", "is still going; this is a snapshot");
    if (trace->missing_ranks)
        ppaml_notes_add(notes, PPAML_NOTE_FAULT,
                        "These ranks are missing: %s. A rank joins when it opens a tracer, or at "
                        "its first named phase.",
                        trace->missing_ranks);
    add_once(notes, PPAML_NOTE_FAULT, "The spool was damaged: ", trace->damage);
    if (sum.dropped)
        ppaml_notes_add(notes, PPAML_NOTE_FAULT,
                        "Recording stopped early, and dropped %" PRIu64 " transition%s: %s",
                        COUNTED(sum.dropped), sum.drop_cause);
    if (sum.left_off)
        ppaml_notes_add(notes, PPAML_NOTE_FAULT,
                        "The timeline is cut short, and %" PRIu64
                        " transition%s count only in the totals: %s",
                        COUNTED(sum.left_off), sum.drop_cause);
    if (sum.interrupting)
        ppaml_notes_add(notes, PPAML_NOTE_FAULT,
                        "The tracer dropped %" PRIu64 " transition%s that a signal handler made "
                        "inside it.",
                        COUNTED(sum.interrupting));
    if (!trace->complete && notes->count == before)
        ppaml_notes_add(notes, PPAML_NOTE_FAULT, "The trace is marked as incomplete.");
    if (trace->found.steps_back_in_time)
        ppaml_notes_add(notes, PPAML_NOTE_FAULT,
                        "Time runs backwards at %" PRIu64 " event%s; the clock is held there.",
                        COUNTED(trace->found.steps_back_in_time));
}

static void note_unfinished(struct ppaml_notes *notes, const struct ppaml_trace *trace,
                            const struct ppaml_phase_info *phase)
{
    const struct ppaml_mishaps *mishaps = &phase->mishaps;
    uint64_t left_open = mishaps->unfinished - mishaps->mismatches;
    if (!left_open)
        return;
    if (phase->is_span) {
        ppaml_notes_add(notes, PPAML_NOTE_FAULT, "'%s' has %" PRIu64 " unfinished span%s.%s",
                        phase->name, COUNTED(left_open),
                        mishaps->open_ended ? " Its times are lower bounds." : "");
        return;
    }
    char times[96] = "", counts[96] = "";
    if (mishaps->open_ended && !ppaml_has_unpaired_stops(phase))
        snprintf(times, sizeof times,
                 " Its times are lower bounds, as the end of %" PRIu64 " call%s is not known.",
                 COUNTED(mishaps->open_ended));
    if (mishaps->uncounted && !ppaml_has_unpaired_stops(phase) &&
        trace->metrics.count > PPAML_FIRST_COUNTER)
        snprintf(counts, sizeof counts,
                 " Its counts leave out %" PRIu64 " call%s with no final reading.",
                 COUNTED(mishaps->uncounted));
    ppaml_notes_add(notes, PPAML_NOTE_FAULT, "'%s' has %" PRIu64 " unfinished call%s.%s%s",
                    phase->name, COUNTED(left_open), times, counts);
}

static void note_misuse(struct ppaml_notes *notes, const char *name,
                        const struct ppaml_mishaps *mishaps)
{
    if (mishaps->mismatches)
        ppaml_notes_add(notes, PPAML_NOTE_FAULT,
                        "'%s' has %" PRIu64 " mismatched call%s, never stopped though the call "
                        "around was; look for an early return or longjmp.",
                        name, COUNTED(mishaps->mismatches));
    if (mishaps->overlaps)
        ppaml_notes_add(notes, PPAML_NOTE_FAULT,
                        "'%s' has %" PRIu64 " overlapping call%s, stopped after the call around; "
                        "both keep their true inclusive costs.",
                        name, COUNTED(mishaps->overlaps));
    if (mishaps->stray_stops)
        ppaml_notes_add(notes, PPAML_NOTE_FAULT,
                        "'%s' has %" PRIu64 " stray stop%s, with no start on the same thread.",
                        name, COUNTED(mishaps->stray_stops));
    if (mishaps->stray_stops && mishaps->unfinished)
        ppaml_notes_add(
            notes, PPAML_NOTE_FAULT,
            "The time of '%s' is unknown: its calls were stopped on other threads, or over %d were "
            "open at once. Time such work with spans: ppaml_span_begin and ppaml_span_end.",
            name, PPAML_MOST_SUSPENDED);
}

static void note_mishaps(struct ppaml_notes *notes, const struct ppaml_trace *trace)
{
    size_t troubled = 0;
    for (size_t i = 0; i < trace->phases.count; i++) {
        const struct ppaml_phase_info *phase = &trace->phases.items[i];
        if (ppaml_has_mishaps(phase) && troubled++ < MOST_OF_A_KIND) {
            note_unfinished(notes, trace, phase);
            note_misuse(notes, phase->name, &phase->mishaps);
        }
    }
    if (troubled > MOST_OF_A_KIND)
        ppaml_notes_add(notes, PPAML_NOTE_FAULT,
                        "The same goes for %" PRIu64 " more phase%s; `report --format json` lists "
                        "all.",
                        COUNTED(troubled - MOST_OF_A_KIND));
}

static void note_absent_counters(struct ppaml_notes *notes, const struct ppaml_trace *trace)
{
    for (size_t i = 0; i < trace->processes.count; i++)
        add_once(notes, PPAML_NOTE_WARNING,
                 "Some events were not counted: ", trace->processes.items[i].events_problem);
    for (size_t i = 0; i < trace->threads.count; i++)
        add_once(notes, PPAML_NOTE_WARNING,
                 "Counters are absent on some threads: ", trace->threads.items[i].counters_absent);
    for (size_t i = PPAML_FIRST_COUNTER; i < trace->metrics.count; i++) {
        const struct ppaml_metric *counter = &trace->metrics.items[i];
        if (counter->calls_without && counter->calls_without == trace->found.calls)
            ppaml_notes_add(notes, PPAML_NOTE_WARNING, "%s was not recorded for any call.",
                            counter->name);
        else if (counter->calls_without)
            ppaml_notes_add(notes, PPAML_NOTE_WARNING,
                            "%s is absent in %" PRIu64 " of %" PRIu64 " calls, and so from every "
                            "sum that holds one; `report --by thread` shows the rest.",
                            counter->name, counter->calls_without, trace->found.calls);
    }
}

static bool prices_skipped_calls(const struct ppaml_trace *trace)
{
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct ppaml_process_info *process = &trace->processes.items[i];
        if (process->deep_calls && !(process->skip_ns > 0))
            return false;
    }
    return true;
}

static void note_omissions(struct ppaml_notes *notes, const struct ppaml_trace *trace)
{
    struct ppaml_process_info sum = sum_processes(trace);
    if (sum.refused)
        ppaml_notes_add(
            notes, PPAML_NOTE_WARNING,
            "The tracer refused %" PRIu64
            " name%s, amount%s, mark%s or tag%s, for being past a limit or taken; ppaml-tracer(3) "
            "lists the limits.",
            COUNTED(sum.refused), ppaml_plural(sum.refused), ppaml_plural(sum.refused),
            ppaml_plural(sum.refused));
    if (trace->found.wild_values)
        ppaml_notes_add(notes, PPAML_NOTE_WARNING,
                        "The program gave NaN or infinity for %" PRIu64
                        " value%s, which the page and the exports do not show; otf2-print does.",
                        COUNTED(trace->found.wild_values));
    if (sum.paused_calls)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                        "Recording was paused, which left out %" PRIu64 " call%s.",
                        COUNTED(sum.paused_calls));
    else if (trace->found.pauses)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK, "Recording was paused %" PRIu64 " time%s.",
                        COUNTED(trace->found.pauses));
    if (sum.deep_calls)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                        "max_depth = %" PRIu64 " left out %" PRIu64 " call%s.%s", sum.max_depth,
                        COUNTED(sum.deep_calls),
                        prices_skipped_calls(trace)
                            ? ""
                            : " Skipping them took time too, which the tracer's share omits.");
    for (size_t i = 0; i < trace->processes.count; i++)
        add_once(notes, PPAML_NOTE_REMARK,
                 "include or exclude left out these phases: ", trace->processes.items[i].excluded);
    if (trace->clock_alignment && strcmp(trace->clock_alignment, "wall time") == 0)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                        "Hosts are aligned only by their wall clocks; durations do not depend on "
                        "that.");
}

static void note_messages(struct ppaml_notes *notes, const struct ppaml_trace *trace)
{
    if (trace->found.has_waits)
        return;
    bool has_timeline = false;
    for (size_t i = 0; i < trace->threads.count; i++)
        has_timeline |= trace->threads.items[i].shown_calls != 0;
    if (trace->found.messages || trace->found.collectives)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                        "The timeline has messages sent or received (%" PRIu64
                        ") and collective operations (%" PRIu64
                        "); `ppaml-trace waits` tells who waited for whom.",
                        trace->found.messages, trace->found.collectives);
    else if (trace->summary && has_timeline && trace->communicators.count)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                        "Of the MPI calls in the timeline, `ppaml-trace waits` tells who waited "
                        "for whom.");
}

static void note_skipped(struct ppaml_notes *notes, const struct ppaml_trace *trace)
{
    static const char *const kinds[PPAML_SKIPPED_KINDS] = {
        [PPAML_SKIPPED_SAMPLES] = "call-stack samples",
        [PPAML_SKIPPED_READINGS] = "readings of asynchronous and other metrics",
        [PPAML_SKIPPED_PARAMETERS] = "parameters other than a size",
        [PPAML_SKIPPED_OTHERS] = "other events, as of threads, locks and I/O",
    };
    char list[1024] = "";
    for (size_t kind = 0, used = 0; kind < PPAML_SKIPPED_KINDS; kind++) {
        if (trace->found.skipped[kind])
            used += snprintf(list + used, sizeof list - used, "%s%s (%" PRIu64 ")",
                             used ? "; " : "", kinds[kind], trace->found.skipped[kind]);
    }
    if (*list)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK, "Not analysed: %s.", list);

    size_t others = trace->other_metrics.count;
    const char *const *names = trace->other_metrics.items;
    if (others)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                        "Not analysed: %" PRIu64 " metric%s without a running total at each call: "
                        "%s%s%s%s",
                        COUNTED(others), names[0], others > 1 ? ", " : "",
                        others > 1 ? names[1] : "", others > 2 ? ", ..." : "");
}

void ppaml_notes_on_untraced_threads(struct ppaml_notes *notes, const struct ppaml_trace *trace,
                                     const char *opening)
{
    /* Less than this is what it takes to load the program and open the tracer, and for the threads
     * to exit after their last records. */
    const uint64_t least_ns =
        10000000 + 200000 * ppaml_trace_threads(trace) / MAX(trace->processes.count, 1);
    double share = 0;
    const char *name = NULL;
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct ppaml_process_info *process = &trace->processes.items[i];
        if (process->untraced_cpu_ns >= least_ns &&
            (double)process->untraced_cpu_ns > share * (double)process->cpu_ns) {
            share = (double)process->untraced_cpu_ns /
                    (double)MAX(process->cpu_ns, process->untraced_cpu_ns);
            name = process->name;
        }
    }
    if (share > 0.05)
        ppaml_notes_add(
            notes, PPAML_NOTE_WARNING,
            "%sOther threads, which start no phase, used %.0f%% of the CPU time%s%s. Counters "
            "cover only the threads that trace; mark a phase in the others too.",
            opening, 100 * share, trace->processes.count > 1 ? " of " : "",
            trace->processes.count > 1 ? name : "");
}

int ppaml_notes_on_trace(struct ppaml_notes *notes, const struct ppaml_trace *trace)
{
    note_losses(notes, trace);
    note_mishaps(notes, trace);
    note_absent_counters(notes, trace);
    ppaml_notes_on_untraced_threads(notes, trace, "");
    note_omissions(notes, trace);
    note_messages(notes, trace);
    note_skipped(notes, trace);
    return notes->status;
}
