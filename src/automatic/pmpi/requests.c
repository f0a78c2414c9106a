#include "automatic/pmpi/requests.h"

#include <stdlib.h>

enum {
    BUCKET_BITS = 12
};

struct entry {
    uintptr_t handle;
    struct ppaml_mpi_request request;
    struct entry *next;
};

/* Oldest first: another thread may get a handle again before its last request has been taken. */
static struct bucket {
    struct entry *first, *last;
} buckets[1 << BUCKET_BITS];

static struct entry *unused;
static uint64_t numbers;

static struct bucket *bucket_of(uintptr_t handle)
{
    return &buckets[handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

uint64_t ppaml_mpi_request_number(void)
{
    ppaml_mpi_lock();
    uint64_t number = ++numbers;
    ppaml_mpi_unlock();
    return number;
}

void ppaml_mpi_request_add(uintptr_t handle, const struct ppaml_mpi_request *request)
{
    ppaml_mpi_lock();
    struct bucket *bucket = bucket_of(handle);
    struct entry *entry = unused ?: calloc(1, sizeof *entry);
    if (entry) {
        unused = entry->next;
        *entry = (struct entry){handle, *request, NULL};
        *(bucket->first ? &bucket->last->next : &bucket->first) = entry;
        bucket->last = entry;
    }
    ppaml_mpi_unlock();
}

bool ppaml_mpi_request_take(uintptr_t handle, enum ppaml_request_step step,
                            struct ppaml_mpi_request *request)
{
    ppaml_mpi_lock();
    struct bucket *bucket = bucket_of(handle);
    struct entry *entry = bucket->first, *previous = NULL;
    for (; entry && entry->handle != handle; entry = entry->next)
        previous = entry;
    if (entry) {
        if (step == PPAML_REQUEST_STARTS)
            entry->request.number = ++numbers;
        *request = entry->request;
        if (step == PPAML_REQUEST_ENDS)
            entry->request.number = 0;
    }
    if (entry && (step == PPAML_REQUEST_IS_FREED || !request->is_persistent)) {
        *(previous ? &previous->next : &bucket->first) = entry->next;
        bucket->last = entry->next ? bucket->last : previous;
        entry->next = unused;
        unused = entry;
    }
    ppaml_mpi_unlock();
    return entry != NULL;
}
