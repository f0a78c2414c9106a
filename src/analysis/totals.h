/* A trace's summary, for the consumers that can work from totals instead of single calls. */
#ifndef PPAML_ANALYSIS_TOTALS_H
#define PPAML_ANALYSIS_TOTALS_H

#include "analysis/distribution.h"
#include "analysis/trace.h"
#include "calls/totals/totals.h"

/* One thread's, and what is needed to read them. */
struct ppaml_thread_totals {
    const struct ppaml_trace *trace;
    const struct ppaml_totals *totals;
    uint32_t thread;
    const size_t *counters; /* by metric: its place among the thread's, or SIZE_MAX if it is absent.
                               Past the thread's, it is 0. */
    bool compensate;
};

/* Takes over the bytes of a summary file, which `name` stands for in messages. Call it last when
 * opening a trace. Gives 0, or a negative errno with a message. */
int ppaml_trace_take_summary(struct ppaml_trace *trace, char *bytes, size_t size, const char *name);

/* Calls `take` for each thread, and replaces what a pass over the timeline has found. */
int ppaml_totals_each(struct ppaml_trace *trace, bool compensate,
                      int (*take)(void *context, const struct ppaml_thread_totals *totals),
                      void *context);

uint32_t ppaml_totals_phase_of(const struct ppaml_thread_totals *totals, uint32_t region);

/* A row's inclusive or exclusive sum of a metric, as measured. NaN if that is absent. */
double ppaml_totals_cost(const struct ppaml_thread_totals *totals,
                         const struct ppaml_totals_row *row, size_t metric, bool exclusive);

/* The tracer's estimated part of that. */
double ppaml_totals_overhead(const struct ppaml_thread_totals *totals,
                             const struct ppaml_totals_row *row, size_t metric, bool exclusive);

/* Adds the times of the row's finished calls, each multiplied by `factor`. */
int ppaml_totals_durations(const struct ppaml_thread_totals *totals,
                           const struct ppaml_totals_row *row, double factor,
                           struct ppaml_distribution *durations);

#endif
