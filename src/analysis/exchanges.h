/* Gathers what each rank did with messages and collective operations, and in which calls. */
#ifndef PPAML_ANALYSIS_EXCHANGES_H
#define PPAML_ANALYSIS_EXCHANGES_H

#include "analysis/paths.h"

enum ppaml_wait_kind {
    PPAML_LATE_SENDER,
    PPAML_LATE_RECEIVER,
    PPAML_LATE_AT_COLLECTIVE,
};

/* A call that had a part in some. */
struct ppaml_mpi_call {
    int64_t start_ns, end_ns;
    uint32_t thread, level, path;
    /* Its longest wait, which lasted from its start: */
    uint32_t waited_for; /* a process */
    enum ppaml_wait_kind kind;
    int64_t wait_ns;
    bool lacks_partner; /* on the timeline, so its wait may have been longer */
};

/* One event. Calls are places in `calls`, or PPAML_NONE. */
struct ppaml_exchange {
    struct ppaml_message message; /* its peer is a process */
    uint32_t process;
    uint32_t posted_in, completed_in; /* at first both are the event's own call */
    uint32_t probed_in;               /* of a receive: the blocking probe just before it */
    uint64_t serial;                  /* in the order of reading */
    int64_t posted_ns;
};

/* Set the trace and the window, and zero the rest. */
struct ppaml_exchanges {
    const struct ppaml_trace *trace;
    const struct ppaml_window *window;
    struct ppaml_paths paths;
    double *unjudged_ns; /* by phase: in the window, of the MPI calls whose waits are not known */
    PPAML_ARRAY(struct ppaml_mpi_call) calls;
    PPAML_ARRAY(struct ppaml_exchange) events;
    uint64_t strangers; /* events whose communicator or peer the trace lacks */

    /* During the pass: */
    const struct ppaml_current_thread *current;
    size_t slot;
    uint32_t open_call, latest_probe;
    bool *is_probe, *may_wait; /* by phase */
};

/* The pass must be in order. */
struct ppaml_consumer ppaml_exchanges_consumer(struct ppaml_exchanges *exchanges);
void ppaml_exchanges_free(struct ppaml_exchanges *exchanges);

#endif
