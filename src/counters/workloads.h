/* Work of a known size, against which a machine's counters can be checked. */
#ifndef PPAML_COUNTERS_WORKLOADS_H
#define PPAML_COUNTERS_WORKLOADS_H

#include <stdbool.h>
#include <stdint.h>

struct ppaml_workload {
    const char *name, *event;
    /* False if it cannot run on this machine. What it adds to the count besides `per_turn` for each
     * turn is the same in every run but the first. `turns` is at least 1. */
    bool (*run)(uint64_t turns);
    uint64_t turns, per_turn;
    double tolerance; /* the relative error to allow: interrupts add to some CPUs' counts */
};

/* Ended by a NULL name. */
extern const struct ppaml_workload ppaml_workloads[];

#endif
