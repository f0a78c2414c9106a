/* Gives every lane of a process its totals, for the run's summary. */
#ifndef PPAML_CALLS_SUMMING_H
#define PPAML_CALLS_SUMMING_H

#include "base/intern.h"
#include "calls/job.h"

/* For one who reads a running program again and again, and needs no timeline. Zero-initialise. */
struct ppaml_followers {
    struct ppaml_intern lanes;
    PPAML_ARRAY(struct ppaml_follower) items;
};

void ppaml_followers_free(struct ppaml_followers *followers);

/* `jobs` are the process's lanes. Each gets findings for its threads, its sections, and what is
 * kept of its timeline. `followers` may be NULL. Gives 0, or a negative errno with a message. */
int ppaml_sum_up_process(struct ppaml_lane_job *jobs, size_t count,
                         struct ppaml_followers *followers);

/* Releases what that gave the job, but for the findings. */
void ppaml_job_forget_timeline(struct ppaml_lane_job *job);

#endif
