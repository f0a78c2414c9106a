#include "record/registry.h"

#include "base/intern.h"
#include "base/pages.h"

enum {
    FIRST_SLOTS = 256
};

static const char *name_of(const struct ppaml_journal *journal, const struct ppaml_registered *slot)
{
    return (const char *)journal->bytes.items + slot->name_at;
}

static struct ppaml_registered *slot_of(const struct ppaml_registry *registry,
                                        const struct ppaml_journal *journal, unsigned kind,
                                        const char *name)
{
    for (size_t at = ppaml_intern_hash(name, strlen(name));; at++) {
        struct ppaml_registered *slot = &registry->slots[at & (registry->slot_count - 1)];
        if (!slot->name_at || (slot->kind == kind && strcmp(name_of(journal, slot), name) == 0))
            return slot;
    }
}

struct ppaml_registered *ppaml_registry_find(const struct ppaml_registry *registry,
                                             const struct ppaml_journal *journal, unsigned kind,
                                             const char *name)
{
    struct ppaml_registered *slot = registry->slots ? slot_of(registry, journal, kind, name) : NULL;
    return slot && slot->name_at ? slot : NULL;
}

bool ppaml_registry_reserve(struct ppaml_registry *registry, const struct ppaml_journal *journal)
{
    if (2 * registry->names < registry->slot_count)
        return true;
    struct ppaml_registry grown = {.slot_count = 2 * registry->slot_count ?: FIRST_SLOTS};
    if (!(grown.slots = ppaml_pages_take(grown.slot_count * sizeof *grown.slots)))
        return false;
    for (size_t i = 0; i < registry->slot_count; i++)
        if (registry->slots[i].name_at)
            ppaml_registry_add(&grown, journal, registry->slots[i]);
    ppaml_registry_free(registry);
    *registry = grown;
    return true;
}

void ppaml_registry_add(struct ppaml_registry *registry, const struct ppaml_journal *journal,
                        struct ppaml_registered added)
{
    *slot_of(registry, journal, added.kind, name_of(journal, &added)) = added;
    registry->names++;
}

void ppaml_registry_free(struct ppaml_registry *registry)
{
    ppaml_pages_give_back(registry->slots, registry->slot_count * sizeof *registry->slots);
}
