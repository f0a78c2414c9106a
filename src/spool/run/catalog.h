/* Everything that a spool says, but for its records. */
#ifndef PPAML_SPOOL_CATALOG_H
#define PPAML_SPOOL_CATALOG_H

#include "spool/run/spooled_process.h"

struct ppaml_catalog {
    /* By rank, then by age. Forked children that never recorded are left out. */
    PPAML_ARRAY(struct ppaml_spooled_process) processes;
    struct ppaml_run_names names;
    int expected_ranks;
    char damage[256]; /* the first that was found, in words, or "" */
};

/* Gives 0, or a negative errno with a message; either way the catalog is to be freed. Only in a
 * `snapshot` can a process be running, and there the lanes are pinned. */
int ppaml_catalog_load(struct ppaml_catalog *catalog, const char *folder, bool snapshot);
void ppaml_catalog_free(struct ppaml_catalog *catalog);

/* Gives 0 if there is a process to replay, else -ENODATA or -EBADMSG with a message. */
int ppaml_catalog_require_process(const struct ppaml_catalog *catalog, const char *folder);

#endif
