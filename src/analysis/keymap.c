#include "analysis/keymap.h"

#include "base/error.h"

#include <stdlib.h>

static int double_slots(struct ppaml_keymap *map)
{
    struct ppaml_keymap grown = {.used = map->used, .mask = map->slots ? 2 * map->mask + 1 : 63};
    grown.slots = calloc(grown.mask + 1, sizeof *grown.slots);
    if (!grown.slots)
        return ppaml_fail_memory();
    for (size_t i = 0; map->slots && i <= map->mask; i++) {
        if (map->slots[i].value)
            *ppaml_keymap_slot(&grown, map->slots[i].space, map->slots[i].key) = map->slots[i];
    }
    free(map->slots);
    *map = grown;
    return 0;
}

int ppaml_keymap_set(struct ppaml_keymap *map, uint32_t space, uint64_t key, size_t value)
{
    if ((!map->slots || 2 * map->used > map->mask) && double_slots(map) != 0)
        return -ENOMEM;
    struct ppaml_keymap_slot *slot = ppaml_keymap_slot(map, space, key);
    map->used += !slot->value;
    *slot = (struct ppaml_keymap_slot){key, space, (uint32_t)value + 1};
    return 0;
}
