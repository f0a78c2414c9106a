/* A recorder writes one thread's records for one tracer. Only that thread calls these functions,
 * with its `busy` flag set. All are async-signal-safe, and keep errno unless they say otherwise. */
#ifndef PPAML_RECORD_RECORDER_H
#define PPAML_RECORD_RECORDER_H

#include "record/filter.h"
#include "record/folding.h"
#include "record/throttle.h"
#include "record/tracer.h"
#include "spool/run/lane.h"

enum ppaml_ownership {
    PPAML_OWNED,    /* by a thread */
    PPAML_VACANT,   /* for the tracer's next new thread */
    PPAML_ORPHANED, /* the tracer is closed, so the owner destroys it */
};

/* The code that writes a recorder's transitions; see transition.c. */
enum ppaml_path {
    PPAML_PATH_UNCHOSEN,
    PPAML_PATH_SYSTEM_CLOCK,
    PPAML_PATH_REGISTERS,
    PPAML_PATH_WATCHED_REGISTERS,
    PPAML_PATH_SUMS,
    PPAML_PATH_GENERAL,
    PPAML_PATH_FILTERED,
    PPAML_PATH_SHALLOW,
    PPAML_PATH_THROTTLED, /* which leads on to the `timed_path` */
    PPAML_PATH_FAST,      /* these two come last */
    PPAML_PATH_ORDERED,
};

struct ppaml_recorder {
    enum ppaml_path path, timed_path;
    uintptr_t gate; /* the tracer's, when the path was chosen */
    uint64_t last_ticks;
    bool is_ordered, paused, dropping;
    uint64_t max_depth;
    uint64_t skipped; /* transitions left out since the latest record */
    struct ppaml_filter filter;
    struct ppaml_throttle throttle;
    struct ppaml_lane_writer lane;

    struct ppaml_tracer *tracer;
    const struct ppaml_clock *clock;
    size_t counters;
    uint32_t followers; /* a mask of the counters that follow the clock */
    uint32_t drops_before_retry;
    uint64_t index;
    _Atomic uint64_t tid;                /* the closer reads it */
    uint64_t read_at[PPAML_MAX_TRACED];  /* the ticks of each counter's latest reading */
    uint64_t joined[PPAML_MAX_TRACED];   /* what other threads counted for this one */
    uint64_t amounts[PPAML_AMOUNTS_MAX]; /* running totals, with what was joined */
    uint64_t next_restore_ns;
    uint64_t spans; /* begun */
    const struct ppaml_tracer *adopter;
    struct ppaml_filter adopters_filter;
    struct ppaml_folding folding;

    struct ppaml_recorder *next_of_thread, *next_of_tracer;
    _Atomic enum ppaml_ownership ownership;
    size_t bytes;
    struct ppaml_probe probe; /* last: its arrays follow, and then the lane's path */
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

/* Adds the CPU time of the recorder's thread to the tracer's. Any thread may call it. */
void ppaml_recorder_count_cpu(const struct ppaml_recorder *recorder);

/* For the closer, once no thread owns the recorder. */
void ppaml_recorder_retire(struct ppaml_recorder *recorder);

/* After a transition that used the room up. The time is booked as the tracer's own. */
void ppaml_recorder_turn_over(struct ppaml_recorder *recorder);

/* The same after a record that has no ticks. */
void ppaml_recorder_turn_over_now(struct ppaml_recorder *recorder);

/* Counts a transition as lost. False if there is room again, and it can be recorded after all. */
bool ppaml_recorder_drop(struct ppaml_recorder *recorder);

/* False if there is no room for it. */
bool ppaml_recorder_name_thread(struct ppaml_recorder *recorder, const char *name);

void ppaml_recorder_follow_pause(struct ppaml_recorder *recorder, bool paused);

/* Whether a pause or max_depth leaves the transition out; it is counted if so. */
bool ppaml_recorder_leaves_out(struct ppaml_recorder *recorder, uint32_t phase, bool stop);

/* The same for the own pause and max_depth of the phase's tracer, which is an adopter. */
bool ppaml_recorder_adopter_leaves_out(struct ppaml_recorder *recorder,
                                       const struct ppaml_phase *phase, bool stop);

/* Reads the counters and the clock, and writes the counts, `code` and the ticks. The caller adds
 * the rest of the record and commits it. */
uint8_t *ppaml_recorder_stamp(struct ppaml_recorder *recorder, enum ppaml_record_code code);

/* The same for a record that begins with its length. The caller closes *record. */
uint8_t *ppaml_recorder_stamp_fields(struct ppaml_recorder *recorder, uint8_t **record);

/* Publishes what was written up to `end`, which will make so many events in the archive. */
PPAML_INLINE void ppaml_recorder_commit(struct ppaml_recorder *recorder, const uint8_t *end,
                                        unsigned events)
{
    struct ppaml_lane_cursor cursor = ppaml_lane_cursor(&recorder->lane);
    ppaml_lane_step(&recorder->lane, cursor,
                    (uint64_t)(end - cursor.at) + events * PPAML_STATE_EVENT);
}

/* Needs no room of its own, as a part of the step that follows. */
PPAML_INLINE void ppaml_recorder_write_skipped(struct ppaml_recorder *recorder)
{
    if (!recorder->skipped)
        return;
    uint8_t *record = ppaml_lane_cursor(&recorder->lane).at;
    uint8_t *end = ppaml_put_number(ppaml_fields_of(record), recorder->skipped);
    ppaml_recorder_commit(recorder, ppaml_close_record(record, PPAML_CODE_SKIPPED, end), 1);
    recorder->skipped = 0;
}

#endif
