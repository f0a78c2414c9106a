#include "automatic/guest.h"

#include "base/error.h"
#include "base/notice.h"

#include <dlfcn.h>
#include <stdatomic.h>

const struct ppaml_client_services *_Atomic ppaml_core;

bool ppaml_guest_is_tracing(void)
{
    static atomic_flag has_complained = ATOMIC_FLAG_INIT;
    if (PPAML_UNLIKELY(!ppaml_core)) {
        const struct ppaml_client_services *core = ppaml_private_client_services();
        if (strcmp(core->release, PACKAGE_VERSION) != 0) {
            if (!atomic_flag_test_and_set(&has_complained))
                ppaml_notice(
                    "not tracing: libppamltracer is %s, but a library beside it is " PACKAGE_VERSION
                    "; install all from one release",
                    core->release);
            return false;
        }
        ppaml_core = core;
    }
    return __atomic_load_n(&ppaml_default_tracer()->private_state, __ATOMIC_RELAXED) != NULL;
}

/* Not our own definition, which a library that links us would give. What holds the result stays
 * loaded, but not a plugin that only needs that. */
static void *find_in(const char *library, int flags, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | flags), *found = handle ? dlsym(handle, name) : NULL;
    Dl_info theirs, ours;
    bool is_other = found && dladdr(found, &theirs) && dladdr(&ppaml_core, &ours) &&
                    theirs.dli_fbase != ours.dli_fbase;
    if (is_other)
        dlopen(theirs.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (handle)
        ppaml_guest_dlclose(handle);
    return is_other ? found : NULL;
}

int ppaml_guest_dlclose(void *library)
{
    static int (*_Atomic real)(void *);
    /* None comes after it if the C library comes before it, as when a library links this one. */
    if (!real)
        real = dlsym(RTLD_NEXT, "dlclose") ?: dlsym(RTLD_DEFAULT, "dlclose");
    return real(library);
}

void *ppaml_guest_find(const char *name, const void *caller)
{
    PPAML_KEEP_ERRNO();
    void *found = dlsym(RTLD_NEXT, name);
    /* What a plugin has loaded for itself is not among the program's symbols. */
    Dl_info plugin;
    if (!found && caller && dladdr(caller, &plugin))
        found = find_in(plugin.dli_fname, RTLD_NOLOAD, name);
    return found;
}

void *ppaml_guest_find_next(const char *name, const void *caller, const char *const *libraries)
{
    PPAML_KEEP_ERRNO();
    void *found = ppaml_guest_find(name, caller);
    for (; !found && libraries && *libraries; libraries++)
        found = find_in(*libraries, 0, name);
    if (!found)
        ppaml_notice("cannot find %s; link its library after -Wl,--no-as-needed", name);
    return found;
}
