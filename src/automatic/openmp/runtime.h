/* The OpenMP library that would have served a piece of code. A process may hold several, as when
 * plugins bring copies of their own, and a region must stay within one. */
#ifndef PPAML_AUTOMATIC_RUNTIME_H
#define PPAML_AUTOMATIC_RUNTIME_H

#include "automatic/guest.h"

/* Whose functions the code calls. */
enum ppaml_omp_compiler {
    PPAML_OMP_GCC,
    PPAML_OMP_CLANG
};

/* clang-format off */
#define PPAML_OMP_FUNCTIONS(X) \
    X(GOMP_parallel) X(GOMP_parallel_sections) X(GOMP_parallel_reductions) \
    X(GOMP_parallel_loop_static) X(GOMP_parallel_loop_dynamic) X(GOMP_parallel_loop_guided) \
    X(GOMP_parallel_loop_nonmonotonic_dynamic) X(GOMP_parallel_loop_nonmonotonic_guided) \
    X(GOMP_parallel_loop_runtime) X(GOMP_parallel_loop_nonmonotonic_runtime) \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime) \
    X(GOMP_barrier) X(GOMP_loop_end) X(GOMP_sections_end) \
    X(GOMP_barrier_cancel) X(GOMP_loop_end_cancel) X(GOMP_sections_end_cancel) \
    X(GOMP_single_copy_start) X(GOMP_single_copy_end) \
    X(__kmpc_fork_call) X(__kmp_invoke_microtask) \
    X(__kmpc_serialized_parallel) X(__kmpc_end_serialized_parallel) \
    X(__kmpc_barrier) X(__kmpc_cancel_barrier) X(__kmpc_copyprivate) \
    X(__kmpc_reduce) X(__kmpc_reduce_nowait) X(__kmpc_end_reduce)
/* clang-format on */

/* A function that it lacks is NULL. */
struct ppaml_omp_runtime {
#define PPAML_OMP_FIELD(name) void *real_##name;
    PPAML_OMP_FUNCTIONS(PPAML_OMP_FIELD)
};

#define PPAML_OMP_REAL(runtime, name) ((__typeof__(&(name)))(runtime)->real_##name)

/* The first call for the code of a file needs the loader's lock, which a forking thread may hold
 * for as long as its region runs. So for a file that is new, it gives the runtime of the region
 * `around` the code, if there is one. */
const struct ppaml_omp_runtime *ppaml_omp_runtime_of(const void *code,
                                                     enum ppaml_omp_compiler compiler,
                                                     const struct ppaml_omp_runtime *around);

void ppaml_omp_runtimes_forget_unloaded(void);

#endif
