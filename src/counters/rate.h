/* The arithmetic of rates, apart from the counters. */
#ifndef PPAML_COUNTERS_RATE_H
#define PPAML_COUNTERS_RATE_H

#include <ppaml/counters.h>

enum ppaml_rate_unit {
    PPAML_PER_CPU_SECOND,
    PPAML_MILLIONS_PER_CPU_SECOND,
    PPAML_PER_CYCLE
};

struct ppaml_rate_reading {
    uint64_t real_ns, cpu_ns, count, cycles;
};

ppaml_rate_t ppaml_rate_between(const struct ppaml_rate_reading *before,
                                const struct ppaml_rate_reading *after, enum ppaml_rate_unit unit);

#endif
