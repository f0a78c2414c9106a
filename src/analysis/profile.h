/* Sums calls up in rows: the consumer behind `report`. */
#ifndef PPAML_ANALYSIS_PROFILE_H
#define PPAML_ANALYSIS_PROFILE_H

#include "analysis/row.h"

/* Initialise as {.trace = trace, .by = grouping}. */
struct ppaml_profile {
    const struct ppaml_trace *trace;
    enum ppaml_grouping by;
    struct ppaml_rows rows; /* after the pass: in the default order */
    struct ppaml_keymap index;
};

struct ppaml_consumer ppaml_profile_consumer(struct ppaml_profile *profile);

void ppaml_profile_free(struct ppaml_profile *profile);

#endif
