/* Keeps a lane bounded while it is recorded: folds each block that it writes, and now and then
 * replaces the blocks by a ledger. For a visitor. Async-signal-safe. */
#ifndef PPAML_RECORD_FOLDING_H
#define PPAML_RECORD_FOLDING_H

#include "record/tracer.h"
#include "spool/run/lane.h"

/* Zero-initialise. */
struct ppaml_folding {
    struct ppaml_fold *fold; /* made at the first block */
    uint32_t next_block;
    uint64_t log_limit; /* the bytes of blocks after which a ledger is due */
    size_t journal_read;
    bool has_ledger, told_of_refusal;
    int failure;
};

/* Sets the process's shelf up, or that of a child just forked. */
void ppaml_folding_prepare_shelf(struct ppaml_recording *recording);

/* Folds the blocks that the lane has written since the last call. Gives 0 or an errno. */
int ppaml_folding_catch_up(struct ppaml_folding *folding, struct ppaml_lane_writer *lane,
                           struct ppaml_tracer *tracer);

/* Writes a ledger, if a clean-up has removed the last one or the blocks after it. */
void ppaml_folding_restore(struct ppaml_folding *folding, struct ppaml_lane_writer *lane);

void ppaml_folding_free(struct ppaml_folding *folding);

#endif
