/* Replays all the lanes of some processes, on several cores where there is enough to do. */
#ifndef PPAML_CALLS_LANES_H
#define PPAML_CALLS_LANES_H

#include "calls/replay.h"
#include "calls/totals/summing.h"

/* The caller sets what comes before `jobs`, and zeroes the rest. */
struct ppaml_lanes {
    const struct ppaml_spooled_process *processes;
    const struct ppaml_assignment *assignments;
    size_t count;
    /* One for each worker; NULL without memory. */
    struct ppaml_sink *(*new_sink)(const void *context, bool has_spare_core);
    void (*free_sink)(struct ppaml_sink *sink);
    const void *sink_context;
    ppaml_progress_callback *progress; /* may be NULL */
    void *progress_context;
    bool replays_again;                /* so the jobs hold on to their bounded timelines */
    struct ppaml_followers *followers; /* or NULL; with them, only the totals are made */

    PPAML_ARRAY(struct ppaml_lane_job) jobs; /* see ppaml_lanes_free */
    struct ppaml_spans *spans;               /* by process; kept only for one who replays again */
};

/* Gives every location of the processes to a sink, even one whose records are lost or yet to come,
 * and adds to `findings`. Gives 0, or a negative errno with a message. */
int ppaml_lanes_replay(struct ppaml_lanes *lanes, struct ppaml_finding_list *findings);

void ppaml_lanes_free(struct ppaml_lanes *lanes);

#endif
