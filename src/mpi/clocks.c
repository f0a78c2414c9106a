#include "mpi/clocks.h"

#include "base/intern.h"

#include <limits.h>
#include <ppaml/stats.h>

enum {
    ROUNDS = 32,
    TAG = 0
};

static struct ppaml_peers find_same_clock(struct ppaml_peers *peers)
{
    /* A hash tells apart the few clocks of one host. */
    char domain[PPAML_CLOCK_DOMAIN_MAX];
    ppaml_clock_domain(domain);
    uint32_t clock_domain = ppaml_intern_hash(domain, strlen(domain));
    MPI_Comm host = MPI_COMM_NULL;
    ppaml_peers_note(peers, PMPI_Comm_split_type(peers->comm, MPI_COMM_TYPE_SHARED, peers->index,
                                                 MPI_INFO_NULL, &host));
    if (host == MPI_COMM_NULL)
        return (struct ppaml_peers){.comm = MPI_COMM_NULL, .broken = true};
    struct ppaml_peers same = ppaml_peers_split(host, peers->rank, (int)(clock_domain & INT_MAX));
    PMPI_Comm_free(&host);
    return same;
}

static struct ppaml_clock_offset answer(struct ppaml_peers *speakers)
{
    uint64_t ticks = ppaml_ticks();
    for (int asker = PPAML_LEADER + 1; asker < speakers->count; asker++) {
        for (int round = 0; round < ROUNDS; round++) {
            ppaml_peers_note(speakers, PMPI_Recv(NULL, 0, MPI_BYTE, asker, TAG, speakers->comm,
                                                 MPI_STATUS_IGNORE));
            ticks = ppaml_ticks();
            ppaml_peers_note(speakers,
                             PMPI_Send(&ticks, 1, MPI_UINT64_T, asker, TAG, speakers->comm));
        }
    }
    return (struct ppaml_clock_offset){.ticks = ticks, .reference_ticks = ticks};
}

/* The leader read its clock at some moment of the round trip, so the middle is off by at most half
 * of it, however lopsided the network. */
static struct ppaml_clock_offset ask(struct ppaml_peers *speakers)
{
    struct ppaml_clock_offset best = {.error_ns = UINT64_MAX};
    double ns_per_tick = 1e9 / (double)ppaml_ticks_per_second();
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t reference = 0, sent = ppaml_ticks();
        ppaml_peers_note(speakers, PMPI_Sendrecv(NULL, 0, MPI_BYTE, PPAML_LEADER, TAG, &reference,
                                                 1, MPI_UINT64_T, PPAML_LEADER, TAG, speakers->comm,
                                                 MPI_STATUS_IGNORE));
        uint64_t half = (ppaml_ticks() - sent) / 2;
        uint64_t error_ns = (uint64_t)((double)(half + 1) * ns_per_tick) + 1;
        if (error_ns < best.error_ns)
            best = (struct ppaml_clock_offset){sent + half, reference, error_ns};
    }
    return best;
}

bool ppaml_clocks_measure(struct ppaml_peers *peers, struct ppaml_clock_offset *offset)
{
    struct ppaml_peers same = find_same_clock(peers);
    bool several = !same.broken && same.count < peers->count;
    if (several) {
        struct ppaml_peers speakers = ppaml_peers_split(
            peers->comm, peers->rank, ppaml_peers_lead(&same) ? 0 : MPI_UNDEFINED);
        if (speakers.count)
            *offset = ppaml_peers_lead(&speakers) ? answer(&speakers) : ask(&speakers);
        ppaml_peers_share(&same, offset, sizeof *offset);
        peers->broken |= speakers.broken;
        ppaml_peers_free(&speakers);
    }
    peers->broken |= same.broken;
    ppaml_peers_free(&same);
    /* No rank goes on to compete for a core or the network while a clock is being measured. */
    return ppaml_peers_agree(peers, 0) == 0 && several;
}
