/* Who converts what: the leader lays out the archive, and hands each rank its own part. */
#ifndef PPAML_MPI_HANDOUT_H
#define PPAML_MPI_HANDOUT_H

#include "calls/layout.h"
#include "mpi/peers.h"

/* A rank's part of the layout, as it is sent. */
struct ppaml_rank_part {
    struct ppaml_assignment assignment;
    uint32_t numbers[]; /* its regions, and then its communicators */
};

struct ppaml_handout {
    struct ppaml_spooled_process process;
    struct ppaml_run_names names;
    struct ppaml_rank_part *part;
    /* On the leader: */
    struct ppaml_catalog catalog;
    struct ppaml_layout layout;
    /* As the catalog's processes. The rest, such as forked children, are its own. */
    bool *handed_out;
};

/* Collective, once all have sealed. Gives every rank 0, or the same negative errno with a message;
 * either way the handout is to be freed. */
int ppaml_handout_make(struct ppaml_handout *handout, struct ppaml_peers *peers, const char *folder,
                       const char *member);
void ppaml_handout_free(struct ppaml_handout *handout);

/* Gives -EXDEV, with the message for a rank whose files the leader cannot see. */
int ppaml_handout_fail_apart(int rank);

#endif
