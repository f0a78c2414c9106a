/* The names that the program gives with no tracer at hand. They last as long as the process.
 * Finding one takes no lock, and adding one calls no malloc. */
#ifndef PPAML_RECORD_NAMES_H
#define PPAML_RECORD_NAMES_H

#include "base/origin.h"
#include "spool/format/files.h"

#include <ppaml/tracer.h>
#include <stdbool.h>

enum {
    PPAML_NAMES_MAX = 1 << 18,
    PPAML_RECENT_NAMES = 512
};

struct ppaml_named {
    ppaml_phase_t handle; /* in the default tracer; its spare field is the name's number */
    const struct ppaml_phase_origin *_Atomic origin; /* or NULL */
    enum ppaml_name_kind kind;
    _Atomic bool was_bound; /* else its handle is inert only because it is new */
    char name[];
};

/* From 1. */
extern struct ppaml_named *_Atomic ppaml_names_by_number[PPAML_NAMES_MAX + 1];

/* By the address of the text, which is most often a literal. */
extern struct ppaml_named *_Atomic ppaml_recent_names[PPAML_RECENT_NAMES];

PPAML_INLINE struct ppaml_named *_Atomic *ppaml_names_recent(enum ppaml_name_kind kind,
                                                             const char *name)
{
    return &ppaml_recent_names[((uintptr_t)name + kind) * UINT64_C(0x9e3779b97f4a7c15) >> 55];
}

/* NULL if it is not known, or only not at hand. */
PPAML_INLINE struct ppaml_named *ppaml_names_find_recent(enum ppaml_name_kind kind,
                                                         const char *name)
{
    struct ppaml_named *named =
        atomic_load_explicit(ppaml_names_recent(kind, name), memory_order_acquire);
    return named && name && named->kind == kind && strcmp(named->name, name) == 0 ? named : NULL;
}

/* Finds or adds it. Gives 0, or a negative errno with a message. */
int ppaml_names_take(enum ppaml_name_kind kind, const char *name, struct ppaml_named **named);

/* Gives it a copy of the origin, unless it has one or there is no memory. True if it did. */
bool ppaml_names_describe(struct ppaml_named *named, const struct ppaml_phase_origin *origin);

/* In the order of their arrival. NULL stands before the first and after the last. */
struct ppaml_named *ppaml_names_after(const struct ppaml_named *named);

#endif
