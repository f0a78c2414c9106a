/* The functions that Clang's code calls. OMPT would tell of a worker's last barrier only when the
 * next region begins, with the serial time between them. */
#include "automatic/openmp/team.h"

#include <stdarg.h>

#define REDUCING                                                                               \
    (void *source, int thread, int count, size_t size, void *data, void *combine, void *lock), \
        (source, thread, count, size, data, combine, lock)
#define BARRIER(...) PPAML_OMP_BARRIER(PPAML_OMP_CLANG, __VA_ARGS__)

BARRIER(void, __kmpc_barrier, (void *source, int thread), (source, thread))
BARRIER(int, __kmpc_cancel_barrier, (void *source, int thread), (source, thread))
BARRIER(void, __kmpc_copyprivate,
        (void *source, int thread, size_t size, void *data, void *copy, int has_data),
        (source, thread, size, data, copy, has_data))
/* Larger teams wait in these. */
BARRIER(int, __kmpc_reduce, REDUCING)
BARRIER(int, __kmpc_reduce_nowait, REDUCING)
BARRIER(void, __kmpc_end_reduce, (void *source, int thread, void *lock), (source, thread, lock))

typedef int invoke_code(void *code, int thread, int in_team, int count, void **arguments,
                        void **frame);

struct region {
    void *source, *code;
    int count;
    void **arguments;
    bool is_traced;
    struct ppaml_omp_team team;
};

struct member {
    const struct region *region;
    int thread, in_team;
};

static void run_code(void *context)
{
    const struct member *member = context;
    const struct region *region = member->region;
    void *frame;
    invoke_code *invoke = region->team.runtime->real___kmp_invoke_microtask;
    invoke(region->code, member->thread, member->in_team, region->count, region->arguments, &frame);
}

static void wait_for_team(void *context)
{
    const struct member *member = context;
    __kmpc_barrier(member->region->source, member->thread);
}

static void run_on_thread(const int *thread, const int *in_team, struct region *region)
{
    struct member member = {region, *thread, *in_team};
    if (region->is_traced)
        ppaml_omp_run(&region->team, run_code, wait_for_team, &member);
    else
        run_code(&member);
}

/* C cannot pass a list of any length on, so the library's own way to do that is used. */
PPAML_API void __kmpc_fork_call(void *source, int count, void *code, ...)
{
    void *arguments[count + 1];
    va_list list;
    va_start(list, code);
    for (int i = 0; i < count; i++)
        arguments[i] = va_arg(list, void *);
    va_end(list);
    struct region region = {source, code, count, arguments,
                            .team.runtime = ppaml_omp_runtime_of(code, PPAML_OMP_CLANG, NULL)};
    region.is_traced = ppaml_omp_fork(&region.team, code, __builtin_return_address(0));
    PPAML_OMP_REAL(region.team.runtime, __kmpc_fork_call)(source, 1, run_on_thread, &region);
    if (region.is_traced)
        ppaml_omp_join(&region.team);
}

/* ---- A region whose `if` is false ---- */

enum {
    MOST_NESTED = 8 /* deeper ones are not traced */
};

static _Thread_local struct {
    size_t depth;
    struct {
        const struct ppaml_region_phases *phases, *around;
        const struct ppaml_omp_runtime *runtime;
    } open[MOST_NESTED];
} serial;

PPAML_API void __kmpc_serialized_parallel(void *source, int thread)
{
    const struct ppaml_omp_runtime *runtime =
        ppaml_omp_runtime_of(__builtin_return_address(0), PPAML_OMP_CLANG, NULL);
    if (!ppaml_omp_self.is_forking && serial.depth++ < MOST_NESTED) {
        const char *site = (char *)__builtin_return_address(0) - 1;
        const struct ppaml_region_phases *phases = ppaml_omp_region(site, site);
        serial.open[serial.depth - 1].phases = phases;
        serial.open[serial.depth - 1].around = ppaml_omp_self.region;
        serial.open[serial.depth - 1].runtime = runtime;
        ppaml_omp_self.region = phases;
        ppaml_phase_start(phases ? phases->parallel : NULL);
    }
    PPAML_OMP_REAL(runtime, __kmpc_serialized_parallel)(source, thread);
}

/* As a function's last call, it returns to code that may know nothing of its runtime. */
PPAML_API void __kmpc_end_serialized_parallel(void *source, int thread)
{
    bool is_listed = !ppaml_omp_self.is_forking && serial.depth && --serial.depth < MOST_NESTED;
    const struct ppaml_omp_runtime *runtime =
        is_listed ? serial.open[serial.depth].runtime : PPAML_OMP_CALLERS(PPAML_OMP_CLANG);
    PPAML_OMP_REAL(runtime, __kmpc_end_serialized_parallel)(source, thread);
    if (is_listed) {
        const struct ppaml_region_phases *phases = serial.open[serial.depth].phases;
        ppaml_phase_stop(phases ? phases->parallel : NULL);
        ppaml_omp_self.region = serial.open[serial.depth].around;
    }
}
