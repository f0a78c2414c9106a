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
    uint32_t number;
    uint32_t last_block_bytes; /* they stay in the buffer until the next record is written */
    unsigned ledgers;
    bool lost_blocks; /* to a clean-up, since the latest ledger */
    size_t stem_length;
    char *path; /* PATH_MAX bytes of the owner's, since a signal handler's stack may be small */
};

/* A folded lane needs no budget, since its blocks are not kept. */
int ppaml_lane_open(struct ppaml_lane_writer *lane, struct ppaml_process_file *file, bool is_folded,
                    bool throttles);

/* Of a lane that throttles. */
static inline struct ppaml_throttle_slot *
ppaml_lane_throttle_slots(const struct ppaml_lane_writer *lane)
{
    return (void *)((char *)lane->header + PPAML_BUFFER_BYTES);
}

static inline bool ppaml_lane_is_folded(const struct ppaml_lane_writer *lane)
{
    return lane->header->folding.is_folded;
}

/* Keeps what it has recorded so far, and is folded from here on. */
int ppaml_lane_end_timeline(struct ppaml_lane_writer *lane);

/* Reads the block at *offset into PPAML_BUFFER_BYTES of `records`, and moves past it. */
int ppaml_lane_read_back(struct ppaml_lane_writer *lane, uint32_t number, uint64_t *offset,
                         uint8_t *records, uint32_t *size);

/* Stores the fold of all the blocks so far. The next are then written over them. */
int ppaml_lane_write_ledger(struct ppaml_lane_writer *lane, const uint8_t *fold, size_t size);

/* Whether a clean-up has removed blocks that no ledger holds, or the ledger that it `has`. */
bool ppaml_lane_lacks_files(struct ppaml_lane_writer *lane, bool has_ledger);

/* Moves the limit at least `extra` bytes past what is used, writing a block if need be.
 * `event_bytes` bounds the size of a transition in the archive. */
int ppaml_lane_make_room(struct ppaml_lane_writer *lane, struct ppaml_budget *budget,
                         uint32_t event_bytes, uint32_t extra);

/* Makes room for a new thread's first records, and for its place in the archive. */
int ppaml_lane_admit_thread(struct ppaml_lane_writer *lane, struct ppaml_budget *budget,
                            uint32_t event_bytes, bool shares_location);

/* Gives back what was promised and not used, for the run's later processes. */
void ppaml_lane_retire(struct ppaml_lane_writer *lane, struct ppaml_budget *budget,
                       uint32_t event_bytes);

/* For the lane's own thread: goes on in new files, if a clean-up has removed them. */
int ppaml_lane_restore(struct ppaml_lane_writer *lane);

/* For the closer, while the lane's thread may be recording: sees that the buffer is in its file. */
int ppaml_lane_save_last(struct ppaml_lane_writer *lane, bool may_restore, bool for_other_hosts);

void ppaml_lane_close(struct ppaml_lane_writer *lane);

_Static_assert(PPAML_BUFFER_BYTES <= UINT16_MAX + 1, "a cast takes the bytes used from the state");

/* Where the next record goes. It holds all that publishing needs, as the compiler must assume that
 * a record overwrites the lane. */
struct ppaml_lane_cursor {
    uint8_t *at;
    uint64_t state;
    struct ppaml_buffer_header *header;
};

PPAML_INLINE struct ppaml_lane_cursor ppaml_lane_cursor(const struct ppaml_lane_writer *lane)
{
    return (struct ppaml_lane_cursor){lane->header->records + (uint16_t)lane->state, lane->state,
                                      lane->header};
}

/* Publishes what was written at the cursor, and tells whether that used the room up. `step` is its
 * bytes, plus PPAML_STATE_EVENT for each event that it will make in the archive. */
PPAML_INLINE bool ppaml_lane_step(struct ppaml_lane_writer *lane, struct ppaml_lane_cursor cursor,
                                  uint64_t step)
{
    uint64_t state = lane->state = cursor.state + step;
    atomic_store_explicit(&cursor.header->state, state, memory_order_release);
    return (uint16_t)state > lane->limit;
}

PPAML_INLINE bool ppaml_lane_lacks_room(const struct ppaml_lane_writer *lane, uint32_t extra)
{
    return ppaml_state_used(lane->state) + extra > lane->limit;
}

#endif
