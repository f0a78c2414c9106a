/* The archive's global definitions and anchor, which doc/trace-format.md specifies. */
#ifndef PPAML_ARCHIVE_DEFINITIONS_H
#define PPAML_ARCHIVE_DEFINITIONS_H

#include "archive/writer.h"
#include "calls/description.h"

/* Gives 0, or a negative errno with a message. */
int ppaml_definitions_write(struct ppaml_writer *writer, const struct ppaml_layout *layout,
                            const struct ppaml_finding_list *findings,
                            struct ppaml_outcome *outcome);

#endif
