/* Turns one thread's starts and stops, in any order, into well-nested Enters and Leaves. */
#ifndef PPAML_ARCHIVE_NESTING_H
#define PPAML_ARCHIVE_NESTING_H

#include "base/array.h"
#include "spool/format.h"

#include <otf2/otf2.h>

/* The numbers of the OTF2 attributes. */
enum ppaml_attribute {
    PPAML_UNFINISHED,
    PPAML_MISMATCH,
    PPAML_SUSPENDED,
    PPAML_CONTINUED,
    PPAML_MARKS
};

struct ppaml_open_call {
    uint32_t phase;
    bool continued;
    uint64_t hidden_below;
};

struct ppaml_phase_calls {
    uint64_t open;
    uint32_t region;
    bool listed;     /* in `odd_phases` */
    uint64_t hidden; /* open calls that were left out, and began after the latest of `open` */
    uint64_t stray_stops;
};

struct ppaml_nesting {
    /* Where, when and with which totals events are written; the caller keeps these up. */
    OTF2_EvtWriter *events;
    uint64_t now;
    uint8_t counters; /* 0: no Metric */
    OTF2_MetricRef metric_class;
    OTF2_MetricValue totals[PPAML_SPOOL_COUNTERS_MAX];

    OTF2_Type types[PPAML_SPOOL_COUNTERS_MAX];
    OTF2_AttributeList *marks;
    PPAML_ARRAY(struct ppaml_open_call) stack;
    struct ppaml_phase_calls *phases;
    PPAML_ARRAY(uint32_t) odd_phases; /* with hidden calls or stray stops */
    bool out_of_memory;
};

/* False without memory; either way the nesting is to be freed. */
bool ppaml_nesting_init(struct ppaml_nesting *nesting, const uint32_t *regions, size_t phases);
void ppaml_nesting_free(struct ppaml_nesting *nesting);

void ppaml_nesting_hide(struct ppaml_nesting *nesting, uint32_t phase, uint64_t calls);

/* Closes every open call as unfinished, and gives their number. If the thread `ended` by itself,
 * one that has outlived its caller is a mismatch too. */
size_t ppaml_nesting_abandon(struct ppaml_nesting *nesting, bool ended);

/* Readies the nesting for another thread. */
void ppaml_nesting_forget_odd_phases(struct ppaml_nesting *nesting);

void ppaml_nesting_stop_out_of_order(struct ppaml_nesting *nesting, uint32_t phase);

PPAML_INLINE void ppaml_nesting_write_totals(struct ppaml_nesting *nesting)
{
    if (nesting->counters)
        OTF2_EvtWriter_Metric(nesting->events, NULL, nesting->now, nesting->metric_class,
                              nesting->counters, nesting->types, nesting->totals);
}

PPAML_INLINE void ppaml_nesting_start(struct ppaml_nesting *nesting, uint32_t phase)
{
    struct ppaml_phase_calls *calls = &nesting->phases[phase];
    struct ppaml_open_call *call = PPAML_PUSH(&nesting->stack);
    if (PPAML_UNLIKELY(!call)) {
        nesting->out_of_memory = true;
        return;
    }
    *call = (struct ppaml_open_call){.phase = phase, .hidden_below = calls->hidden};
    calls->hidden = 0;
    calls->open++;
    ppaml_nesting_write_totals(nesting);
    OTF2_EvtWriter_Enter(nesting->events, NULL, nesting->now, calls->region);
}

/* Ends the innermost call. */
PPAML_INLINE void ppaml_nesting_pop(struct ppaml_nesting *nesting, OTF2_AttributeList *marks)
{
    const struct ppaml_open_call *call = &nesting->stack.items[--nesting->stack.count];
    struct ppaml_phase_calls *calls = &nesting->phases[call->phase];
    calls->hidden += call->hidden_below;
    calls->open--;
    ppaml_nesting_write_totals(nesting);
    OTF2_EvtWriter_Leave(nesting->events, marks, nesting->now, calls->region);
}

PPAML_INLINE void ppaml_nesting_stop(struct ppaml_nesting *nesting, uint32_t phase)
{
    size_t depth = nesting->stack.count;
    if (PPAML_LIKELY(depth && nesting->stack.items[depth - 1].phase == phase &&
                     !nesting->phases[phase].hidden))
        ppaml_nesting_pop(nesting, NULL);
    else
        ppaml_nesting_stop_out_of_order(nesting, phase);
}

#endif
