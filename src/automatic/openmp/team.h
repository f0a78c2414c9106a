/* A parallel region, whichever library runs it. */
#ifndef PPAML_AUTOMATIC_TEAM_H
#define PPAML_AUTOMATIC_TEAM_H

#include "automatic/openmp/runtime.h"

#include <pthread.h>

struct ppaml_region_phases {
    ppaml_phase_t *parallel, *barrier;
};

struct ppaml_omp_thread {
    const struct ppaml_region_phases *region; /* the innermost whose code it is running, or NULL */
    const struct ppaml_omp_runtime *runtime;  /* of that */
    bool is_forking; /* so what the library calls now is its own business */
};

extern PPAML_THREAD_LOCAL struct ppaml_omp_thread ppaml_omp_self;

/* On the forking thread's stack. */
struct ppaml_omp_team {
    const struct ppaml_region_phases *phases;
    const struct ppaml_omp_runtime *runtime;
    pthread_t forker;
    struct ppaml_omp_thread forker_before;
    _Atomic uint64_t counts[PPAML_JOINED_MAX]; /* of the workers */
};

/* For the region with this code, which is forked at that `site`. NULL if there is no tracer. */
const struct ppaml_region_phases *ppaml_omp_region(const void *code, const void *site);

/* Around the library's own function. The first takes a team that has only its runtime, and gives
 * false if the region is not traced. */
bool ppaml_omp_fork(struct ppaml_omp_team *team, const void *code, const void *site);
void ppaml_omp_join(struct ppaml_omp_team *team);

/* On each thread of the team. The barrier that ends a region is inside the library, where no wait
 * can be seen. So `wait` makes one just before it. */
void ppaml_omp_run(struct ppaml_omp_team *team, void (*run)(void *context),
                   void (*wait)(void *context), void *context);

/* Around a barrier. The second takes the address of what the first gave. */
const struct ppaml_region_phases *ppaml_omp_begin_barrier(void);
void ppaml_omp_end_barrier(const struct ppaml_region_phases *const *region);

/* The runtime of the code that called this function. */
#define PPAML_OMP_CALLERS(compiler) \
    ppaml_omp_runtime_of(__builtin_return_address(0), compiler, ppaml_omp_self.runtime)

/* Defines the library's function of this name as one that waits at a barrier. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the lists have their own */
#define PPAML_OMP_BARRIER(compiler, type, name, parameters, arguments)                           \
    PPAML_API type name parameters                                                               \
    {                                                                                            \
        const struct ppaml_region_phases *region                                                 \
            __attribute__((cleanup(ppaml_omp_end_barrier), unused)) = ppaml_omp_begin_barrier(); \
        return PPAML_OMP_REAL(PPAML_OMP_CALLERS(compiler), name) arguments;                      \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
