/* Finds the phases that are too short and too frequent to time on a thread, in the blocks that it
 * has filled. From then on their calls are only counted, in the lane's mapped file.
 * Async-signal-safe. */
#ifndef PPAML_RECORD_THROTTLE_H
#define PPAML_RECORD_THROTTLE_H

#include "calls/totals/fold_state.h"
#include "spool/run/lane.h"

struct ppaml_watched_phase {
    struct ppaml_throttle_slot *slot; /* NULL while it is timed */
    uint64_t open;                    /* of the calls that were only counted */
    uint64_t ticks;                   /* of its latest `calls` */
    uint32_t calls;
    bool has_callees;
};

/* Zero-initialise. It serves a lane's threads one after another. */
struct ppaml_throttle {
    PPAML_ARRAY(struct ppaml_watched_phase) phases; /* by number, up to its capacity */
    bool has_throttled;                             /* on this thread */
    uint32_t thread;                                /* for new slots */
    uint32_t slots_used;
    uint32_t next_block; /* that it will look at */
};

void ppaml_throttle_begin_thread(struct ppaml_throttle *throttle, uint32_t index);
void ppaml_throttle_end_thread(struct ppaml_throttle *throttle);

/* For a lane that may just have written a block. */
void ppaml_throttle_review(struct ppaml_throttle *throttle, const struct ppaml_lane_writer *lane,
                           const struct ppaml_fold_terms *terms);

/* NULL unless the phase is throttled. */
PPAML_INLINE struct ppaml_watched_phase *ppaml_throttled(const struct ppaml_throttle *throttle,
                                                         uint32_t phase)
{
    return phase < throttle->phases.capacity && throttle->phases.items[phase].slot
               ? &throttle->phases.items[phase]
               : NULL;
}

#endif
