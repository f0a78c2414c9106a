/* What `ppaml-trace events` finds out, by trying. */
#ifndef PPAML_COUNTERS_SURVEY_H
#define PPAML_COUNTERS_SURVEY_H

#include "counters/event.h"
#include "counters/workloads.h"

/* Resolves the name and tries it, exactly and alone. Gives the time of one read in nanoseconds, or
 * NaN if the event has a status. */
double ppaml_survey_event(struct ppaml_event *event, const char *name);

/* How many general-purpose hardware counters the calling thread can have now. */
size_t ppaml_survey_counters(void);

/* What the workload's event counts for its turns. Gives 0, or a negative errno with the reason in
 * the event. */
int ppaml_survey_workload(const struct ppaml_workload *workload, struct ppaml_event *event,
                          int64_t *counted);

#endif
