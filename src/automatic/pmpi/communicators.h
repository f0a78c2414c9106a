/* The communicators whose messages are recorded, and the ordinals of those. */
#ifndef PPAML_AUTOMATIC_PMPI_COMMUNICATORS_H
#define PPAML_AUTOMATIC_PMPI_COMMUNICATORS_H

#include "automatic/guest.h"

#include <mpi.h>

/* It is never freed, since a request may outlive MPI's own. */
struct ppaml_mpi_communicator {
    const ppaml_phase_t *name;
    uint64_t key;
    uint32_t number; /* in this process, from 1 */
    int rank, size;
    uint64_t collectives;
};

/* These two are collective, whether or not a rank is tracing. */
void ppaml_mpi_know_world(void);
void ppaml_mpi_know(MPI_Comm comm, const struct ppaml_mpi_communicator *parent);

/* Before MPI_Finalize. False if the world was not known. */
bool ppaml_mpi_forget_world(void);

/* NULL for an intercommunicator, and for one that was made by a call that is not traced. */
struct ppaml_mpi_communicator *ppaml_mpi_communicator(MPI_Comm comm);

/* Counts a message, and gives its ordinal; 0 once there are too many envelopes to count. */
uint64_t ppaml_mpi_next_ordinal(const struct ppaml_mpi_communicator *communicator, bool is_sent,
                                int peer, int tag);

/* Around the tables, which need it only if several threads may call MPI at once. */
void ppaml_mpi_lock(void);
void ppaml_mpi_unlock(void);

#endif
