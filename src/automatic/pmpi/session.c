/* What every call does, and the first and the last. */
#include "automatic/pmpi/shapes.h"
#include "base/notice.h"
#include "mpi/clocks.h"

#include <dlfcn.h>
#include <stdlib.h>

bool ppaml_mpi_is_foreign;
PPAML_THREAD_LOCAL bool ppaml_mpi_is_in_fortran;

#ifdef OPEN_MPI
#define SYMBOL_OF_THE_OTHER "MPIR_Dup_fn"
#define MISMATCH "MPICH, but --mpi gave it the library for Open MPI"
const char *const ppaml_mpi_fortran_libraries[] = {"libmpi_mpifh.so.40", NULL};
#else
#define SYMBOL_OF_THE_OTHER "ompi_mpi_comm_world"
#define MISMATCH "Open MPI, but --mpi gave it the library for another"
const char *const ppaml_mpi_fortran_libraries[] = {"libmpichfort.so.12", "libmpifort.so.12", NULL};
#endif

/* The launcher is preloaded too, but has no MPI of its own. */
__attribute__((constructor)) static void check_mpi(void)
{
    if ((ppaml_mpi_is_foreign = dlsym(RTLD_DEFAULT, SYMBOL_OF_THE_OTHER) != NULL))
        ppaml_notice("not tracing MPI: the program uses " MISMATCH "; build ppamltracer with its "
                     "MPICC and --with-mpi-suffix=NAME, and record with --mpi=NAME");
}

static PPAML_COLD ppaml_phase_t *register_kind(struct ppaml_mpi_kind *kind)
{
    if (!ppaml_guest_is_tracing())
        return NULL;
    ppaml_core->begin_own_time();
    kind->phase =
        ppaml_core->phase_from(kind->name, &(struct ppaml_phase_origin){.role = kind->role});
    ppaml_core->end_own_time();
    return kind->phase;
}

void ppaml_mpi_begin(struct ppaml_mpi_call *call)
{
    struct ppaml_mpi_scratch *scratch = call->scratch;
    ppaml_phase_t *phase = call->kind->phase ?: register_kind(call->kind);
    scratch->phase =
        phase && __atomic_load_n(&phase->private_state, __ATOMIC_RELAXED) ? phase : NULL;
    scratch->allocated = NULL;
    scratch->saved_handles = NULL;
    call->kind->shape->before(call);
}

int ppaml_mpi_end(struct ppaml_mpi_call *call, int result)
{
    call->kind->shape->after(call, result == MPI_SUCCESS);
    if (PPAML_UNLIKELY(call->scratch->allocated))
        free(call->scratch->allocated);
    return result;
}

void ppaml_mpi_start(struct ppaml_mpi_call *call)
{
    ppaml_phase_start(call->scratch->phase);
}

void ppaml_mpi_stop(struct ppaml_mpi_call *call, bool succeeded)
{
    (void)succeeded;
    ppaml_phase_stop(call->scratch->phase);
}

static void measure_clocks(void)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    struct ppaml_peers all = ppaml_peers_split(MPI_COMM_WORLD, rank, 0);
    struct ppaml_clock_offset offset;
    if (!all.broken && ppaml_clocks_measure(&all, &offset) && ppaml_core)
        ppaml_core->store_offset(&offset);
    ppaml_peers_free(&all);
}

static void after_init(struct ppaml_mpi_call *call, bool succeeded)
{
    if (succeeded) {
        ppaml_mpi_know_world();
        measure_clocks();
    }
    ppaml_mpi_stop(call, succeeded);
}

static void before_finalize(struct ppaml_mpi_call *call)
{
    ppaml_mpi_start(call);
    if (ppaml_mpi_forget_world())
        measure_clocks();
}

const struct ppaml_mpi_shape ppaml_shape_timed = {ppaml_mpi_start, ppaml_mpi_stop};
const struct ppaml_mpi_shape ppaml_shape_init = {ppaml_mpi_start, after_init};
const struct ppaml_mpi_shape ppaml_shape_finalize = {before_finalize, ppaml_mpi_stop};
