/* One row of a profile: the sums over a group of calls. */
#ifndef PPAML_ANALYSIS_ROW_H
#define PPAML_ANALYSIS_ROW_H

#include "analysis/distribution.h"
#include "analysis/pass.h"

/* A row is one phase, further divided by this. */
enum ppaml_grouping {
    PPAML_BY_PHASE,
    PPAML_BY_PATH, /* recursion is folded: a phase already on the path goes back to its row */
    PPAML_BY_DEPTH,
    PPAML_BY_SIZE,
    PPAML_BY_THREAD,
    PPAML_BY_PROCESS
};

/* Inclusive figures count each call that has no ancestor in the same row. */
struct ppaml_row {
    uint32_t phase;
    bool unsized; /* by size: the row of the calls that have none */
    bool recursive;
    uint64_t key; /* the depth or size, the thread's or process's index, or the parent's address */
    uint32_t level; /* the deepest level on the stack at which an outermost call started */
    union {
        uint32_t open;        /* during the pass: calls not yet left */
        uint32_t path_length; /* after it, by path: from 1 */
    };
    uint64_t unfinished;
    uint64_t transitions;                /* inside the inclusive costs */
    double overhead_ns;                  /* their estimated time */
    struct ppaml_distribution durations; /* its count is the number of calls */
    struct ppaml_cost costs[];           /* by metric */
};

struct ppaml_rows {
    struct ppaml_row **items;
    size_t count, capacity;
};

static inline uint64_t ppaml_row_calls(const struct ppaml_row *row)
{
    return row->durations.count;
}

/* By path only; NULL at the top. */
static inline const struct ppaml_row *ppaml_row_parent(const struct ppaml_row *row)
{
    return (const struct ppaml_row *)(uintptr_t)row->key;
}

/* The tracer's estimated share, from 0 to 1, of the inclusive time as it was measured. */
double ppaml_row_overhead_share(const struct ppaml_row *row, bool compensated);

#endif
