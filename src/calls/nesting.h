/* Turns one thread's starts and stops, in any order, into well-nested calls for a sink.
 * Async-signal-safe, if the sink is. */
#ifndef PPAML_CALLS_NESTING_H
#define PPAML_CALLS_NESTING_H

#include "base/packing.h"
#include "calls/sink.h"

struct ppaml_open_call {
    uint32_t region;
    /* Only for calls that are tallied: */
    bool continued;
    uint64_t hidden_below;
};

struct ppaml_region_tally {
    uint64_t open;
    bool listed;     /* in `odd_regions` */
    uint64_t hidden; /* open calls that were left out, and began after the latest of `open` */
    uint64_t stray_stops;
};

/* Zero-initialise, and set the sink. */
struct ppaml_nesting {
    struct ppaml_sink *sink;
    bool lacks_starts; /* so a stop without one is not the program's slip */

    /* Calls that nest properly need only the stack, so they are tallied when something else
     * happens: those from `untallied` up to `top` are not yet. */
    struct ppaml_open_call *bottom, *untallied, *top, *ceiling;
    PPAML_ARRAY(struct ppaml_region_tally) tallies; /* by region, up to its capacity */
    PPAML_ARRAY(uint32_t) odd_regions;              /* with hidden calls or stray stops */
    bool out_of_memory;
};

void ppaml_nesting_free(struct ppaml_nesting *nesting);

void ppaml_nesting_hide(struct ppaml_nesting *nesting, uint32_t region, uint64_t calls);

/* A stop that also ends the calls above its own. */
void ppaml_nesting_unwind(struct ppaml_nesting *nesting, uint32_t region);

/* Closes every open call as unfinished, with these further traits, and gives their number. With
 * none, the thread has ended by itself, and a call that has outlived its caller is a mismatch. */
size_t ppaml_nesting_abandon(struct ppaml_nesting *nesting, unsigned traits);

/* The same for the innermost call alone, if there is one. */
void ppaml_nesting_abandon_innermost(struct ppaml_nesting *nesting, unsigned traits);

/* Writes or reads what it knows beside the regions of its open calls, which are below `regions`. */
void ppaml_nesting_pack(struct ppaml_packing *packing, struct ppaml_nesting *nesting,
                        uint64_t regions);

/* Readies the nesting for another thread. */
void ppaml_nesting_forget_odd_regions(struct ppaml_nesting *nesting);

bool ppaml_nesting_grow(struct ppaml_nesting *nesting);
void ppaml_nesting_stop_with_care(struct ppaml_nesting *nesting, uint32_t region);

/* For a call that the sink has already. False without memory. */
PPAML_INLINE bool ppaml_nesting_push(struct ppaml_nesting *nesting, uint32_t region)
{
    if (PPAML_UNLIKELY(nesting->top == nesting->ceiling) && !ppaml_nesting_grow(nesting))
        return false;
    (nesting->top++)->region = region;
    return true;
}

PPAML_INLINE void ppaml_nesting_start(struct ppaml_nesting *nesting, uint32_t region)
{
    if (PPAML_LIKELY(ppaml_nesting_push(nesting, region)))
        nesting->sink->enter(nesting->sink, region, 0);
}

PPAML_INLINE void ppaml_nesting_stop(struct ppaml_nesting *nesting, uint32_t region)
{
    if (PPAML_UNLIKELY(nesting->top == nesting->untallied || nesting->top[-1].region != region)) {
        ppaml_nesting_stop_with_care(nesting, region);
        return;
    }
    nesting->top--;
    nesting->sink->leave(nesting->sink, region, 0);
}

#endif
