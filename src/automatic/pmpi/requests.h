/* What is known of the requests that are under way, and of matched messages, by their handles.
 * Requests that were complete at once may share a handle; they are taken in turn. */
#ifndef PPAML_AUTOMATIC_PMPI_REQUESTS_H
#define PPAML_AUTOMATIC_PMPI_REQUESTS_H

#include "automatic/pmpi/communicators.h"

struct ppaml_mpi_request {
    struct ppaml_mpi_communicator *communicator;
    uint64_t number; /* 0 while a persistent one is not active */
    bool is_send, is_persistent;
    /* Of a send: */
    int dest, tag;
    uint64_t bytes;
};

uint64_t ppaml_mpi_request_number(void);

/* Without memory it stays unknown. */
void ppaml_mpi_request_add(uintptr_t handle, const struct ppaml_mpi_request *request);

enum ppaml_request_step {
    PPAML_REQUEST_STARTS, /* a persistent one gets a number */
    PPAML_REQUEST_ENDS,   /* it is forgotten, or a persistent one loses its number */
    PPAML_REQUEST_IS_FREED,
};

/* Gives a copy, with the number that it has while it is active. False if the handle is not known.
 */
bool ppaml_mpi_request_take(uintptr_t handle, enum ppaml_request_step step,
                            struct ppaml_mpi_request *request);

#endif
