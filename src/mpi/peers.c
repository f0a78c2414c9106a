#include "mpi/peers.h"

#include "base/error.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

struct ppaml_peers ppaml_peers_split(MPI_Comm comm, int rank, int colour)
{
    struct ppaml_peers peers = {.comm = MPI_COMM_NULL, .index = -1, .rank = rank};
    ppaml_peers_note(&peers, PMPI_Comm_split(comm, colour, rank, &peers.comm));
    if (peers.comm != MPI_COMM_NULL) {
        PMPI_Comm_rank(peers.comm, &peers.index);
        PMPI_Comm_size(peers.comm, &peers.count);
    }
    return peers;
}

void ppaml_peers_free(struct ppaml_peers *peers)
{
    if (peers->comm != MPI_COMM_NULL)
        PMPI_Comm_free(&peers->comm);
}

/* Before MPI_Wait, which spins on a core that the ranks who are still at work could use. */
static void doze_until_complete(MPI_Request request)
{
    enum {
        EAGER_TESTS = 200,
        NAP_NS_MIN = 20000,
        NAP_NS_MAX = 1000000
    };
    int complete, eager = EAGER_TESTS;
    struct timespec nap = {.tv_nsec = NAP_NS_MIN};
    while (PMPI_Request_get_status(request, &complete, MPI_STATUS_IGNORE) == MPI_SUCCESS &&
           !complete) {
        if (eager) {
            eager--;
        } else {
            nanosleep(&nap, NULL);
            nap.tv_nsec = MIN(nap.tv_nsec + nap.tv_nsec / 8, NAP_NS_MAX);
        }
    }
}

static void broadcast(struct ppaml_peers *peers, void *bytes, int size, int from)
{
    MPI_Request request = MPI_REQUEST_NULL;
    ppaml_peers_note(peers, PMPI_Ibcast(bytes, size, MPI_BYTE, from, peers->comm, &request));
    doze_until_complete(request);
    ppaml_peers_note(peers, PMPI_Wait(&request, MPI_STATUS_IGNORE));
}

int ppaml_peers_least(struct ppaml_peers *peers, int mine)
{
    int least = mine;
    MPI_Request request = MPI_REQUEST_NULL;
    ppaml_peers_note(peers,
                     PMPI_Iallreduce(&mine, &least, 1, MPI_INT, MPI_MIN, peers->comm, &request));
    doze_until_complete(request);
    ppaml_peers_note(peers, PMPI_Wait(&request, MPI_STATUS_IGNORE));
    return least;
}

void ppaml_peers_share(struct ppaml_peers *peers, void *bytes, int size)
{
    broadcast(peers, bytes, size, PPAML_LEADER);
}

static int own_status(const struct ppaml_peers *peers, int status)
{
    return peers->broken ? ppaml_fail(ECOMM, "an MPI call failed; see what the launcher reports")
                         : status;
}

int ppaml_peers_agree(struct ppaml_peers *peers, int status)
{
    int lowest = ppaml_peers_least(peers, own_status(peers, status) ? peers->index : INT_MAX);
    if (lowest == INT_MAX)
        return own_status(peers, status);

    struct {
        int status, rank;
        char message[PPAML_MESSAGE_MAX];
    } failure = {own_status(peers, status), peers->rank, ""};
    snprintf(failure.message, sizeof failure.message, "%s", ppaml_last_error());
    broadcast(peers, &failure, sizeof failure, lowest);
    return ppaml_fail(-failure.status, "rank %d: %s", failure.rank, failure.message);
}

/* Where each rank's piece lies in the leader's bytes. Empty on the other ranks. */
struct pieces {
    int *sizes, *starts;
    size_t total;
};

static int refuse_size(void)
{
    return ppaml_fail(E2BIG, "the ranks' definitions are over 2 GiB, which MPI cannot send");
}

/* `sizes` is to be freed. */
static int measure_pieces(struct ppaml_peers *peers, size_t size, struct pieces *pieces)
{
    int count = ppaml_peers_lead(peers) ? peers->count : 0;
    *pieces = (struct pieces){.sizes = calloc(2 * (size_t)count + 1, sizeof(int))};
    int status = !pieces->sizes ? ppaml_fail_memory() : size > INT_MAX ? refuse_size() : 0;
    if ((status = ppaml_peers_agree(peers, status)) || !pieces->sizes)
        return status;
    ppaml_peers_note(peers, PMPI_Gather(&(int){(int)size}, 1, MPI_INT, pieces->sizes, 1, MPI_INT,
                                        PPAML_LEADER, peers->comm));
    pieces->starts = pieces->sizes + count;
    for (int i = 0; i < count; i++) {
        pieces->starts[i] = (int)pieces->total;
        pieces->total += (size_t)pieces->sizes[i];
    }
    return ppaml_peers_agree(peers, pieces->total > INT_MAX ? refuse_size() : 0);
}

int ppaml_peers_gather(struct ppaml_peers *peers, struct iovec mine, struct iovec *all)
{
    struct pieces pieces;
    *all = (struct iovec){0};
    int status = measure_pieces(peers, mine.iov_len, &pieces);
    if (!status) {
        *all = (struct iovec){malloc(pieces.total + 1), pieces.total};
        status = ppaml_peers_agree(peers, all->iov_base ? 0 : ppaml_fail_memory());
    }
    if (!status) {
        ppaml_peers_note(peers, PMPI_Gatherv(mine.iov_base, (int)mine.iov_len, MPI_BYTE,
                                             all->iov_base, pieces.sizes, pieces.starts, MPI_BYTE,
                                             PPAML_LEADER, peers->comm));
        status = ppaml_peers_agree(peers, 0);
    }
    free(pieces.sizes);
    return status;
}

int ppaml_peers_scatter(struct ppaml_peers *peers, const void *all, struct iovec mine)
{
    struct pieces pieces;
    int status = measure_pieces(peers, mine.iov_len, &pieces);
    if (!status) {
        ppaml_peers_note(peers,
                         PMPI_Scatterv(all, pieces.sizes, pieces.starts, MPI_BYTE, mine.iov_base,
                                       (int)mine.iov_len, MPI_BYTE, PPAML_LEADER, peers->comm));
        status = ppaml_peers_agree(peers, 0);
    }
    free(pieces.sizes);
    return status;
}
