/* Gives what is kept of a lane's bounded timeline to a sink. */
#ifndef PPAML_CALLS_PLAYBACK_H
#define PPAML_CALLS_PLAYBACK_H

#include "calls/job.h"
#include "calls/sink.h"

/* Adds to the job's findings. Gives 0, or a negative errno with a message. */
int ppaml_timeline_play(struct ppaml_lane_job *job, struct ppaml_sink *sink);

#endif
