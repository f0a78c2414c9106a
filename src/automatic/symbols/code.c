#include "automatic/symbols/code.h"

#include "automatic/guest.h"
#include "automatic/symbols/module_file.h"
#include "automatic/symbols/spare_stack.h"
#include "base/error.h"
#include "base/intern.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

struct module {
    struct ppaml_code_extent extent;
    const char *path; /* one of `paths` */
    struct ppaml_module_file file;
    struct module *next;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct module *modules;
static struct ppaml_intern paths, names;
static PPAML_ARRAY(const char *) first_paths; /* by name */
static char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);
static bool has_looked_for_demangler;

/* ---- The lock ---- */

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

/* Early, so that the fork handlers of open_calls.c run outside these. */
__attribute__((constructor(101))) static void set_up(void)
{
    pthread_atfork(lock, unlock, unlock);
}

/* It gives the lock up meanwhile, as the loader has one of its own. */
static void look_for_demangler(void)
{
    unlock();
    void *found = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    void *library = found ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
    found = library ? dlsym(library, "__cxa_demangle") : found;
    lock();
    demangle = found;
    has_looked_for_demangler = true;
}

void ppaml_code_lock(struct ppaml_shield *shield)
{
    ppaml_shield_raise(shield, PPAML_SHIELD_ALL);
    ppaml_core->begin_own_time();
    lock();
}

void ppaml_code_unlock(const struct ppaml_shield *shield)
{
    unlock();
    ppaml_core->end_own_time();
    ppaml_shield_lower(shield);
}

/* ---- Modules ---- */

/* The extent holds an address in `from` at first. */
static int take_if_it_has(struct dl_phdr_info *info, size_t size, void *wanted)
{
    (void)size;
    struct ppaml_code_extent *found = wanted, extent = {UINTPTR_MAX, 0, info->dlpi_addr};
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        if (part->p_type == PT_LOAD) {
            extent.from = MIN(extent.from, extent.bias + part->p_vaddr);
            extent.to = MAX(extent.to, extent.bias + part->p_vaddr + part->p_memsz);
        }
    }
    if (found->from < extent.from || found->from >= extent.to)
        return false;
    *found = extent;
    return true;
}

bool ppaml_code_extent_of(uintptr_t address, struct ppaml_code_extent *extent)
{
    extent->from = address;
    return dl_iterate_phdr(take_if_it_has, extent);
}

bool ppaml_code_is_loaded(const struct ppaml_code_extent *extent)
{
    struct ppaml_code_extent now;
    return ppaml_code_extent_of(extent->from, &now) && memcmp(&now, extent, sizeof now) == 0;
}

/* The loader's own name for it may be empty, or relative to a folder that the program has left. */
static const char *path_at(uintptr_t address)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    const char *path = NULL;
    char *line = NULL, *at;
    for (size_t size; maps && !path && getline(&line, &size, maps) > 0;) {
        uintptr_t from = strtoull(line, &at, 16), to = strtoull(at + 1, &at, 16);
        line[strcspn(line, "\n")] = '\0';
        if (from <= address && address < to && (at = strchr(at, '/')))
            path = ppaml_intern_keep(&paths, at);
    }
    free(line);
    if (maps)
        fclose(maps);
    return path ?: "";
}

/* NULL for code that no file holds, and without memory. */
static const struct module *module_at(uintptr_t address)
{
    struct module *module = modules;
    while (module && (address < module->extent.from || address >= module->extent.to))
        module = module->next;
    struct ppaml_code_extent extent;
    if (module || !ppaml_code_extent_of(address, &extent) || !(module = malloc(sizeof *module)))
        return module;
    *module = (struct module){extent, path_at(address), .next = modules};
    ppaml_module_file_open(&module->file, module->path);
    return modules = module;
}

void ppaml_code_forget_unloaded(void (*forget)(uintptr_t from, uintptr_t to))
{
    PPAML_KEEP_ERRNO();
    for (struct module **link = &modules, *module; (module = *link);) {
        if (ppaml_code_is_loaded(&module->extent)) {
            link = &module->next;
            continue;
        }
        forget(module->extent.from, module->extent.to);
        *link = module->next;
        ppaml_module_file_close(&module->file);
        free(module);
    }
}

