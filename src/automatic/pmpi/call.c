#include "automatic/pmpi/call.h"

#include <stdlib.h>

/* Where each MPI has Fortran's constants. MPICH learns them at the first call that needs them. */
#pragma weak mpi_fortran_in_place_
#pragma weak MPIR_F_MPI_IN_PLACE
#pragma weak mpirinitf_
extern int mpi_fortran_in_place_;
extern void *MPIR_F_MPI_IN_PLACE;
extern void mpirinitf_(void);

static void learn_fortran_constants(void)
{
    if (PPAML_UNLIKELY(!MPI_F_STATUS_IGNORE) && mpirinitf_)
        mpirinitf_();
}

uintptr_t ppaml_mpi_handle(const struct ppaml_mpi_call *call, int nth)
{
    const void *requests = call->request ?: call->requests;
    return (uintptr_t)(call->is_fortran ? PMPI_Request_f2c(((const MPI_Fint *)requests)[nth])
                                        : ((const MPI_Request *)requests)[nth]);
}

static bool ignores_statuses(const struct ppaml_mpi_call *call, bool has_many)
{
    if (!call->is_fortran)
        return has_many ? call->statuses == MPI_STATUSES_IGNORE : call->status == MPI_STATUS_IGNORE;
    learn_fortran_constants();
    const void *given = has_many ? call->statuses : call->status;
    return given == MPI_F_STATUSES_IGNORE || given == MPI_F_STATUS_IGNORE;
}

bool ppaml_mpi_prepare(struct ppaml_mpi_call *call)
{
    struct ppaml_mpi_scratch *scratch = call->scratch;
    int count = ppaml_mpi_request_count(call);
    uintptr_t *handles = scratch->handles;
    void *statuses = scratch->statuses;
    if (PPAML_UNLIKELY(count > PPAML_FEW_REQUESTS)) {
        if (!(scratch->allocated = handles =
                  calloc((size_t)count, sizeof *handles + sizeof(MPI_Status))))
            return false;
        statuses = handles + count;
    }
    for (int i = 0; i < count; i++)
        handles[i] = ppaml_mpi_handle(call, i);
    scratch->saved_handles = handles;
    bool has_many = call->requests && !call->index;
    if (ignores_statuses(call, has_many))
        *(has_many ? &call->statuses : &call->status) = statuses;
    return true;
}

MPI_Status ppaml_mpi_status(const struct ppaml_mpi_call *call, int nth)
{
    const MPI_Status *stored =
        (const MPI_Status *)(call->requests && !call->index ? call->statuses : call->status) + nth;
    MPI_Status status;
    if (call->is_fortran)
        PMPI_Status_f2c((const void *)stored, &status);
    else
        status = *stored;
    return status;
}

/* A bad argument is left for the call itself to report. */
uint64_t ppaml_mpi_bytes(int64_t count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0 && type && type != MPI_DATATYPE_NULL)
        PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

bool ppaml_mpi_is_in_place(const struct ppaml_mpi_call *call)
{
    if (!call->is_fortran)
        return call->sendbuf == MPI_IN_PLACE;
    learn_fortran_constants();
    return call->sendbuf == (&MPIR_F_MPI_IN_PLACE ? MPIR_F_MPI_IN_PLACE : &mpi_fortran_in_place_);
}
