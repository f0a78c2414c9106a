/* The functions that GCC's code calls. */
#include "automatic/openmp/team.h"

static const char *const libraries[] = {"libgomp.so.1", NULL};

PPAML_OMP_BARRIER(void, GOMP_barrier, (void), (), libraries)
PPAML_OMP_BARRIER(void, GOMP_loop_end, (void), (), libraries)
PPAML_OMP_BARRIER(void, GOMP_sections_end, (void), (), libraries)
PPAML_OMP_BARRIER(bool, GOMP_barrier_cancel, (void), (), libraries)
PPAML_OMP_BARRIER(bool, GOMP_loop_end_cancel, (void), (), libraries)
PPAML_OMP_BARRIER(bool, GOMP_sections_end_cancel, (void), (), libraries)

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
        __typeof__(&name) real = PPAML_NEXT(__typeof__(&name), #name, libraries);            \
        struct region region = {.code = code, .data = data};                                 \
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
    __typeof__(&GOMP_parallel_reductions) real =
        PPAML_NEXT(__typeof__(real), "GOMP_parallel_reductions", libraries);
    struct region region = {*(void **)data, code, .data = data};
    if (!ppaml_omp_fork(&region.team, code, __builtin_return_address(0)))
        return real(code, data, threads, flags);
    threads = real(run_on_thread, &region, threads, flags);
    ppaml_omp_join(&region.team);
    return threads;
}
