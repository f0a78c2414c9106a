/* Folds one lane's records into totals, and into a bounded timeline if there is one. A recording
 * thread and every reader of its spool use this same code. Async-signal-safe.
 *
 * Its times are nanoseconds since the process began, at the rate that the journal states. */
#ifndef PPAML_CALLS_FOLD_H
#define PPAML_CALLS_FOLD_H

#include "calls/totals/fold_state.h"

/* NULL without memory. `shelf` may be NULL. */
struct ppaml_fold *ppaml_fold_new(const struct ppaml_fold_terms *terms, struct ppaml_shelf *shelf,
                                  uint32_t lane);
void ppaml_fold_free(struct ppaml_fold *fold);

/* What a binding adds to each call of the phase from now on. */
void ppaml_fold_set_binding_cost(struct ppaml_fold *fold, uint32_t phase, double call_ns);

/* Gives 0, -EBADMSG for a corrupt record, or -ENOMEM; it sets no message. After either, the fold
 * can take no more. The records are as for ppaml_decoder_feed. */
int ppaml_fold_take(struct ppaml_fold *fold, const uint8_t *records, size_t size);

/* Ends the lane. Its open calls get these traits, and last until `ticks` if that is later. All its
 * totals are then in `sections`. False without memory. */
bool ppaml_fold_end(struct ppaml_fold *fold, uint64_t ticks, unsigned traits);

/* Appends all that the fold holds, between two calls of ppaml_fold_take. Or reads that into a new
 * fold, whose shelf is in the file `fd`. */
void ppaml_fold_pack(struct ppaml_packing *ledger, struct ppaml_fold *fold, int fd);

#endif
