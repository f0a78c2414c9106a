/* What part of a run its timeline shows, where the totals count more. */
#ifndef PPAML_ANALYSIS_COVERAGE_H
#define PPAML_ANALYSIS_COVERAGE_H

#include "analysis/notes.h"

/* These are for after the pass. */
bool ppaml_timeline_is_complete(const struct ppaml_trace *trace);

/* Gives notes->status. */
int ppaml_notes_on_coverage(struct ppaml_notes *notes, const struct ppaml_trace *trace);

/* As ppaml_timeline_is_complete, but for the calls that were throttled. */
bool ppaml_timeline_holds_timed_calls(const struct ppaml_trace *trace);

#endif
