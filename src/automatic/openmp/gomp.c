/* The functions that GCC's code calls. */
#include "automatic/openmp/team.h"

#define BARRIER(...) PPAML_OMP_BARRIER(PPAML_OMP_GCC, __VA_ARGS__)

BARRIER(void, GOMP_barrier, (void), ())
BARRIER(void, GOMP_loop_end, (void), ())
BARRIER(void, GOMP_sections_end, (void), ())
BARRIER(bool, GOMP_barrier_cancel, (void), ())
BARRIER(bool, GOMP_loop_end_cancel, (void), ())
BARRIER(bool, GOMP_sections_end_cancel, (void), ())
BARRIER(void *, GOMP_single_copy_start, (void), ())
BARRIER(void, GOMP_single_copy_end, (void *data), (data))

struct region {
    void *reductions; /* GOMP_parallel_reductions takes them from the first word of its data */
    void (*code)(void *data);
    void *data;
    struct ppaml_omp_team team;
};

static void wait_for_team(void *unused)
{
    (void)unused;
    GOMP_barrier();
}

static void run_on_thread(void *context)
{
    struct region *region = context;
    ppaml_omp_run(&region->team, region->code, wait_for_team, region->data);
}

#define LIST(...) __VA_ARGS__
#define PARALLEL(name, parameters, ...)                                                      \
    PPAML_API void name(void (*code)(void *), void *data, unsigned threads, LIST parameters) \
    {                                                                                        \
        struct region region = {                                                             \
            NULL, code, data, {.runtime = ppaml_omp_runtime_of(code, PPAML_OMP_GCC, NULL)}}; \
        __typeof__(&name) real = PPAML_OMP_REAL(region.team.runtime, name);                  \
        if (!ppaml_omp_fork(&region.team, code, __builtin_return_address(0))) {              \
            real(code, data, threads, __VA_ARGS__);                                          \
            return;                                                                          \
        }                                                                                    \
        real(run_on_thread, &region, threads, __VA_ARGS__);                                  \
        ppaml_omp_join(&region.team);                                                        \
    }
#define LOOP(schedule)                                                                           \
    PARALLEL(GOMP_parallel_loop_##schedule,                                                      \
             (long from, long to, long step, long chunk, unsigned flags), from, to, step, chunk, \
             flags)
#define RUNTIME_LOOP(schedule)                                                                     \
    PARALLEL(GOMP_parallel_loop_##schedule, (long from, long to, long step, unsigned flags), from, \
             to, step, flags)

PARALLEL(GOMP_parallel, (unsigned flags), flags)
PARALLEL(GOMP_parallel_sections, (unsigned count, unsigned flags), count, flags)
LOOP(static)
LOOP(dynamic)
LOOP(guided)
LOOP(nonmonotonic_dynamic)
LOOP(nonmonotonic_guided)
RUNTIME_LOOP(runtime)
RUNTIME_LOOP(nonmonotonic_runtime)
RUNTIME_LOOP(maybe_nonmonotonic_runtime)

PPAML_API unsigned GOMP_parallel_reductions(void (*code)(void *), void *data, unsigned threads,
                                            unsigned flags)
{
    struct region region = {
        *(void **)data, code, data, {.runtime = ppaml_omp_runtime_of(code, PPAML_OMP_GCC, NULL)}};
    __typeof__(&GOMP_parallel_reductions) real =
        PPAML_OMP_REAL(region.team.runtime, GOMP_parallel_reductions);
    if (!ppaml_omp_fork(&region.team, code, __builtin_return_address(0)))
        return real(code, data, threads, flags);
    threads = real(run_on_thread, &region, threads, flags);
    ppaml_omp_join(&region.team);
    return threads;
}
