/* One MPI call while it is made, from C or from Fortran. */
#ifndef PPAML_AUTOMATIC_PMPI_CALL_H
#define PPAML_AUTOMATIC_PMPI_CALL_H

#include "automatic/pmpi/communicators.h"

enum {
    PPAML_NO_OPERATION = -1,
    PPAML_FEW_REQUESTS = 32
};

struct ppaml_mpi_call;

/* What is done around the call. The first starts its phase, and the second stops it. */
struct ppaml_mpi_shape {
    void (*before)(struct ppaml_mpi_call *call);
    void (*after)(struct ppaml_mpi_call *call, bool succeeded);
};

struct ppaml_mpi_kind {
    const char *name;
    const struct ppaml_mpi_shape *shape;
    enum ppaml_role role;
    int operation;
    ppaml_phase_t *_Atomic phase;
};

/* It need not be initialised. */
struct ppaml_mpi_scratch {
    uintptr_t handles[PPAML_FEW_REQUESTS];
    MPI_Status statuses[PPAML_FEW_REQUESTS];
    void *allocated; /* for more */

    /* From `before` to `after`: */
    ppaml_phase_t *phase; /* NULL if nothing is recorded */
    struct ppaml_mpi_communicator *communicator;
    const uintptr_t *saved_handles;
    struct ppaml_client_message message;
};

/* The parameters are those of calls.table, and are 0 if the call has none. What a pointer of no
 * type leads to is in the caller's language. */
struct ppaml_mpi_call {
    struct ppaml_mpi_kind *kind;
    struct ppaml_mpi_scratch *scratch;
    bool is_fortran;
    int count, recvcount, n, dest, source, tag, root;
    MPI_Datatype type, recvtype;
    MPI_Comm comm;
    const void *sendbuf;
    const int *counts, *recvcounts;
    int *flag, *index, *outcount, *indices;
    void *request, *requests, *message, *newcomm, *status, *statuses;
};

/* The handle of the call's nth request, as it is now. */
uintptr_t ppaml_mpi_handle(const struct ppaml_mpi_call *call, int nth);

/* Has the call store statuses, though the program wants none; and notes its requests' handles,
 * which it is about to overwrite. False without memory. */
bool ppaml_mpi_prepare(struct ppaml_mpi_call *call);

/* The nth that the call has stored. */
MPI_Status ppaml_mpi_status(const struct ppaml_mpi_call *call, int nth);

uint64_t ppaml_mpi_bytes(int64_t count, MPI_Datatype type);
bool ppaml_mpi_is_in_place(const struct ppaml_mpi_call *call);

static inline int ppaml_mpi_request_count(const struct ppaml_mpi_call *call)
{
    return call->request ? 1 : call->requests ? call->n : 0;
}

#endif
