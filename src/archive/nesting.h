/* Turns one thread's starts and stops, in any order, into well-nested Enters and Leaves. */
#ifndef PPAML_ARCHIVE_NESTING_H
#define PPAML_ARCHIVE_NESTING_H

#include "base/array.h"
#include "spool/format/files.h"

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
    /* Only for calls that are counted: */
    bool continued;
    uint64_t hidden_below;
};

/* Of the calls that are counted. */
struct ppaml_phase_calls {
    uint64_t open;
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
    bool lacks_starts; /* so a stop without one is not the program's slip */

    OTF2_Type types[PPAML_SPOOL_COUNTERS_MAX];
    OTF2_AttributeList *marks;
    const uint32_t *regions; /* by phase */
    /* Calls that nest properly need only the stack, so they are counted in `phases` when something
     * else happens: those from `uncounted` up to `top` are not yet. */
    struct ppaml_open_call *bottom, *uncounted, *top, *ceiling;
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

bool ppaml_nesting_grow(struct ppaml_nesting *nesting);
void ppaml_nesting_stop_with_care(struct ppaml_nesting *nesting, uint32_t phase);

PPAML_INLINE void ppaml_nesting_write_totals(struct ppaml_nesting *nesting)
{
    if (nesting->counters)
        OTF2_EvtWriter_Metric(nesting->events, NULL, nesting->now, nesting->metric_class,
                              nesting->counters, nesting->types, nesting->totals);
}

/* In these two, a constant false for `may_count` spares a loop the look at `counters`. */
PPAML_INLINE void ppaml_nesting_start(struct ppaml_nesting *nesting, uint32_t phase, bool may_count)
{
    if (PPAML_UNLIKELY(nesting->top == nesting->ceiling) && !ppaml_nesting_grow(nesting))
        return;
    (nesting->top++)->phase = phase;
    if (may_count)
        ppaml_nesting_write_totals(nesting);
    OTF2_EvtWriter_Enter(nesting->events, NULL, nesting->now, nesting->regions[phase]);
}

PPAML_INLINE void ppaml_nesting_stop(struct ppaml_nesting *nesting, uint32_t phase, bool may_count)
{
    if (PPAML_UNLIKELY(nesting->top == nesting->uncounted || nesting->top[-1].phase != phase)) {
        ppaml_nesting_stop_with_care(nesting, phase);
        return;
    }
    nesting->top--;
    if (may_count)
        ppaml_nesting_write_totals(nesting);
    OTF2_EvtWriter_Leave(nesting->events, NULL, nesting->now, nesting->regions[phase]);
}

#endif
