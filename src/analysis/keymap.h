/* Maps a pair of integers to an index, quickly enough to ask at every event. */
#ifndef PPAML_ANALYSIS_KEYMAP_H
#define PPAML_ANALYSIS_KEYMAP_H

#include <stddef.h>
#include <stdint.h>

#define PPAML_NONE UINT32_MAX

struct ppaml_keymap_slot {
    uint64_t key;
    uint32_t space;
    uint32_t value; /* plus 1, so that a zeroed slot gives PPAML_NONE */
};

/* Zero-initialise; free(map.slots) releases it. */
struct ppaml_keymap {
    struct ppaml_keymap_slot *slots;
    size_t used, mask;
};

static inline struct ppaml_keymap_slot *ppaml_keymap_slot(const struct ppaml_keymap *map,
                                                          uint32_t space, uint64_t key)
{
    uint64_t hash = (key ^ key >> 32 ^ (uint64_t)space << 27) * 0x9e3779b97f4a7c15;
    for (size_t at = hash >> 32;; at++) {
        struct ppaml_keymap_slot *slot = &map->slots[at & map->mask];
        if ((slot->key == key && slot->space == space) || !slot->value)
            return slot;
    }
}

/* The value, or PPAML_NONE. */
static inline uint32_t ppaml_keymap_find(const struct ppaml_keymap *map, uint32_t space,
                                         uint64_t key)
{
    return map->slots ? ppaml_keymap_slot(map, space, key)->value - 1 : PPAML_NONE;
}

/* Adds or replaces. Gives 0, or -ENOMEM with a message. */
int ppaml_keymap_set(struct ppaml_keymap *map, uint32_t space, uint64_t key, size_t value);

#endif
