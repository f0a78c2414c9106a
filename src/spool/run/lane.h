/* A lane takes the records of one thread at a time: a mapped buffer, and a file of full ones. The
 * next thread reuses it, so the number of files follows the threads alive at once.
 * Async-signal-safe. Functions give 0 or why recording cannot go on: an errno, or
 * PPAML_DROPPED_AT_MAX_SIZE. */
#ifndef PPAML_SPOOL_LANE_H
#define PPAML_SPOOL_LANE_H

#include "spool/run/budget.h"
#include "spool/run/process_file.h"

struct ppaml_lane_writer {
    uint64_t state; /* our copy of header->state */
    struct ppaml_buffer_header *header;
    /* While no more than this is used, there is room for another step. */
    uint32_t limit;

    uint32_t stride;         /* how far the limit moves next time */
    uint32_t touched;        /* bytes of the mapping that no longer fault */
    uint32_t events_settled; /* of the state's, those that the allowance has paid for */
    uint64_t blocks_bytes;
    struct ppaml_allowance allowance;
    struct ppaml_mapping mapping;
    size_t stem_length;
    char path[PATH_MAX]; /* here, since a signal handler's stack may be small */
};

int ppaml_lane_open(struct ppaml_lane_writer *lane, struct ppaml_process_file *file);

/* Moves the limit at least `extra` bytes past what is used, writing a block if need be.
 * `event_bytes` bounds the size of a transition in the archive. */
int ppaml_lane_make_room(struct ppaml_lane_writer *lane, struct ppaml_budget *budget,
                         uint32_t event_bytes, uint32_t extra);

/* Makes room for a new thread's first records, and for its files in the archive. */
int ppaml_lane_admit_thread(struct ppaml_lane_writer *lane, struct ppaml_budget *budget,
                            uint32_t event_bytes);

/* Gives back what was promised and not used, for the run's later processes. */
void ppaml_lane_retire(struct ppaml_lane_writer *lane, struct ppaml_budget *budget,
                       uint32_t event_bytes);

int ppaml_lane_save(struct ppaml_lane_writer *lane, bool for_other_hosts);
void ppaml_lane_close(struct ppaml_lane_writer *lane);

_Static_assert(PPAML_BUFFER_BYTES <= UINT16_MAX + 1, "a cast takes the bytes used from the state");

PPAML_INLINE uint8_t *ppaml_lane_cursor(const struct ppaml_lane_writer *lane)
{
    return lane->header->records + (uint16_t)lane->state;
}

/* Publishes `bytes` written at the cursor, which will become `events` in the archive. */
PPAML_INLINE void ppaml_lane_publish(struct ppaml_lane_writer *lane, size_t bytes, unsigned events)
{
    lane->state += bytes + events * PPAML_STATE_EVENT;
    atomic_store_explicit(&lane->header->state, lane->state, memory_order_release);
}

/* Writes and publishes the low `bytes` of `record`, which is one event, and tells whether that used
 * the room up. The lane is read first, as the compiler must assume that a record overwrites it. */
PPAML_INLINE bool ppaml_lane_put_short(struct ppaml_lane_writer *lane, uint32_t record,
                                       size_t bytes)
{
    uint64_t state = lane->state;
    size_t used = (uint16_t)state;
    struct ppaml_buffer_header *header = lane->header;
    record = htole32(record);
    memcpy(header->records + used, &record, sizeof record);
    lane->state = state + bytes + PPAML_STATE_EVENT;
    atomic_store_explicit(&header->state, lane->state, memory_order_release);
    return (uint32_t)used >= lane->limit;
}

PPAML_INLINE bool ppaml_lane_lacks_room(const struct ppaml_lane_writer *lane, uint32_t extra)
{
    return ppaml_state_used(lane->state) + extra > lane->limit;
}

#endif
