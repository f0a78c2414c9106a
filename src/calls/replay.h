/* Replays one lane's records into a sink: converts the clock, fills in the counters, and nests the
 * calls. */
#ifndef PPAML_CALLS_REPLAY_H
#define PPAML_CALLS_REPLAY_H

#include "base/workers.h"
#include "calls/job.h"
#include "calls/sink.h"

/* What one worker keeps from lane to lane. */
struct ppaml_replay;

/* NULL without memory. */
struct ppaml_replay *ppaml_replay_new(void);
void ppaml_replay_free(struct ppaml_replay *replay);

/* Of a bounded lane it gives what is kept of the timeline, once the lane is summed.
 * Advances the work by the lane's bytes. Gives 0, or a negative errno with a message. Damage is a
 * finding, not a failure. */
int ppaml_replay_lane(struct ppaml_replay *replay, struct ppaml_lane_job *job,
                      struct ppaml_sink *sink, struct ppaml_work *work);

#endif
