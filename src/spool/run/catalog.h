/* Everything that a spool says, but for its records. */
#ifndef PPAML_SPOOL_CATALOG_H
#define PPAML_SPOOL_CATALOG_H

#include "base/array.h"
#include "spool/run/lane_reader.h"

struct ppaml_spooled_counter {
    struct ppaml_counter_facts facts;
    const char *name, *description;
};

struct ppaml_spooled_process {
    char *stem; /* the process file's path without its suffix */
    struct ppaml_process_header header;
    struct ppaml_process_facts facts;
    const char *host, *command, *cpu, *clock, *clock_domain, *events, *events_problem;
    PPAML_ARRAY(struct ppaml_spooled_counter) counters;
    PPAML_ARRAY(const char *) phases;
    PPAML_ARRAY(const char *) excluded;
    PPAML_ARRAY(struct ppaml_clock_offset) offsets;
    PPAML_ARRAY(struct ppaml_binding_cost) binding_costs; /* of one phase, the last holds */
    PPAML_ARRAY(struct ppaml_lane_extent) lanes;
    struct ppaml_clock_reading latest;
    uint64_t lived_until; /* the last ticks that it is known to have seen */
    bool running;
    const char *damage; /* of the process file, or NULL */
    char *file;         /* the texts above point into it */
};

/* Gives 0, or a negative errno with a message; either way the process is to be freed. A process
 * whose facts are lost has ticks_per_second 0, and cannot be converted. */
int ppaml_process_load(struct ppaml_spooled_process *process, const char *folder, const char *name);
void ppaml_process_free(struct ppaml_spooled_process *process);

struct ppaml_catalog {
    /* By rank, then by age. Forked children that never recorded are left out. */
    PPAML_ARRAY(struct ppaml_spooled_process) processes;
    int expected_ranks;
    char damage[256]; /* the first that was found, in words, or "" */
};

/* Gives 0, or a negative errno with a message; either way the catalog is to be freed. Only in a
 * `snapshot` can a process be running. */
int ppaml_catalog_load(struct ppaml_catalog *catalog, const char *folder, bool snapshot);
void ppaml_catalog_free(struct ppaml_catalog *catalog);

#endif
