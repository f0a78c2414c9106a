#include "automatic/pmpi/communicators.h"

#include "base/intern.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FIRST_ENVELOPE_SLOTS = 256,
    ENVELOPE_SLOTS_MAX = 1 << 17, /* half of them are used */
};

static struct ppaml_mpi_communicator *world;
static int attribute = MPI_KEYVAL_INVALID;
static _Atomic uint32_t known;
static bool has_threads;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void ppaml_mpi_lock(void)
{
    if (PPAML_UNLIKELY(has_threads))
        pthread_mutex_lock(&mutex);
}

void ppaml_mpi_unlock(void)
{
    if (PPAML_UNLIKELY(has_threads))
        pthread_mutex_unlock(&mutex);
}

/* ---- Names ---- */

static uint64_t mixed(uint64_t bits)
{
    bits = (bits ^ bits >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return bits ^ bits >> 29;
}

/* One that no other communicator of the run has, though that may hold several jobs. */
static uint64_t new_key(void)
{
    static _Atomic uint64_t made;
    char domain[PPAML_CLOCK_DOMAIN_MAX];
    ppaml_clock_domain(domain);
    uint64_t process =
        (uint64_t)ppaml_intern_hash(domain, strlen(domain)) << 32 | (uint32_t)getpid();
    return mixed(mixed(mixed(process) + ppaml_clock_ns(CLOCK_REALTIME)) + ++made) | UINT64_C(1)
                                                                                        << 63;
}

static void add(MPI_Comm comm, uint64_t key, uint64_t parent_key)
{
    uint32_t number = ++known;
    struct ppaml_mpi_communicator *added =
        ppaml_core && number <= PPAML_COMMUNICATORS_MAX + 1 ? malloc(sizeof *added) : NULL;
    if (!added)
        return;
    *added = (struct ppaml_mpi_communicator){.key = key, .number = number};
    PMPI_Comm_rank(comm, &added->rank);
    PMPI_Comm_size(comm, &added->size);
    char name[PPAML_AMOUNT_NAME_MAX];
    snprintf(name, sizeof name, PPAML_COMMUNICATOR_FORMAT, (unsigned long long)key,
             (unsigned)added->rank, (unsigned)added->size, (unsigned long long)parent_key);
    added->name = ppaml_core->communicator(name);
    PMPI_Comm_set_attr(comm, attribute, added);
}

void ppaml_mpi_know(MPI_Comm comm, const struct ppaml_mpi_communicator *parent)
{
    int is_inter = true, rank;
    if (attribute == MPI_KEYVAL_INVALID || comm == MPI_COMM_NULL ||
        PMPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter)
        return;
    PMPI_Comm_rank(comm, &rank);
    uint64_t key = rank == 0 ? new_key() : 0;
    if (PMPI_Bcast(&key, 1, MPI_UINT64_T, 0, comm) == MPI_SUCCESS)
        add(comm, key, parent ? parent->key : world ? world->key : 0);
}

void ppaml_mpi_know_world(void)
{
    int level;
    PMPI_Query_thread(&level);
    has_threads = level == MPI_THREAD_MULTIPLE;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &attribute, NULL);
    ppaml_mpi_know(MPI_COMM_WORLD, NULL);
    add(MPI_COMM_SELF, PPAML_KEY_OF_SELF, 0);
    world = ppaml_mpi_communicator(MPI_COMM_WORLD);
}

bool ppaml_mpi_forget_world(void)
{
    world = NULL;
    return attribute != MPI_KEYVAL_INVALID && PMPI_Comm_free_keyval(&attribute) == MPI_SUCCESS;
}

struct ppaml_mpi_communicator *ppaml_mpi_communicator(MPI_Comm comm)
{
    if (PPAML_LIKELY(comm == MPI_COMM_WORLD && world))
        return world;
    struct ppaml_mpi_communicator *found;
    int is_found = false;
    if (attribute != MPI_KEYVAL_INVALID && comm && comm != MPI_COMM_NULL)
        PMPI_Comm_get_attr(comm, attribute, &found, &is_found);
    return is_found ? found : NULL;
}

/* ---- Ordinals ---- */

struct envelope {
    uint64_t party; /* the communicator, the direction and the peer; 0 in a free slot */
    uint64_t messages;
    int tag;
};

static struct envelope *envelopes;
static size_t slot_count, envelope_count;

static struct envelope *slot_of(uint64_t party, int tag)
{
    for (size_t at = mixed(party + ((uint64_t)tag << 20));; at++) {
        struct envelope *slot = &envelopes[at & (slot_count - 1)];
        if (PPAML_LIKELY(slot->party == party && slot->tag == tag) || !slot->party)
            return slot;
    }
}

static PPAML_COLD void grow(void)
{
    size_t old_count = slot_count, count = old_count ? 2 * old_count : FIRST_ENVELOPE_SLOTS;
    struct envelope *old = envelopes, *larger = calloc(count, sizeof *larger);
    if (!larger)
        return;
    envelopes = larger;
    slot_count = count;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].party)
            *slot_of(old[i].party, old[i].tag) = old[i];
    free(old);
}

uint64_t ppaml_mpi_next_ordinal(const struct ppaml_mpi_communicator *communicator, bool is_sent,
                                int peer, int tag)
{
    uint64_t party =
                 (uint64_t)communicator->number << 33 | (uint64_t)is_sent << 32 | (uint32_t)peer,
             ordinal = 0;
    ppaml_mpi_lock();
    if (PPAML_UNLIKELY(2 * envelope_count == slot_count && slot_count < ENVELOPE_SLOTS_MAX))
        grow();
    struct envelope *slot = envelopes ? slot_of(party, tag) : NULL;
    if (slot && !slot->party && 2 * envelope_count < slot_count) {
        *slot = (struct envelope){party, 0, tag};
        envelope_count++;
    }
    if (slot && slot->party)
        ordinal = ++slot->messages;
    ppaml_mpi_unlock();
    return ordinal;
}
