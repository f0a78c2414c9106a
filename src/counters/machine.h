/* What this machine is. The unit tests link a made-up one in place of machine.c. */
#ifndef PPAML_COUNTERS_MACHINE_H
#define PPAML_COUNTERS_MACHINE_H

#include <stddef.h>
#include <stdint.h>

enum {
    PPAML_MAX_CORE_KINDS = 4
};

enum ppaml_vendor {
    PPAML_VENDOR_OTHER,
    PPAML_VENDOR_INTEL,
    PPAML_VENDOR_AMD,
    PPAML_VENDOR_ARM64 /* `family` is the implementer, and `model` the part number */
};

struct ppaml_machine {
    enum ppaml_vendor vendor;
    unsigned family, model;
    unsigned sve_bits;
    size_t core_kinds;                        /* more than 1 on a hybrid CPU */
    uint32_t pmu_types[PPAML_MAX_CORE_KINDS]; /* of each kind, on a hybrid CPU */
};

const struct ppaml_machine *ppaml_machine_get(void);

/* The number in /proc/sys/kernel/NAME, or `otherwise`. */
int ppaml_machine_sysctl(const char *name, int otherwise);

#endif
