/* A section is a thread's totals as bytes, in a ledger or a summary. doc/summary-format.md
 * specifies it. Async-signal-safe. */
#ifndef PPAML_CALLS_SECTION_H
#define PPAML_CALLS_SECTION_H

#include "calls/totals/totals.h"

/* `regions` gives the number to write for each phase, or is NULL for the phase's own. */
void ppaml_section_write(struct ppaml_packing *out, struct ppaml_totals *totals,
                         const uint32_t *regions);

/* Replaces the totals. False if there is no memory, the bytes make no sense, or they have a phase
 * that is not below `phases`. */
bool ppaml_section_read(struct ppaml_packing *in, struct ppaml_totals *totals, uint64_t phases);

#endif
