/* Replays one lane's records into a sink: converts the clock, fills in the counters, and nests the
 * calls. */
#ifndef PPAML_CALLS_REPLAY_H
#define PPAML_CALLS_REPLAY_H

#include "base/workers.h"
#include "calls/findings.h"
#include "calls/sink.h"

struct ppaml_lane_job {
    const struct ppaml_spooled_process *process;
    const struct ppaml_assignment *assignment;
    const struct ppaml_lane_extent *extent;
    _Atomic bool *begun; /* by location of the process, and shared by its lanes; may be NULL */
    /* Results: */
    struct ppaml_finding_list findings;
    uint64_t threads;
    bool is_damaged;
};

/* What one worker keeps from lane to lane. */
struct ppaml_replay;

/* NULL without memory. */
struct ppaml_replay *ppaml_replay_new(void);
void ppaml_replay_free(struct ppaml_replay *replay);

/* Advances the work by the lane's bytes. Gives 0, or a negative errno with a message. Damage is a
 * finding, not a failure. */
int ppaml_replay_lane(struct ppaml_replay *replay, struct ppaml_lane_job *job,
                      struct ppaml_sink *sink, struct ppaml_work *work);

#endif
