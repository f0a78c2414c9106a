#include "analysis/coverage.h"

#include "calls/totals/totals.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

static uint64_t shown_calls(const struct ppaml_trace *trace)
{
    uint64_t calls = 0;
    for (size_t i = 0; i < trace->threads.count; i++)
        calls += trace->threads.items[i].shown_calls;
    return calls;
}

bool ppaml_timeline_holds_timed_calls(const struct ppaml_trace *trace)
{
    return trace->summary ? shown_calls(trace) >= trace->found.calls : !trace->lacks_calls;
}

bool ppaml_timeline_is_complete(const struct ppaml_trace *trace)
{
    return ppaml_timeline_holds_timed_calls(trace) && !trace->throttled_calls;
}

static void note_timeline(struct ppaml_notes *notes, const struct ppaml_trace *trace)
{
    size_t summaries = 0;
    bool has_room = false;
    uint64_t min_duration_ns = 0;
    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct ppaml_process_info *process = &trace->processes.items[i];
        bool is_summary = process->keep && strcmp(process->keep, "summary") == 0;
        summaries += is_summary;
        has_room |= process->keep && !is_summary && !process->left_off;
        min_duration_ns = MAX(min_duration_ns, process->min_duration_ns);
    }
    if (summaries == trace->processes.count) {
        ppaml_notes_add(
            notes, PPAML_NOTE_REMARK,
            "With keep = summary, the trace has totals of every call, and no timeline.");
        return;
    }
    double shown_ns = 0;
    for (size_t i = 0; i < trace->threads.count; i++)
        shown_ns += (double)trace->threads.items[i].shown_ns;
    char shorter[80] = "", others[80] = "";
    if (min_duration_ns)
        snprintf(shorter, sizeof shorter, " It leaves out calls shorter than %.10g us.",
                 (double)min_duration_ns / 1000);
    if (summaries)
        snprintf(others, sizeof others, " %zu of %zu processes have none.", summaries,
                 trace->processes.count);
    ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                    "Totals count every call. The timeline holds %" PRIu64 " of those %" PRIu64
                    ", and covers %.3g%% of the threads' time%s.%s%s",
                    shown_calls(trace), ppaml_trace_calls(trace),
                    fmin(100 * shown_ns / fmax(trace->found.thread_ns, 1), 100),
                    has_room ? ": the latest calls, and those around each phase's slowest" : "",
                    shorter, others);
}

static void note_throttled(struct ppaml_notes *notes, const struct ppaml_trace *trace)
{
    const struct ppaml_phase_info *most = trace->phases.items;
    size_t phases = 0;
    for (const struct ppaml_phase_info *phase = most;
         phase < trace->phases.items + trace->phases.count; phase++) {
        phases += phase->throttled_calls != 0;
        most = phase->throttled_calls > most->throttled_calls ? phase : most;
    }
    char others[64] = "";
    if (phases > 1)
        snprintf(others, sizeof others, " and %zu other phase%s", phases - 1,
                 ppaml_plural(phases - 1));
    ppaml_notes_add(
        notes, PPAML_NOTE_REMARK,
        "%" PRIu64
        " calls of '%s'%s were throttled: too short to time, they were only counted. Their "
        "time is in their callers', and they are in no path, window or timeline. "
        "PPAMLTRACER_THROTTLE=off times them all.",
        trace->throttled_calls, most->name, others);
}

int ppaml_notes_on_coverage(struct ppaml_notes *notes, const struct ppaml_trace *trace)
{
    if (trace->summary && !ppaml_timeline_holds_timed_calls(trace) && !trace->only_totals)
        note_timeline(notes, trace);
    if (trace->throttled_calls)
        note_throttled(notes, trace);
    if (trace->found.pooled_views & 1U << PPAML_VIEW_PATH)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                        "A thread had over %d paths. Its later ones, and all calls inside them, "
                        "are pooled under '(other paths)'. Each phase's own totals are exact.",
                        PPAML_VIEW_ROWS_MAX);
    if (trace->found.pooled_views & 1U << PPAML_VIEW_DEPTH)
        ppaml_notes_add(
            notes, PPAML_NOTE_REMARK,
            "Depths past %d, or past a thread's first %d, are pooled in one row a phase.",
            PPAML_DEPTH_MAX, PPAML_VIEW_ROWS_MAX);
    if (trace->found.pooled_views & 1U << PPAML_VIEW_SIZE)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                        "Sizes past a thread's first %d classes are pooled in one row a phase, "
                        "which fits leave out.",
                        PPAML_VIEW_ROWS_MAX);
    if (trace->found.pooled_threads)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                        "%" PRIu64 " threads that came after a process's first 1,000 are pooled. "
                        "They are in no least, mean or most of threads.",
                        trace->found.pooled_threads);
    return notes->status;
}
