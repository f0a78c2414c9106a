/* A recorder writes one thread's records for one tracer. Only that thread calls these functions,
 * with its `busy` flag set. All are async-signal-safe, and keep errno unless they say otherwise. */
#ifndef PPAML_RECORD_RECORDER_H
#define PPAML_RECORD_RECORDER_H

#include "record/filter.h"
#include "record/tracer.h"
#include "spool/run/lane.h"

enum ppaml_ownership {
    PPAML_OWNED,    /* by a thread */
    PPAML_VACANT,   /* for the tracer's next new thread */
    PPAML_ORPHANED, /* the tracer is closed, so the owner destroys it */
};

struct ppaml_recorder {
    uintptr_t gate; /* the tracer's address while the fast path will do, else 0 */
    uint64_t last_ticks;
    struct ppaml_watch watch;
    struct ppaml_lane_writer lane;

    struct ppaml_tracer *tracer;
    const struct ppaml_clock *clock;
    struct ppaml_probe *probe; /* NULL: no counters */
    size_t counters;
    bool paused, dropping;
    uint32_t drops_before_retry;
    struct ppaml_filter filter;
    uint64_t totals[PPAML_MAX_TRACED], written[PPAML_MAX_TRACED];

    struct ppaml_recorder *next_of_thread, *next_of_tracer;
    _Atomic enum ppaml_ownership ownership;
    size_t bytes;
    max_align_t probe_room[];
};

/* These four, and ppaml_recorder_begin, may change errno. A new recorder has no lane yet. */
struct ppaml_recorder *ppaml_recorder_create(struct ppaml_tracer *tracer);
void ppaml_recorder_destroy(struct ppaml_recorder *recorder);
int ppaml_recorder_start_counting(struct ppaml_recorder *recorder);
void ppaml_recorder_stop_counting(struct ppaml_recorder *recorder, bool in_child);

/* For a visitor: begins the calling thread's records, whose first call came at `ticks`. Gives 0 or
 * the cause of failure. */
int ppaml_recorder_begin(struct ppaml_recorder *recorder, uint64_t ticks);
void ppaml_recorder_end(struct ppaml_recorder *recorder);

/* For the closer, once no thread owns the recorder. */
void ppaml_recorder_retire(struct ppaml_recorder *recorder);

/* Opens or shuts the fast path, to suit the recorder's state. */
void ppaml_recorder_set_gate(struct ppaml_recorder *recorder);

/* After a transition that used the room up. The time is booked as the tracer's own. */
void ppaml_recorder_turn_over(struct ppaml_recorder *recorder);

/* Counts a transition as lost. False if there is room again, and it can be recorded after all. */
bool ppaml_recorder_drop(struct ppaml_recorder *recorder);

/* Each is false if there is no room for it. */
bool ppaml_recorder_name_thread(struct ppaml_recorder *recorder, const char *name);
bool ppaml_recorder_follow_pause(struct ppaml_recorder *recorder, bool paused);
bool ppaml_recorder_write_hidden(struct ppaml_recorder *recorder, uint32_t phase);

uint8_t *ppaml_recorder_put_counts(struct ppaml_recorder *recorder, uint64_t *ticks);

/* Reads the counters and the clock, and writes the counts, `code` and the ticks. The caller adds
 * the rest of the record and commits it. */
PPAML_INLINE uint8_t *ppaml_recorder_stamp(struct ppaml_recorder *recorder, unsigned code)
{
    uint64_t now = 0;
    bool still = recorder->watch.suffices &&
                 (now = ppaml_clock_ticks(recorder->clock), ppaml_watch_is_still(&recorder->watch));
    uint8_t *at =
        still ? ppaml_lane_cursor(&recorder->lane) : ppaml_recorder_put_counts(recorder, &now);
    int64_t passed = (int64_t)(now - recorder->last_ticks);
    passed = passed < 0 ? 0 : passed; /* unfenced reads can swap, and cores can disagree */
    recorder->last_ticks += (uint64_t)passed;
    *at = (uint8_t)code;
    return ppaml_put_number(at + 1, (uint64_t)passed);
}

PPAML_INLINE void ppaml_recorder_commit(struct ppaml_recorder *recorder, const uint8_t *end,
                                        unsigned events)
{
    ppaml_lane_publish(&recorder->lane, (size_t)(end - ppaml_lane_cursor(&recorder->lane)), events);
}

#endif
