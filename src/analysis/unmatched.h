/* Remarks on the patterns of `include` and `exclude` that matched no phase. */
#ifndef PPAML_ANALYSIS_UNMATCHED_H
#define PPAML_ANALYSIS_UNMATCHED_H

#include "analysis/notes.h"

/* Each process lists the patterns that matched none of its own phases. A pattern gets a remark only
 * if it matches no phase of another process either. Gives notes->status. */
int ppaml_notes_on_unmatched(struct ppaml_notes *notes, const struct ppaml_trace *trace);

#endif
