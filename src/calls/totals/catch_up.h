/* Brings a reader's fold up to the end of a lane: from the newest ledger, and the blocks after it.
 */
#ifndef PPAML_CALLS_CATCH_UP_H
#define PPAML_CALLS_CATCH_UP_H

#include "calls/totals/fold.h"
#include "spool/run/spooled_process.h"

enum {
    /* A running process may have more phases by now than its journal had when it was read. */
    PPAML_UNSEEN_PHASES_MAX = 1 << 14
};

/* Zero-initialise. It can be caught up again and again, at the cost of what is new. */
struct ppaml_follower {
    struct ppaml_fold *fold;
    uint32_t block;     /* the next to take */
    size_t bytes_taken; /* of that block */
    uint64_t offset;    /* of that block, in a lane that keeps all */
    bool is_stuck;      /* at a corrupt record */
    bool came_to_end;
    char damage[160]; /* or "" */
};

/* `shelf` may be NULL. If it is not, `shelf_fd` is its file or -1, and the follower must be new.
 * Gives 0, or a negative errno with a message. */
int ppaml_follower_catch_up(struct ppaml_follower *follower,
                            const struct ppaml_spooled_process *process,
                            const struct ppaml_lane_extent *extent, struct ppaml_shelf *shelf,
                            int shelf_fd);

/* A new fold in the same state, with no timeline. NULL without memory. */
struct ppaml_fold *ppaml_follower_copy_fold(const struct ppaml_follower *follower);

#endif
