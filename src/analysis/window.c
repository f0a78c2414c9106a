#include "analysis/window.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>

static int drop_totals(struct ppaml_trace *trace, struct ppaml_notes *notes)
{
    bool has_timeline = false;
    for (size_t i = 0; i < trace->threads.count; i++)
        has_timeline |= trace->threads.items[i].shown_calls > 0;
    if (!has_timeline)
        return ppaml_fail(ENODATA, "--window needs single calls, and this trace has only totals; "
                                   "record with a size for keep, such as 64M");
    ppaml_notes_add(notes, PPAML_NOTE_WARNING,
                    "This run was bounded, so a window has only the calls that its timeline kept.");
    free(trace->summary);
    trace->summary = NULL;
    trace->totals_complete = false;
    trace->lacks_calls = true;
    return 0;
}

int ppaml_window_resolve(struct ppaml_window *given, const struct ppaml_trace *trace)
{
    int64_t length_ns = (int64_t)MIN(trace->length_ns, INT64_MAX / 2);
    struct ppaml_window window = *given;
    if (!window.is_set)
        return 0;
    if (window.from_ns < 0)
        window.from_ns = MAX(length_ns + window.from_ns, 0);
    if (window.to_ns < 0)
        window.to_ns += length_ns;
    if (window.from_ns >= window.to_ns || (length_ns && window.from_ns > length_ns))
        return ppaml_fail(EINVAL,
                          "the window is empty; give two rising times within the trace's %.9g s",
                          (double)length_ns / 1e9);
    *given = window;
    return 0;
}

int ppaml_trace_narrow(struct ppaml_trace *trace, struct ppaml_window window,
                       struct ppaml_notes *notes)
{
    int status = ppaml_window_resolve(&window, trace);
    if (status || !window.is_set)
        return status;
    trace->window = window;
    size_t kept = 0;
    for (size_t i = 0; i < trace->marks.count; i++) {
        if (ppaml_window_holds(&window, trace->marks.items[i].ns))
            trace->marks.items[kept++] = trace->marks.items[i];
        else
            free(trace->marks.items[i].text);
    }
    trace->marks.count = kept;
    return trace->summary ? drop_totals(trace, notes) : 0;
}

void ppaml_window_note_edges(const struct ppaml_window *window, const struct ppaml_trace *trace,
                             struct ppaml_notes *notes)
{
    if (window->is_set)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK, "Only the window from %.9g s to %.9g s is shown.",
                        (double)window->from_ns / 1e9,
                        (double)MIN((uint64_t)window->to_ns, trace->length_ns) / 1e9);
}

int ppaml_notes_on_window(struct ppaml_notes *notes, const struct ppaml_trace *trace)
{
    uint64_t clipped = trace->found.clipped_calls;
    ppaml_window_note_edges(&trace->window, trace, notes);
    if (clipped)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                        "Its edges clip %" PRIu64
                        " call%s: only the time inside counts, and counters and percentiles are of "
                        "the other calls.",
                        clipped, ppaml_plural(clipped));
    return notes->status;
}
