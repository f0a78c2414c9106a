/* A run's spool as a trace's source, so that a run can be read with no archive written. Each lane
 * is a stream, and is read up to where it was when the trace was opened. */
#ifndef PPAML_ANALYSIS_SPOOL_SOURCE_H
#define PPAML_ANALYSIS_SPOOL_SOURCE_H

#include "analysis/trace.h"
#include "base/workers.h"

/* It takes a first pass over the records, for the threads' names and the run's length. `progress`
 * may be NULL. Gives 0, or a negative errno with a message and nothing to close. */
int ppaml_trace_open_spool(struct ppaml_trace *trace, const char *folder,
                           ppaml_progress_callback *progress, void *progress_context);

/* The same with totals and no timeline. It reads only what the followers have not yet. */
struct ppaml_followers;
int ppaml_trace_follow_spool(struct ppaml_trace *trace, const char *folder,
                             struct ppaml_followers *followers);

#endif
