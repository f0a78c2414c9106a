/* What the wrappers that wrappers.awk makes are built from. */
#ifndef PPAML_AUTOMATIC_PMPI_SHAPES_H
#define PPAML_AUTOMATIC_PMPI_SHAPES_H

#include "automatic/pmpi/call.h"

#include <otf2/OTF2_Events.h>

/* In session.c: */
extern const struct ppaml_mpi_shape ppaml_shape_timed, ppaml_shape_init, ppaml_shape_finalize;
/* In point_to_point.c: */
extern const struct ppaml_mpi_shape ppaml_shape_send, ppaml_shape_recv, ppaml_shape_sendrecv,
    ppaml_shape_isend, ppaml_shape_irecv, ppaml_shape_send_init, ppaml_shape_recv_init,
    ppaml_shape_start, ppaml_shape_mprobe, ppaml_shape_complete, ppaml_shape_cancel,
    ppaml_shape_release;
/* In collectives.c: */
extern const struct ppaml_mpi_shape ppaml_shape_collective, ppaml_shape_create;

/* The program's MPI is not the one that this library was built for, so it is left alone. */
extern bool ppaml_mpi_is_foreign;
/* Some MPIs' Fortran functions call their C ones. */
extern PPAML_THREAD_LOCAL bool ppaml_mpi_is_in_fortran;
extern const char *const ppaml_mpi_fortran_libraries[];

void ppaml_mpi_begin(struct ppaml_mpi_call *call);
int ppaml_mpi_end(struct ppaml_mpi_call *call, int result);

/* The two halves of ppaml_shape_timed, which others use too. */
void ppaml_mpi_start(struct ppaml_mpi_call *call);
void ppaml_mpi_stop(struct ppaml_mpi_call *call, bool succeeded);

/* See ppaml_client_services.put_messages. */
static inline void ppaml_mpi_put(const struct ppaml_mpi_call *call,
                                 const struct ppaml_client_message *messages, size_t count,
                                 unsigned also, uint64_t size)
{
    if (call->scratch->phase)
        ppaml_core->put_messages(call->scratch->phase, messages, count, also, size);
}

#define PPAML_MPI_KIND(name, shape, role, operation)                                \
    static struct ppaml_mpi_kind kind_##name = {"MPI_" #name, &ppaml_shape_##shape, \
                                                PPAML_ROLE_MPI_##role, operation, NULL};

/* The parameters are whole words, so that another MPI's wider handles pass unharmed. `replaced` are
 * the arguments in their own types, and with the call's own statuses. */
#define PPAML_MPI_IN_C(name, parameters, arguments, replaced, ...)                                 \
    PPAML_API int wrap_##name parameters __asm__("MPI_" #name);                                    \
    int wrap_##name parameters                                                                     \
    {                                                                                              \
        static void *volatile untyped = PMPI_##name;                                               \
        if (PPAML_UNLIKELY(ppaml_mpi_is_foreign || ppaml_mpi_is_in_fortran))                       \
            return ((__typeof__(&wrap_##name))untyped)arguments;                                   \
        struct ppaml_mpi_scratch scratch;                                                          \
        struct ppaml_mpi_call call = {&kind_##name, &scratch, .is_fortran = false, ##__VA_ARGS__}; \
        ppaml_mpi_begin(&call);                                                                    \
        return ppaml_mpi_end(&call, PMPI_##name replaced);                                         \
    }

#define PPAML_MPI_IN_FORTRAN(name, symbol, parameters, arguments, replaced, ...)                  \
    PPAML_API void symbol parameters                                                              \
    {                                                                                             \
        __typeof__(&symbol) real =                                                                \
            PPAML_NEXT(__typeof__(real), "p" #symbol, ppaml_mpi_fortran_libraries);               \
        if (PPAML_UNLIKELY(ppaml_mpi_is_foreign || ppaml_mpi_is_in_fortran)) {                    \
            real arguments;                                                                       \
            return;                                                                               \
        }                                                                                         \
        struct ppaml_mpi_scratch scratch;                                                         \
        struct ppaml_mpi_call call = {&kind_##name, &scratch, .is_fortran = true, ##__VA_ARGS__}; \
        ppaml_mpi_begin(&call);                                                                   \
        ppaml_mpi_is_in_fortran = true;                                                           \
        real replaced;                                                                            \
        ppaml_mpi_is_in_fortran = false;                                                          \
        ppaml_mpi_end(&call, *result);                                                            \
    }

#endif
