/* Ranks that act together without one's error leaving the others waiting. Every function is
 * collective. Those that give an int give all ranks the same: 0, or a negative errno with a
 * message.
 *
 * They call PMPI, so that no tool takes their messages for the program's.
 *
 * A failure of MPI itself goes to the error handler that the program gave its communicator. If that
 * returns, the next agreement fails. */
#ifndef PPAML_MPI_PEERS_H
#define PPAML_MPI_PEERS_H

#include <mpi.h>
#include <stdbool.h>
#include <sys/uio.h>

enum {
    PPAML_LEADER = 0
};

struct ppaml_peers {
    MPI_Comm comm; /* ours alone, so that no message meets the program's */
    int index, count;
    int rank; /* in the program's communicator, for messages */
    bool broken;
};

static inline bool ppaml_peers_lead(const struct ppaml_peers *peers)
{
    return peers->index == PPAML_LEADER;
}

/* Notes the result of an MPI call. Not collective. */
static inline void ppaml_peers_note(struct ppaml_peers *peers, int result)
{
    peers->broken |= result != MPI_SUCCESS;
}

/* The ranks of `comm` that give the same `colour`, in their order. MPI_UNDEFINED joins none, and
 * gets a count of 0. */
struct ppaml_peers ppaml_peers_split(MPI_Comm comm, int rank, int colour);
void ppaml_peers_free(struct ppaml_peers *peers);

/* The status and message of the lowest rank whose `status` is not 0. */
int ppaml_peers_agree(struct ppaml_peers *peers, int status);

/* Gives the least of the ranks' numbers, not a status. */
int ppaml_peers_least(struct ppaml_peers *peers, int mine);

/* Copies the leader's bytes to all. */
void ppaml_peers_share(struct ppaml_peers *peers, void *bytes, int size);

/* The leader gets all ranks' bytes, joined in order, and the others none. `all` is to be freed. */
int ppaml_peers_gather(struct ppaml_peers *peers, struct iovec mine, struct iovec *all);

/* The reverse: the leader's `all` is cut into pieces of the sizes that the ranks ask for. */
int ppaml_peers_scatter(struct ppaml_peers *peers, const void *all, struct iovec mine);

#endif