/* ---- Names ---- */

static PPAML_PRINTF(1) char *formatted(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : text;
}

static bool is_mangled(const char *symbol)
{
    return strncmp(symbol, "_Z", 2) == 0;
}

/* As its source has it, and without what compilers add after a dot or linkers after an @. */
static char *readable_name(const char *symbol, bool is_fortran)
{
    char *name = strndup(symbol, 1 + strcspn(symbol + 1, ".@")), *readable = NULL;
    if (!name)
        return NULL;
    const char *procedure = strncmp(name, "__", 2) == 0 ? strstr(name + 2, "_MOD_") : NULL;
    if (procedure)
        readable = formatted("%.*s::%s", (int)(procedure - name - 2), name + 2,
                             procedure + strlen("_MOD_"));
    else if (is_mangled(name) && demangle)
        readable = demangle(name, NULL, NULL, NULL);
    else if (is_fortran && name[strlen(name) - 1] == '_')
        name[strcmp(name, "MAIN__") == 0 ? strlen("MAIN") : strlen(name) - 1] = '\0';
    if (readable)
        free(name);
    return readable ?: name;
}

/* Whether a function of another module has had this name. */
static bool is_taken(const char *name, const struct module *module)
{
    uint32_t number = ppaml_intern_add_text(&names, name);
    if (number == PPAML_INTERN_NONE || !PPAML_RESERVE(&first_paths, number + (size_t)1))
        return false;
    return (first_paths.items[number] = first_paths.items[number] ?: module->path) != module->path;
}

static char *name_of(const struct module *module, const struct ppaml_symbol *symbol,
                     struct ppaml_line line)
{
    char *name = readable_name(symbol->name, line.is_fortran);
    const char *home = !name                    ? NULL
                       : symbol->is_ambiguous   ? line.file ?: symbol->file
                       : is_taken(name, module) ? module->path
                                                : NULL;
    if (!home)
        return name;
    char *longer = formatted("%s (%s)", name, basename(home));
    free(name);
    return longer;
}

struct query {
    const void *code;
    struct ppaml_code_place place;
    bool needs_demangler;
    size_t calls;
};

static void find_place(void *context)
{
    struct query *query = context;
    const struct module *module = module_at((uintptr_t)query->code);
    if (!module) {
        query->place.name = formatted("%p", query->code);
        return;
    }
    uint64_t address = (uintptr_t)query->code - module->extent.bias;
    const struct ppaml_symbol *symbol = ppaml_module_symbol(&module->file, address);
    query->needs_demangler = symbol && is_mangled(symbol->name) && !has_looked_for_demangler;
    if (query->needs_demangler)
        return;
    struct ppaml_line line = ppaml_module_line(&module->file, address);
    const char *file = line.file ?: symbol ? symbol->file : NULL;
    bool is_relative = line.file && *file != '/' && line.folder;
    query->place = (struct ppaml_code_place){
        symbol ? name_of(module, symbol, line)
               : formatted("%s+%#" PRIx64, basename(module->path), address),
        symbol ? address - symbol->address : 0,
        file ? formatted("%s%s%s", is_relative ? line.folder : "", is_relative ? "/" : "", file)
             : NULL,
        (uint32_t)line.number};
}

struct ppaml_code_place ppaml_code_place_of(const void *code)
{
    PPAML_KEEP_ERRNO();
    struct query query = {.code = code};
    ppaml_spare_stack_run(find_place, &query);
    /* Only now, so that a C program is not made to load libstdc++. */
    if (query.needs_demangler) {
        look_for_demangler();
        ppaml_spare_stack_run(find_place, &query);
    }
    return query.place;
}

static void count_calls(void *context)
{
    struct query *query = context;
    const struct module *module = module_at((uintptr_t)query->code);
    if (module && module->file.is_by_clang)
        query->calls =
            ppaml_module_nesting(&module->file, (uintptr_t)query->code - module->extent.bias) ?: 1;
}

size_t ppaml_code_calls_at_handler(const void *code)
{
    PPAML_KEEP_ERRNO();
    struct query query = {.code = code, .calls = SIZE_MAX};
    ppaml_spare_stack_run(count_calls, &query);
    return query.calls;
}
