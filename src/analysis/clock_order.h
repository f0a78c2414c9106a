/* Whether a trace's clock readings waited for the instructions before them. */
#ifndef PPAML_ANALYSIS_CLOCK_ORDER_H
#define PPAML_ANALYSIS_CLOCK_ORDER_H

#include "analysis/trace.h"

/* Whether any process used `clock = fast`. */
bool ppaml_trace_has_fast_clock(const struct ppaml_trace *trace);

/* "fast" if any process's clock is, "ordered" if all are, and else NULL for not known. */
const char *ppaml_trace_clock_order(const struct ppaml_trace *trace);

#endif
