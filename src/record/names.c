#include "record/names.h"

#include "base/error.h"
#include "base/intern.h"
#include "base/pages.h"
#include "record/process_lock.h"

#include <limits.h>
#include <sys/param.h>

enum {
    FIRST_SLOTS = 256,
    POOL_BYTES = 64 * 1024
};

/* One that has been outgrown stays, since a thread may be searching it. */
struct table {
    size_t slot_count;
    struct ppaml_named *_Atomic slots[];
};

struct ppaml_named *_Atomic ppaml_recent_names[PPAML_RECENT_NAMES];
struct ppaml_named *_Atomic ppaml_names_by_number[PPAML_NAMES_MAX + 1];
static struct table *_Atomic table;

/* Under the process lock: */
static size_t count, pool_bytes;
static char *pool;

static struct ppaml_named *_Atomic *slot_of(struct table *in, enum ppaml_name_kind kind,
                                            const char *name)
{
    for (size_t at = ppaml_intern_hash(name, strlen(name));; at++) {
        struct ppaml_named *_Atomic *slot = &in->slots[at & (in->slot_count - 1)], *named = *slot;
        if (!named || (named->kind == kind && strcmp(named->name, name) == 0))
            return slot;
    }
}

/* A slot that was free may have been taken for another name since it was looked at. */
static struct ppaml_named *find(enum ppaml_name_kind kind, const char *name)
{
    struct table *in = table;
    struct ppaml_named *named = in ? *slot_of(in, kind, name) : NULL;
    return named && named->kind == kind && strcmp(named->name, name) == 0 ? named : NULL;
}

/* Zeroed, or NULL. */
static void *take_from_pool(size_t bytes)
{
    bytes = roundup(bytes, sizeof(void *));
    if (bytes > pool_bytes)
        pool_bytes = (pool = ppaml_pages_take(POOL_BYTES)) ? POOL_BYTES : 0;
    if (!pool)
        return NULL;
    pool_bytes -= bytes;
    return (pool += bytes) - bytes;
}

static bool reserve_slot(void)
{
    if (table && 2 * count < table->slot_count)
        return true;
    size_t slot_count = table ? 2 * table->slot_count : FIRST_SLOTS;
    struct table *grown = ppaml_pages_take(sizeof *grown + slot_count * sizeof *grown->slots);
    if (!grown)
        return false;
    grown->slot_count = slot_count;
    for (struct ppaml_named *named = NULL; (named = ppaml_names_after(named));)
        *slot_of(grown, named->kind, named->name) = named;
    table = grown;
    return true;
}

static int add(enum ppaml_name_kind kind, const char *name, struct ppaml_named **named)
{
    size_t size = strlen(name) + 1;
    if (count == PPAML_NAMES_MAX)
        return -ENOSPC;
    if (!reserve_slot() || !(*named = take_from_pool(sizeof **named + size)))
        return -ENOMEM;
    (*named)->kind = kind;
    memcpy((*named)->name, name, size);
    (*named)->handle.private_unused = (uint32_t)++count;
    ppaml_names_by_number[count] = *named;
    *slot_of(table, kind, name) = *named;
    return 0;
}

int ppaml_names_take(enum ppaml_name_kind kind, const char *name, struct ppaml_named **named)
{
    if (!name)
        return ppaml_fail(EINVAL, "a name is NULL; give a string");
    size_t most = ppaml_name_is_of_phase(kind) ? PPAML_NAME_MAX : PPAML_AMOUNT_NAME_MAX;
    if (strnlen(name, most + 1) > most)
        return ppaml_fail(ENAMETOOLONG, "a name is over %zu bytes; use a shorter one", most);
    int status = 0;
    if (!(*named = find(kind, name))) {
        struct ppaml_shield lock;
        ppaml_process_lock(&lock);
        status = (*named = find(kind, name)) ? 0 : add(kind, name, named);
        ppaml_process_unlock(&lock);
    }
    if (status == -ENOSPC)
        return ppaml_fail(ENOSPC,
                          "there are already %d names; put what varies in a size or a value",
                          PPAML_NAMES_MAX);
    if (status < 0)
        return ppaml_fail_memory();
    if ((*named)->was_bound)
        atomic_store_explicit(ppaml_names_recent(kind, name), *named, memory_order_release);
    return status;
}

bool ppaml_names_describe(struct ppaml_named *named, const struct ppaml_phase_origin *origin)
{
    if (named->origin)
        return false;
    size_t length = origin->source.file ? strnlen(origin->source.file, PATH_MAX) : 0;
    struct ppaml_shield lock;
    ppaml_process_lock(&lock);
    struct ppaml_phase_origin *copy =
        named->origin ? NULL : take_from_pool(sizeof *copy + length + 1);
    if (copy) {
        *copy = *origin;
        copy->source.file = length ? memcpy(copy + 1, origin->source.file, length) : NULL;
        named->origin = copy;
    }
    ppaml_process_unlock(&lock);
    return copy != NULL;
}

struct ppaml_named *ppaml_names_after(const struct ppaml_named *named)
{
    uint32_t number = named ? named->handle.private_unused : 0;
    return number < PPAML_NAMES_MAX ? ppaml_names_by_number[number + 1] : NULL;
}
