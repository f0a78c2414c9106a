/* Maps addresses to pointers. Finding one takes no lock, and is async-signal-safe. */
#ifndef PPAML_AUTOMATIC_ADDRESS_TABLE_H
#define PPAML_AUTOMATIC_ADDRESS_TABLE_H

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Those that have been outgrown stay, since a thread may be searching them. */
struct ppaml_address_slots {
    size_t mask, used;
    struct ppaml_address_slot {
        const void *_Atomic address;
        void *value;
    } slots[];
};

/* Zero-initialise. */
struct ppaml_address_table {
    struct ppaml_address_slots *_Atomic current;
};

PPAML_INLINE size_t ppaml_address_hash(const void *address)
{
    return (uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

/* NULL if it is not there. */
PPAML_INLINE void *ppaml_address_find(const struct ppaml_address_table *table, const void *address)
{
    const struct ppaml_address_slots *in =
        atomic_load_explicit(&table->current, memory_order_acquire);
    if (PPAML_UNLIKELY(!in))
        return NULL;
    for (size_t at = ppaml_address_hash(address);; at++) {
        const struct ppaml_address_slot *slot = &in->slots[at & in->mask];
        const void *held = atomic_load_explicit(&slot->address, memory_order_acquire);
        if (PPAML_LIKELY(held == address))
            return slot->value;
        if (!held)
            return NULL;
    }
}

/* These two are for one thread at a time. Without memory the first does nothing. */
void ppaml_address_add(struct ppaml_address_table *table, const void *address, void *value);
void ppaml_address_forget(struct ppaml_address_table *table, uintptr_t from, uintptr_t to);

#endif
