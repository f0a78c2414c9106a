#include "calls/communicators.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    RANKS_MAX = 1 << 24
};

/* Gives its number, or PPAML_INTERN_NONE without memory. A forked child repeats its parent's names,
 * and comes after it. */
static uint32_t take_name(struct ppaml_run_communicators *communicators, const char *name,
                          uint32_t process)
{
    unsigned long long key = 0, parent_key = 0;
    unsigned rank = 0, size = 0;
    sscanf(name, PPAML_COMMUNICATOR_FORMAT, &key, &rank, &size,
           &parent_key); /* NOLINT(cert-err34-c) */
    uint32_t number = ppaml_intern_add(&communicators->keys, &key, sizeof key);
    if (number == communicators->all.count) {
        size = MIN(MAX(size, 1), RANKS_MAX);
        struct ppaml_run_communicator added = {key, parent_key, size,
                                               malloc(size * sizeof(uint32_t))};
        if (!added.processes || !PPAML_APPEND(&communicators->all, added)) {
            free(added.processes);
            return PPAML_INTERN_NONE;
        }
        memset(added.processes, 0xFF, size * sizeof(uint32_t));
    }
    if (number != PPAML_INTERN_NONE && rank < communicators->all.items[number].size) {
        uint32_t *member = &communicators->all.items[number].processes[rank];
        *member = MIN(*member, process);
    }
    return number;
}

int ppaml_communicators_gather(struct ppaml_run_communicators *communicators,
                               const struct ppaml_catalog *catalog)
{
    size_t names = 0;
    for (size_t i = 0; i < catalog->processes.count; i++)
        names += catalog->processes.items[i].communicators.count;
    uint32_t *number = communicators->numbers = calloc(names + 1, sizeof *number);
    for (uint32_t i = 0; number && i < catalog->processes.count; i++) {
        const struct ppaml_name_list *own = &catalog->processes.items[i].communicators;
        for (size_t j = 0; j < own->count; j++)
            if ((*number++ = take_name(communicators, own->items[j], i)) == PPAML_INTERN_NONE)
                return ppaml_fail_memory();
    }
    return number ? 0 : ppaml_fail_memory();
}

void ppaml_communicators_free(struct ppaml_run_communicators *communicators)
{
    for (size_t i = 0; i < communicators->all.count; i++)
        free(communicators->all.items[i].processes);
    free(communicators->all.items);
    free(communicators->numbers);
    ppaml_intern_free(&communicators->keys);
}
