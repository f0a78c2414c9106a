#include "automatic/openmp/runtime.h"

#include "automatic/symbols/code.h"
#include "base/error.h"

#include <stdatomic.h>
#include <stdlib.h>

/* The code of one file. It is never freed, since another thread may be passing it. */
struct user {
    struct ppaml_code_extent extent;
    atomic_bool is_unloaded;
    struct ppaml_omp_runtime runtime;
    struct user *next;
};

static struct user *_Atomic users;

static bool serves(const struct ppaml_omp_runtime *runtime, enum ppaml_omp_compiler compiler)
{
    return compiler == PPAML_OMP_GCC ? runtime->real_GOMP_parallel : runtime->real___kmpc_fork_call;
}

/* Without memory it serves one use. */
static const struct ppaml_omp_runtime *add_user(const void *code,
                                                const struct ppaml_omp_runtime *runtime)
{
    static _Thread_local struct ppaml_omp_runtime passing;
    struct user *user = calloc(1, sizeof *user);
    if (!user) {
        passing = *runtime;
        return &passing;
    }
    user->runtime = *runtime;
    if (!ppaml_code_extent_of((uintptr_t)code, &user->extent))
        user->extent = (struct ppaml_code_extent){(uintptr_t)code, (uintptr_t)code + 1, 0};
    for (user->next = users; !atomic_compare_exchange_weak(&users, &user->next, user);)
        continue;
    return &user->runtime;
}

static PPAML_COLD const struct ppaml_omp_runtime *look_up(const void *code,
                                                          enum ppaml_omp_compiler compiler)
{
    static const char *const libraries[][3] = {
        [PPAML_OMP_GCC] = {"libgomp.so.1"}, [PPAML_OMP_CLANG] = {"libomp.so.5", "libomp.so"}};
    PPAML_KEEP_ERRNO();
    const void *library =
        ppaml_guest_find_next(compiler == PPAML_OMP_GCC ? "GOMP_parallel" : "__kmpc_fork_call",
                              code, libraries[compiler]);
    struct ppaml_omp_runtime found;
#define FIND(name) found.real_##name = ppaml_guest_find(#name, library);
    PPAML_OMP_FUNCTIONS(FIND)
    return add_user(code, &found);
}

const struct ppaml_omp_runtime *ppaml_omp_runtime_of(const void *code,
                                                     enum ppaml_omp_compiler compiler,
                                                     const struct ppaml_omp_runtime *around)
{
    for (const struct user *user = users; user; user = user->next)
        if (user->extent.from <= (uintptr_t)code && (uintptr_t)code < user->extent.to &&
            !user->is_unloaded && serves(&user->runtime, compiler))
            return &user->runtime;
    return around && serves(around, compiler) ? around : look_up(code, compiler);
}

void ppaml_omp_runtimes_forget_unloaded(void)
{
    for (struct user *user = users; user; user = user->next)
        if (!user->is_unloaded && !ppaml_code_is_loaded(&user->extent))
            user->is_unloaded = true;
}
