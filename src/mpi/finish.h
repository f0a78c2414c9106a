/* ppaml_finish_run, with the conversion spread over the ranks. */
#ifndef PPAML_MPI_FINISH_H
#define PPAML_MPI_FINISH_H

#include "archive/definitions.h"
#include "mpi/peers.h"

/* Collective, once all have sealed; the leader has locked `folder`, and gets the `outcome`. Gives
 * every rank 0, or the same negative errno with a message, and then the spool is still there. */
int ppaml_finish_together(struct ppaml_peers *peers, const char *folder, const char *member,
                          struct ppaml_outcome *outcome);

#endif
