/* Replays one lane's records as OTF2 events, a location for each of its threads. */
#ifndef PPAML_ARCHIVE_REPLAY_H
#define PPAML_ARCHIVE_REPLAY_H

#include "archive/findings.h"
#include "archive/layout.h"

/* Called from any thread, with bytes of spool. */
typedef void ppaml_progress_callback(void *context, uint64_t done, uint64_t total);

/* What the lanes that are converted together share. */
struct ppaml_replay_context {
    struct ppaml_writer *writer;
    ppaml_progress_callback *progress; /* may be NULL */
    void *progress_context;
    uint64_t total_bytes;
    _Atomic uint64_t done_bytes;
    _Atomic bool failed;
};

struct ppaml_lane_job {
    const struct ppaml_spooled_process *process;
    const struct ppaml_assignment *assignment;
    const struct ppaml_lane_extent *extent;
    _Atomic bool *written; /* by thread index, shared by the process's lanes */
    struct ppaml_finding_list findings;
};

/* Gives 0, or a negative errno with a message. Damage is a finding, not a failure. */
int ppaml_replay_lane(struct ppaml_replay_context *context, struct ppaml_lane_job *job);

#endif
