/* Totals of spans. A phase has one row in each view, and all three hold the same.
 * Async-signal-safe. */
#ifndef PPAML_CALLS_SPAN_TOTALS_H
#define PPAML_CALLS_SPAN_TOTALS_H

#include "calls/totals/totals.h"

/* A lane counts its begins less its ends as unfinished, so only the sum over a process means
 * anything. */
void ppaml_span_totals_begin(struct ppaml_totals *spans, uint32_t phase);

/* `span` needs no level, depth or path. Gives the number of slower ones, or PPAML_SLOWEST. */
size_t ppaml_span_totals_end(struct ppaml_totals *spans, uint32_t phase,
                             struct ppaml_slow_call span);

void ppaml_span_totals_merge(struct ppaml_totals *spans, const struct ppaml_totals *from);

/* Once all the lanes are merged. */
void ppaml_span_totals_settle(struct ppaml_totals *spans);

#endif
