/* Turns one thread's OTF2 events into moves on a stack of calls. */
#ifndef PPAML_ANALYSIS_OTF2_EVENTS_H
#define PPAML_ANALYSIS_OTF2_EVENTS_H

#include "analysis/otf2/definitions.h"
#include "analysis/otf2/reader.h"
#include "analysis/stack.h"

struct ppaml_origin {
    bool known;
    uint64_t value;
};

/* The callbacks' user data. */
struct ppaml_events {
    struct ppaml_stack *stack;
    const struct ppaml_definitions *definitions;
    uint64_t first_tick, latest_tick, reading_tick;
    double ns_per_tick;
    bool ticks_are_ns;
    int status; /* of the callback that interrupted the reading */
    const struct ppaml_trace *trace;
    const struct ppaml_part *part;
    struct ppaml_origin *origins; /* by metric: the first reading, so that doubles stay exact */
    size_t first_amount;
    uint32_t span_region; /* the latest in an attribute */
    uint64_t understood;  /* events other than the transitions that the stack counts */
};

/* NULL if there is no memory. */
OTF2_EvtReaderCallbacks *ppaml_events_callbacks(const struct ppaml_trace *trace);

/* Whatever it gives, end with ppaml_events_free. */
int ppaml_events_init(struct ppaml_events *events, struct ppaml_stack *stack);
void ppaml_events_free(struct ppaml_events *events);

int ppaml_events_begin_thread(struct ppaml_events *events, uint32_t thread,
                              const struct ppaml_part *part);
int ppaml_events_end_thread(struct ppaml_events *events, uint64_t events_read);

#endif
