/* Puts the run's communicators together from what each process says of its own place in them. */
#ifndef PPAML_CALLS_COMMUNICATORS_H
#define PPAML_CALLS_COMMUNICATORS_H

#include "spool/run/catalog.h"

struct ppaml_run_communicator {
    uint64_t key, parent_key;
    uint32_t size;
    uint32_t *processes; /* by rank: a place in the catalog, or UINT32_MAX if it is missing */
};

/* Zero-initialise. A process names a parent before its children, so it has the lower number. */
struct ppaml_run_communicators {
    struct ppaml_intern keys;
    PPAML_ARRAY(struct ppaml_run_communicator) all;
    uint32_t *numbers; /* of each process's names, one process after another */
};

/* Gives 0, or -ENOMEM with a message; either way they are to be freed. */
int ppaml_communicators_gather(struct ppaml_run_communicators *communicators,
                               const struct ppaml_catalog *catalog);
void ppaml_communicators_free(struct ppaml_run_communicators *communicators);

#endif
