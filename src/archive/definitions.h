/* The archive's global definitions and anchor, which doc/trace-format.md specifies. */
#ifndef PPAML_ARCHIVE_DEFINITIONS_H
#define PPAML_ARCHIVE_DEFINITIONS_H

#include "archive/findings.h"
#include "archive/layout.h"

/* How the run went, as far as its spool tells. */
struct ppaml_outcome {
    size_t processes, died, running;
    uint64_t unfinished, dropped;
    char missing_ranks[256], damage[256]; /* "" for none */
};

/* Gives 0, or a negative errno with a message. */
int ppaml_definitions_write(struct ppaml_writer *writer, const struct ppaml_layout *layout,
                            const struct ppaml_finding_list *findings,
                            struct ppaml_outcome *outcome);

/* Why recording stopped, with the cure, for a process header's drop_cause. Async-signal-safe. */
const char *ppaml_drop_advice(int cause);

#endif
