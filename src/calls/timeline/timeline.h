/* One lane's part of a bounded timeline. Its events are numbered by a serial, and go to the shelf
 * in chunks, any of which may be let go later. So each call that reaches beyond one chunk is also
 * kept here, for as long as any chunk that it covers. Async-signal-safe, as far as the shelf is. */
#ifndef PPAML_CALLS_TIMELINE_H
#define PPAML_CALLS_TIMELINE_H

#include "calls/timeline/events.h"
#include "calls/timeline/shelf.h"
#include "calls/totals/totals.h"

struct ppaml_held_chunk {
    uint64_t first_serial, end_serial;
    uint32_t entry;
};

struct ppaml_bid {
    uint64_t first_serial, last_serial;
    float worth;
    /* Not stored: it is void once its phase has enough slower calls. The phase may be NULL. */
    const struct ppaml_totals_phase *phase;
    uint64_t ns;
};

/* The caller sets what comes before `serial`, and zeroes the rest. */
struct ppaml_timeline {
    struct ppaml_shelf *shelf;
    uint32_t lane;
    uint32_t counters, followers;
    const struct ppaml_totals *totals, *spans; /* whose slowest calls give the chunks their worth */

    uint64_t serial;                           /* of the latest event */
    uint64_t open;                             /* calls whose start it has, and not their stop */
    PPAML_ARRAY(struct ppaml_held_chunk) held; /* by serial; some may have gone */
    struct ppaml_packing long_calls;
    size_t bytes_after_sweep;
    uint64_t thread_serial;             /* the latest before the thread of `totals` */
    PPAML_ARRAY(struct ppaml_bid) bids; /* of the slow calls in the latest chunks */
    uint64_t appraised_serial; /* the latest when all chunks were last given their worth anew */
    uint64_t dropped;          /* events that the shelf refused */
    bool is_refused;
    uint64_t lost; /* events in the chunks that its ledger names, and the shelf's file lacks */

    /* The chunk being filled: */
    struct ppaml_packing chunk;
    struct ppaml_event_base base;
    uint64_t chunk_serial; /* the latest before it */
    uint64_t open_before, further_events;
};

/* A start and a stop, each stored as if it were a chunk's first event. */
struct ppaml_long_call {
    uint64_t serials[2];
    struct ppaml_packing events[2];
};

void ppaml_timeline_free(struct ppaml_timeline *timeline);

static inline bool ppaml_timeline_failed(const struct ppaml_timeline *timeline)
{
    return timeline->chunk.failed || timeline->long_calls.failed;
}

/* Gives the event's serial. */
uint64_t ppaml_timeline_add(struct ppaml_timeline *timeline,
                            const struct ppaml_timeline_event *event);

/* Up to what size the chunk takes events with these levels from ppaml_timeline_add_plain; 0 if they
 * are new. It holds until another function adds an event. */
size_t ppaml_timeline_plain_end(const struct ppaml_timeline *timeline, const uint64_t *levels);

/* Counts an event whose bytes are in the chunk, up to `end`. Gives its serial. */
PPAML_INLINE uint64_t ppaml_timeline_count(struct ppaml_timeline *timeline,
                                           const struct ppaml_timeline_event *event,
                                           const uint8_t *end)
{
    timeline->chunk.bytes.count = (size_t)(end - timeline->chunk.bytes.items);
    /* A size or a trait takes about an event in the archive. */
    timeline->further_events += event->has_detail;
    timeline->open +=
        (event->kind == PPAML_EVENT_START) - (uint64_t)(event->kind == PPAML_EVENT_STOP);
    return ++timeline->serial;
}

/* For a start or a stop. Gives its serial. */
PPAML_INLINE uint64_t ppaml_timeline_add_plain(struct ppaml_timeline *timeline,
                                               const struct ppaml_timeline_event *event)
{
    uint8_t *at = timeline->chunk.bytes.items + timeline->chunk.bytes.count;
    return ppaml_timeline_count(timeline, event,
                                ppaml_event_put_head(at, &timeline->base, event, false));
}

/* Call it before ppaml_timeline_add of the stop, if this is true of the start's serial. */
void ppaml_timeline_keep_long_call(struct ppaml_timeline *timeline,
                                   const struct ppaml_timeline_event *start, uint64_t serial,
                                   const struct ppaml_timeline_event *stop);
static inline bool ppaml_timeline_is_shelved(const struct ppaml_timeline *timeline, uint64_t serial)
{
    return serial <= timeline->chunk_serial;
}

/* Shelves the chunk if it is full. Call it before adding each event. */
void ppaml_timeline_shelve(struct ppaml_timeline *timeline);
PPAML_INLINE void ppaml_timeline_make_room(struct ppaml_timeline *timeline)
{
    size_t next = ppaml_event_bytes_max(PPAML_LEVEL_COUNTERS + timeline->totals->thread.counters);
    if (PPAML_UNLIKELY(sizeof(struct ppaml_chunk_header) + timeline->chunk.bytes.count + next >
                       timeline->shelf->slot_bytes))
        ppaml_timeline_shelve(timeline);
}

/* For a call on the timeline that is now among its phase's slowest, after `rank` others. */
void ppaml_timeline_note_slow(struct ppaml_timeline *timeline, const struct ppaml_slow_call *call,
                              size_t rank, const struct ppaml_totals_phase *phase);

/* Before the totals pass on to another thread. The chunks keep the worth that they have. */
void ppaml_timeline_end_thread(struct ppaml_timeline *timeline);

/* Forgets the chunks that have gone, and the long calls that cover no other. */
void ppaml_timeline_sweep(struct ppaml_timeline *timeline);

/* For a reader that begins the lane again: gives back the room of its chunks. */
void ppaml_timeline_disown(struct ppaml_timeline *timeline);

/* Takes the next from a reader of `long_calls`. False at the end. */
bool ppaml_long_call_take(struct ppaml_packing *in, struct ppaml_long_call *call);

/* Writes its part of a ledger, or reads one and puts those chunks on the shelf that are still in
 * the file `fd`. */
void ppaml_timeline_pack(struct ppaml_packing *ledger, struct ppaml_timeline *timeline, int fd);

#endif
