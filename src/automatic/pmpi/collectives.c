/* Collective operations, and the making of communicators. */
#include "automatic/pmpi/shapes.h"

#include <sys/param.h>

/* Of this rank's own buffers. */
struct traffic {
    uint64_t sent, received;
};

static uint64_t bytes_of_all(const int *counts, int ranks, MPI_Datatype type)
{
    int64_t sum = 0;
    for (int rank = 0; counts && rank < ranks; rank++)
        sum += counts[rank];
    return ppaml_mpi_bytes(sum, type);
}

static uint64_t share_to_receive(const struct ppaml_mpi_call *call, int rank)
{
    return ppaml_mpi_bytes(call->recvcounts ? call->recvcounts[rank] : call->recvcount,
                           call->recvtype);
}

static uint64_t all_to_receive(const struct ppaml_mpi_call *call, int ranks)
{
    return call->recvcounts ? bytes_of_all(call->recvcounts, ranks, call->recvtype)
                            : (uint64_t)ranks * share_to_receive(call, 0);
}

static uint64_t share_to_send(const struct ppaml_mpi_call *call, int rank)
{
    return ppaml_mpi_bytes(call->counts ? call->counts[rank] : call->count, call->type);
}

static uint64_t all_to_send(const struct ppaml_mpi_call *call, int ranks)
{
    return call->counts ? bytes_of_all(call->counts, ranks, call->type)
                        : (uint64_t)ranks * share_to_send(call, 0);
}

/* It touches no argument that MPI_IN_PLACE, or not being the root, leaves without a meaning. */
static struct traffic traffic_of(const struct ppaml_mpi_call *call, int rank, int ranks)
{
    bool is_root = call->root == rank;
    switch (call->kind->operation) {
    case OTF2_COLLECTIVE_OP_BCAST:
        return is_root ? (struct traffic){share_to_send(call, 0), 0}
                       : (struct traffic){0, share_to_send(call, 0)};
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return is_root ? (struct traffic){all_to_send(call, ranks), share_to_send(call, rank)}
                       : (struct traffic){0, share_to_receive(call, 0)};
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
        return is_root ? (struct traffic){share_to_receive(call, rank), all_to_receive(call, ranks)}
                       : (struct traffic){share_to_send(call, 0), 0};
    case OTF2_COLLECTIVE_OP_ALLGATHER:
    case OTF2_COLLECTIVE_OP_ALLGATHERV:
        return (struct traffic){share_to_receive(call, rank), all_to_receive(call, ranks)};
    case OTF2_COLLECTIVE_OP_ALLTOALL:
    case OTF2_COLLECTIVE_OP_ALLTOALLV:
        return (struct traffic){call->counts && !ppaml_mpi_is_in_place(call)
                                    ? all_to_send(call, ranks)
                                    : all_to_receive(call, ranks),
                                all_to_receive(call, ranks)};
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
        return (struct traffic){all_to_receive(call, ranks), share_to_receive(call, rank)};
    default: {
        uint64_t bytes = share_to_send(call, 0);
        return (struct traffic){
            bytes, call->kind->operation != OTF2_COLLECTIVE_OP_REDUCE || is_root ? bytes : 0};
    }
    }
}

static void before_collective(struct ppaml_mpi_call *call)
{
    struct ppaml_mpi_scratch *scratch = call->scratch;
    struct ppaml_mpi_communicator *communicator = scratch->communicator =
        ppaml_mpi_communicator(call->comm);
    if (!communicator || call->kind->operation == PPAML_NO_OPERATION) {
        ppaml_mpi_start(call);
        return;
    }
    struct traffic traffic = traffic_of(call, communicator->rank, communicator->size);
    bool has_root = call->kind->role == PPAML_ROLE_MPI_ONE_TO_ALL ||
                    call->kind->role == PPAML_ROLE_MPI_ALL_TO_ONE;
    scratch->message = (struct ppaml_client_message){{PPAML_MESSAGE_COLLECTIVE_END,
                                                      0,
                                                      has_root ? (uint32_t)call->root : UINT32_MAX,
                                                      {(uint32_t)call->kind->operation},
                                                      traffic.sent,
                                                      {traffic.received},
                                                      ++communicator->collectives},
                                                     communicator->name};
    if (call->type || call->recvtype)
        ppaml_phase_start_sized(scratch->phase, MAX(traffic.sent, traffic.received));
    else
        ppaml_mpi_start(call);
    ppaml_mpi_put(call,
                  &(struct ppaml_client_message){.message.kind = PPAML_MESSAGE_COLLECTIVE_BEGIN}, 1,
                  0, 0);
}

static void after_collective(struct ppaml_mpi_call *call, bool succeeded)
{
    if (call->scratch->communicator && call->kind->operation != PPAML_NO_OPERATION)
        ppaml_mpi_put(call, &call->scratch->message, 1, PPAML_AS_OF_NOW | PPAML_THEN_STOP, 0);
    else
        ppaml_mpi_stop(call, succeeded);
}

static void after_create(struct ppaml_mpi_call *call, bool succeeded)
{
    if (succeeded)
        ppaml_mpi_know(call->is_fortran ? PMPI_Comm_f2c(*(MPI_Fint *)call->newcomm)
                                        : *(MPI_Comm *)call->newcomm,
                       call->scratch->communicator);
    after_collective(call, succeeded);
}

const struct ppaml_mpi_shape ppaml_shape_collective = {before_collective, after_collective};
const struct ppaml_mpi_shape ppaml_shape_create = {before_collective, after_create};
