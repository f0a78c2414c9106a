#include "automatic/address_table.h"

#include "base/pages.h"

enum {
    FIRST_SLOTS = 1024,
    SLOTS_AN_ADDRESS = 4, /* at least, so that most searches take one step */
};

/* In the slot of one that was forgotten. */
static const char gone;

static void put(struct ppaml_address_slots *in, const void *address, void *value)
{
    size_t at = ppaml_address_hash(address);
    while (in->slots[at & in->mask].address)
        at++;
    in->slots[at & in->mask].value = value;
    in->slots[at & in->mask].address = address;
    in->used++;
}

static struct ppaml_address_slots *copy_with_room(const struct ppaml_address_slots *old)
{
    size_t count = FIRST_SLOTS, live = 0;
    for (size_t i = 0; old && i <= old->mask; i++)
        live += old->slots[i].address && old->slots[i].address != &gone;
    while (count < live * 2 * SLOTS_AN_ADDRESS)
        count *= 2;
    struct ppaml_address_slots *copy = ppaml_pages_take(sizeof *copy + count * sizeof *copy->slots);
    if (!copy)
        return NULL;
    copy->mask = count - 1;
    for (size_t i = 0; old && i <= old->mask; i++)
        if (old->slots[i].address && old->slots[i].address != &gone)
            put(copy, old->slots[i].address, old->slots[i].value);
    return copy;
}

void ppaml_address_add(struct ppaml_address_table *table, const void *address, void *value)
{
    struct ppaml_address_slots *in = table->current;
    if ((!in || in->used * SLOTS_AN_ADDRESS > in->mask) && !(in = copy_with_room(in)))
        return;
    put(in, address, value);
    table->current = in;
}

void ppaml_address_forget(struct ppaml_address_table *table, uintptr_t from, uintptr_t to)
{
    struct ppaml_address_slots *in = table->current;
    for (size_t i = 0; in && i <= in->mask; i++)
        if ((uintptr_t)in->slots[i].address - from < to - from)
            in->slots[i].address = &gone;
}
