#include "automatic/openmp/runtime.h"

#include "automatic/symbols/code.h"
#include "base/error.h"

#include <stdatomic.h>
#include <stdlib.h>

/* The code of one file. It is never freed, since another thread may be using it. */
struct user {
    struct ppaml_code_extent extent;
    enum ppaml_omp_compiler compiler;
    struct ppaml_omp_runtime runtime;
    struct user *next;
};

static struct user *_Atomic users;
static struct ppaml_code_extent own;

__attribute__((constructor)) static void set_up(void)
{
    ppaml_code_extent_of((uintptr_t)set_up, &own);
}

static bool holds(struct ppaml_code_extent extent, const void *code)
{
    return extent.from <= (uintptr_t)code && (uintptr_t)code < extent.to;
}

/* Without memory it serves one use. */
static const struct ppaml_omp_runtime *add_user(const void *code, struct user found)
{
    static _Thread_local struct ppaml_omp_runtime passing;
    struct user *user = malloc(sizeof *user);
    if (!user) {
        passing = found.runtime;
        return &passing;
    }
    *user = found;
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
    struct user found = {.compiler = compiler};
#define FIND(name) found.runtime.real_##name = ppaml_guest_find(#name, library);
    PPAML_OMP_FUNCTIONS(FIND)
    /* A region's last call may return straight into the library. */
    add_user(library, found);
    return add_user(code, found);
}

const struct ppaml_omp_runtime *ppaml_omp_runtime_of(const void *code,
                                                     enum ppaml_omp_compiler compiler)
{
    for (const struct user *user = users; user; user = user->next)
        if (user->compiler == compiler && holds(user->extent, code))
            return &user->runtime;
    return holds(own, code) ? NULL : look_up(code, compiler);
}

void ppaml_omp_runtimes_forget(void)
{
    users = NULL;
}
