/* Which rank waited, where, and for whom. */
#ifndef PPAML_ANALYSIS_WAITS_H
#define PPAML_ANALYSIS_WAITS_H

#include "analysis/matching.h"
#include "analysis/notes.h"

struct ppaml_wait_row {
    uint32_t path; /* of the MPI call */
    uint32_t process, waited_for;
    enum ppaml_wait_kind kind;
    uint64_t count;
    int64_t wait_ns;
};

/* Set the trace of `exchanges` and the window, and zero the rest. The pass must be in order, and
 * the trace must not be narrowed: a message's other end may lie outside the window. */
struct ppaml_waits {
    struct ppaml_exchanges exchanges; /* first, for the consumer */
    struct ppaml_window window;
    struct ppaml_matches matches;
    PPAML_ARRAY(struct ppaml_wait_row) rows; /* the longest first */
};

struct ppaml_consumer ppaml_waits_consumer(struct ppaml_waits *waits);
void ppaml_waits_free(struct ppaml_waits *waits);

/* What of the call's wait lies in the window. */
int64_t ppaml_waits_within(const struct ppaml_waits *waits, const struct ppaml_mpi_call *call);

/* The path around the MPI call, as for ppaml_paths_text; and the call's own name. */
const char *ppaml_wait_phase(struct ppaml_waits *waits, const struct ppaml_wait_row *row);
const char *ppaml_wait_call(const struct ppaml_waits *waits, const struct ppaml_wait_row *row);
const char *ppaml_wait_kind_name(enum ppaml_wait_kind kind);

/* Where a process does not say its rank, that is its place in the largest communicator. */
uint64_t ppaml_waits_rank(const struct ppaml_waits *waits, uint32_t process);

/* Who caused the most, and what could not be judged. Gives 0, or -ENOMEM with a message. */
int ppaml_notes_on_waits(struct ppaml_notes *notes, const struct ppaml_waits *waits);

#endif
