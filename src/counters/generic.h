/* The names that mean the same on every CPU: perf's, and PAPI's presets as aliases. */
#ifndef PPAML_COUNTERS_GENERIC_H
#define PPAML_COUNTERS_GENERIC_H

#include "counters/event.h"

/* The type of a derived FLOP event, whose config is a ppaml_precision_t. */
#define PPAML_TYPE_FLOPS UINT32_MAX

struct ppaml_generic {
    const char *name;
    uint32_t type;
    uint64_t config;
    const char *native;
    const char *description;
    const char *aliases[3]; /* ended by NULL */
};

/* Ended by a NULL name. */
extern const struct ppaml_generic ppaml_generics[];

/* By name or alias, in any letter case; or NULL. */
const struct ppaml_generic *ppaml_generic_find(const char *name);

/* By the kernel's name, such as PERF_COUNT_HW_CPU_CYCLES; or NULL. */
const struct ppaml_generic *ppaml_generic_find_native(const char *native);

void ppaml_generic_suggest(struct ppaml_hint *hint);

#endif
