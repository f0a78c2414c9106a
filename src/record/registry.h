/* A tracer's phases, amounts and values by name. The names stay in the journal, and nothing here
 * calls malloc. */
#ifndef PPAML_RECORD_REGISTRY_H
#define PPAML_RECORD_REGISTRY_H

#include "spool/format/journal.h"

struct ppaml_registered {
    const struct ppaml_phase *phase;    /* NULL for one that is excluded */
    const struct ppaml_phase *adopters; /* the same for the latest adopter that asked */
    unsigned kind;                      /* a ppaml_name_kind, or one of the caller's own */
    size_t name_at;                     /* in the journal; 0 in an empty slot */
};

/* Zero-initialise. */
struct ppaml_registry {
    struct ppaml_registered *slots;
    size_t slot_count, names;
};

/* NULL if the name is new. */
struct ppaml_registered *ppaml_registry_find(const struct ppaml_registry *registry,
                                             const struct ppaml_journal *journal, unsigned kind,
                                             const char *name);

/* Makes room for one more name. False without memory. */
bool ppaml_registry_reserve(struct ppaml_registry *registry, const struct ppaml_journal *journal);

void ppaml_registry_add(struct ppaml_registry *registry, const struct ppaml_journal *journal,
                        struct ppaml_registered added);

void ppaml_registry_free(struct ppaml_registry *registry);

#endif
