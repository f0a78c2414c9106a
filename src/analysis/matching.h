/* Pairs sends with receives and the parts of collective operations, and so finds each call's wait.
 * doc/automatic.md gives the rules. */
#ifndef PPAML_ANALYSIS_MATCHING_H
#define PPAML_ANALYSIS_MATCHING_H

#include "analysis/exchanges.h"

/* A message that has both its ends. */
struct ppaml_delivery {
    uint32_t sent_in, received_in; /* calls */
    uint32_t tag;
    uint64_t bytes;
};

/* Zero-initialise; free(matches.deliveries.items) releases it. */
struct ppaml_matches {
    PPAML_ARRAY(struct ppaml_delivery) deliveries;
    uint64_t unmatched;  /* events whose other ends the timeline lacks */
    uint64_t impossible; /* messages that were received well before they were sent */
};

/* Uses the events up. Gives 0, or -ENOMEM with a message. */
int ppaml_exchanges_match(struct ppaml_exchanges *exchanges, struct ppaml_matches *matches);

#endif
