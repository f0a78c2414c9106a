/* One trace for the ranks of an MPI job, in -lppamltracer-mpi. See ppaml-mpi(3). */
#ifndef PPAML_MPI_H
#define PPAML_MPI_H

#include <mpi.h>
#include <ppaml/tracer.h>

#ifdef __cplusplus
extern "C" {
#endif

#if PPAML_ENABLED

/* Starts one trace in the folder `base` for all ranks of `comm`, and measures their clocks against
 * each other. Collective, and so is ppaml_tracer_done, in which the ranks write the archive
 * together. Call both where the thread may call MPI. After MPI_Finalize, and at exit, a rank only
 * seals its records, for `ppaml-trace recover`. Neither `base` nor `comm` is kept.
 *
 * All ranks give the same result: 0, or the negative errno of the lowest rank that failed, as for
 * ppaml_tracer_init_with. The ranks that did not fail still record. Fails with -EINVAL if MPI is
 * not running, or `comm` is null or an intercommunicator. Since 1.0. */
PPAML_API int ppaml_tracer_init_mpi(ppaml_tracer_t *tracer, const char *base, MPI_Comm comm);

/* The same for a communicator's Fortran handle, which needs no MPI type. Since 1.0. */
PPAML_API int ppaml_tracer_init_mpi_fortran(ppaml_tracer_t *tracer, const char *base, int comm);

#else /* PPAML_DISABLE */

static inline int ppaml_tracer_init_mpi(ppaml_tracer_t *tracer, const char *base, MPI_Comm comm)
{
    return (void)comm, ppaml_tracer_init(tracer, base);
}

static inline int ppaml_tracer_init_mpi_fortran(ppaml_tracer_t *tracer, const char *base, int comm)
{
    return (void)comm, ppaml_tracer_init(tracer, base);
}

#endif

#ifdef __cplusplus
}
#endif

#endif
