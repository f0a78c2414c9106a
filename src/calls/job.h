/* One lane, as the finish and the readers of a spool work through it. */
#ifndef PPAML_CALLS_JOB_H
#define PPAML_CALLS_JOB_H

#include "base/packing.h"
#include "calls/spans.h"

/* Where a section of the lane's totals has its events. */
struct ppaml_section_place {
    uint32_t index;    /* of its first thread */
    uint32_t location; /* within the process */
};

/* What is left of a lane's bounded timeline. */
struct ppaml_kept_timeline {
    PPAML_ARRAY(struct ppaml_chunk) chunks; /* by serial */
    struct ppaml_packing long_calls;
    uint64_t events; /* that it ever had */
};

struct ppaml_lane_job {
    const struct ppaml_spooled_process *process;
    const struct ppaml_assignment *assignment;
    const struct ppaml_lane_extent *extent;
    _Atomic bool *begun; /* by location of the process, and shared by its lanes; may be NULL */

    /* Only in a run that has a summary: */
    PPAML_ARRAY(struct ppaml_section_place) sections;
    struct ppaml_kept_timeline kept;
    uint64_t transitions, shown_transitions; /* in the totals, and of those in the blocks kept */

    bool has_span_totals; /* its findings have those of the whole process */

    /* Results: */
    struct ppaml_spans spans;
    struct ppaml_finding_list findings;
    uint64_t threads;
    bool is_damaged;
};

#endif
