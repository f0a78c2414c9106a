/* What a thread records beside starts and stops. Async-signal-safe. */
#ifndef PPAML_RECORD_EXTRAS_H
#define PPAML_RECORD_EXTRAS_H

#include "record/tracer.h"

/* The words of a ppaml_span_t. The first is its phase in every release. */
enum {
    PPAML_SPAN_PHASE,
    PPAML_SPAN_ID,
    PPAML_SPAN_TICKS,
    PPAML_SPAN_PID
};

/* The phases are of this copy of the library. A begin leaves the span zero if it is not recorded.
 */
void ppaml_extras_begin_span(const struct ppaml_phase *phase, ppaml_span_t *span);
void ppaml_extras_end_span(const struct ppaml_phase *phase, const ppaml_span_t *span);
void ppaml_extras_unwind(const struct ppaml_phase *phase);

/* Here a phase stands for a name of that kind. */
void ppaml_extras_add(const struct ppaml_phase *name, uint64_t amount);
void ppaml_extras_value(const struct ppaml_phase *name, double value);

#endif
