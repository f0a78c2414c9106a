#include "base/intern.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

uint32_t ppaml_intern_hash(const void *key, size_t size)
{
    const unsigned char *bytes = key;
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3;
    return (uint32_t)(hash ^ hash >> 32);
}

static uint32_t *slot_of(const struct ppaml_intern *table, const void *key, size_t size,
                         uint32_t hash)
{
    for (size_t at = hash;; at++) {
        uint32_t *slot = &table->slots[at & (table->slot_count - 1)];
        if (!*slot)
            return slot;
        const struct ppaml_interned *held = &table->keys.items[*slot - 1];
        if (held->hash == hash && held->size == size && memcmp(held->bytes, key, size) == 0)
            return slot;
    }
}

static bool double_slots(struct ppaml_intern *table)
{
    size_t count = table->slot_count ? 2 * table->slot_count : 16;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
    for (size_t i = 0; i < table->keys.count; i++) {
        const struct ppaml_interned *key = &table->keys.items[i];
        *slot_of(table, key->bytes, key->size, key->hash) = (uint32_t)i + 1;
    }
    return true;
}

uint32_t ppaml_intern_add(struct ppaml_intern *table, const void *key, size_t size)
{
    if (2 * table->keys.count >= table->slot_count && !double_slots(table))
        return PPAML_INTERN_NONE;
    uint32_t hash = ppaml_intern_hash(key, size);
    uint32_t *slot = slot_of(table, key, size, hash);
    if (!*slot) {
        char *copy = malloc(size + 1);
        struct ppaml_interned *added = copy ? PPAML_PUSH(&table->keys) : NULL;
        if (!added) {
            free(copy);
            return PPAML_INTERN_NONE;
        }
        *(char *)mempcpy(copy, key, size) = '\0';
        *added = (struct ppaml_interned){copy, (uint32_t)size, hash};
        *slot = (uint32_t)table->keys.count;
    }
    return *slot - 1;
}

uint32_t ppaml_intern_add_text(struct ppaml_intern *table, const char *text)
{
    return ppaml_intern_add(table, text, strlen(text));
}

const char *ppaml_intern_keep(struct ppaml_intern *table, const char *text)
{
    uint32_t number = ppaml_intern_add_text(table, text);
    return number == PPAML_INTERN_NONE ? NULL : table->keys.items[number].bytes;
}

uint32_t ppaml_intern_find(const struct ppaml_intern *table, const void *key, size_t size)
{
    if (!table->slot_count)
        return PPAML_INTERN_NONE;
    return *slot_of(table, key, size, ppaml_intern_hash(key, size)) - 1;
}

void ppaml_intern_free(struct ppaml_intern *table)
{
    for (size_t i = 0; i < table->keys.count; i++)
        free(table->keys.items[i].bytes);
    free(table->keys.items);
    free(table->slots);
    *table = (struct ppaml_intern){0};
}
