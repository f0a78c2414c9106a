/* Numbers distinct byte strings 0, 1, 2, ... in order of arrival. */
#ifndef PPAML_BASE_INTERN_H
#define PPAML_BASE_INTERN_H

#include "base/array.h"

#include <stdint.h>

#define PPAML_INTERN_NONE UINT32_MAX

struct ppaml_interned {
    char *bytes; /* a copy that never moves, followed by a NUL */
    uint32_t size, hash;
};

/* Zero-initialise. */
struct ppaml_intern {
    PPAML_ARRAY(struct ppaml_interned) keys;
    uint32_t *slots; /* a key's number plus 1, or 0 */
    size_t slot_count;
};

/* The key's number, new if need be; PPAML_INTERN_NONE if there is no memory. */
uint32_t ppaml_intern_add(struct ppaml_intern *table, const void *key, size_t size);
uint32_t ppaml_intern_add_text(struct ppaml_intern *table, const char *text);

/* The table's copy of the text; NULL if there is no memory. */
const char *ppaml_intern_keep(struct ppaml_intern *table, const char *text);

/* The key's number, or PPAML_INTERN_NONE. */
uint32_t ppaml_intern_find(const struct ppaml_intern *table, const void *key, size_t size);

void ppaml_intern_free(struct ppaml_intern *table);

uint32_t ppaml_intern_hash(const void *key, size_t size);

#endif
