/* Narrows a trace to a stretch of time. */
#ifndef PPAML_ANALYSIS_WINDOW_H
#define PPAML_ANALYSIS_WINDOW_H

#include "analysis/notes.h"

/* Before the pass. A time below 0 is from the trace's end. Totals know no times, so they are
 * dropped. Gives 0, or a negative errno with a message. */
int ppaml_trace_narrow(struct ppaml_trace *trace, struct ppaml_window window,
                       struct ppaml_notes *notes);

/* After the pass. Gives notes->status. */
int ppaml_notes_on_window(struct ppaml_notes *notes, const struct ppaml_trace *trace);

/* Only turns times from the end into times from the start, and refuses an empty window. */
int ppaml_window_resolve(struct ppaml_window *given, const struct ppaml_trace *trace);

/* For a resolved window that the trace was not narrowed to. */
void ppaml_window_note_edges(const struct ppaml_window *window, const struct ppaml_trace *trace,
                             struct ppaml_notes *notes);

#endif
