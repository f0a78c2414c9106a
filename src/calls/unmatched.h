/* The patterns of `include` and `exclude` that did nothing, and so are likely to be mistyped. */
#ifndef PPAML_CALLS_UNMATCHED_H
#define PPAML_CALLS_UNMATCHED_H

#include "spool/run/spooled_process.h"

/* The process's patterns that match no phase of the whole run, as "exclude = Beta; include = x".
 * The text is kept in `texts`. NULL without memory. */
const char *ppaml_unmatched_patterns(struct ppaml_intern *texts,
                                     const struct ppaml_spooled_process *process,
                                     const struct ppaml_run_names *names);

#endif
