/* Converts the records of some processes, on several cores where there is enough to do. */
#ifndef PPAML_ARCHIVE_CONVERT_H
#define PPAML_ARCHIVE_CONVERT_H

#include "archive/replay.h"

/* Writes every location of `count` processes, and adds to `findings`. The caller sets the context's
 * writer and progress. Gives 0, or a negative errno with a message. */
int ppaml_convert_processes(struct ppaml_replay_context *context,
                            const struct ppaml_spooled_process *processes,
                            const struct ppaml_assignment *assignments, size_t count,
                            struct ppaml_finding_list *findings);

#endif
