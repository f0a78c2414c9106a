#include "archive/communicators.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

bool ppaml_communicators_lack_ranks(const struct ppaml_run_communicators *communicators)
{
    for (size_t i = 0; i < communicators->all.count; i++)
        for (size_t rank = 0; rank < communicators->all.items[i].size; rank++)
            if (communicators->all.items[i].processes[rank] == UINT32_MAX)
                return true;
    return false;
}

void ppaml_define_missing_ranks(struct ppaml_tables *tables)
{
    if (ppaml_communicators_lack_ranks(&tables->layout->communicators))
        DEFINE(Location, PPAML_LOCATION_OF_MISSING_RANKS, TEXT("Missing ranks"),
               OTF2_LOCATION_TYPE_METRIC, 0, 0);
}

static OTF2_GroupRef define_group(struct ppaml_tables *tables, OTF2_GroupType type, uint32_t count,
                                  const uint64_t *members)
{
    DEFINE(Group, tables->next_group, TEXT(""), type, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
           count, members);
    return tables->next_group++;
}

/* Lists each rank's first thread. `places` gets each process's place in that list, and then the
 * missing ranks'. */
static void define_ranks(struct ppaml_tables *tables, uint32_t *places, uint64_t *members)
{
    const struct ppaml_layout *layout = tables->layout;
    for (size_t i = 0; i < layout->communicators.all.count; i++) {
        const struct ppaml_run_communicator *each = &layout->communicators.all.items[i];
        for (size_t rank = 0; rank < each->size; rank++)
            places[MIN(each->processes[rank], layout->catalog->processes.count)] = true;
    }
    uint32_t count = 0;
    for (size_t i = 0; i <= layout->catalog->processes.count; i++) {
        if (!places[i])
            continue;
        members[places[i] = count++] = i < layout->catalog->processes.count
                                           ? layout->assignments[i].first_location
                                           : PPAML_LOCATION_OF_MISSING_RANKS;
    }
    define_group(tables, OTF2_GROUP_TYPE_COMM_LOCATIONS, count, members);
}

static void define_each(struct ppaml_tables *tables, const uint32_t *places, uint64_t *members)
{
    const struct ppaml_run_communicators *communicators = &tables->layout->communicators;
    OTF2_GroupRef self = define_group(tables, OTF2_GROUP_TYPE_COMM_SELF, 0, members);
    for (uint32_t i = 0; i < communicators->all.count; i++) {
        const struct ppaml_run_communicator *each = &communicators->all.items[i];
        for (size_t rank = 0; rank < each->size; rank++)
            members[rank] =
                places[MIN(each->processes[rank], tables->layout->catalog->processes.count)];
        OTF2_GroupRef group =
            each->size == 1 ? self
                            : define_group(tables, OTF2_GROUP_TYPE_COMM_GROUP, each->size, members);
        uint32_t parent =
            ppaml_intern_find(&communicators->keys, &each->parent_key, sizeof each->parent_key);
        char name[32];
        sprintf(name, "Communicator %u", i);
        DEFINE(Comm, i,
               TEXT(each->key == PPAML_KEY_OF_SELF ? "MPI_COMM_SELF"
                    : each->parent_key             ? name
                                                   : "MPI_COMM_WORLD"),
               group, parent < i ? parent : OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    }
}

void ppaml_define_communicators(struct ppaml_tables *tables)
{
    const struct ppaml_layout *layout = tables->layout;
    if (!layout->communicators.all.count)
        return;
    size_t most = layout->catalog->processes.count + 1;
    for (size_t i = 0; i < layout->communicators.all.count; i++)
        most = MAX(most, layout->communicators.all.items[i].size);
    uint32_t *places = calloc(layout->catalog->processes.count + 1, sizeof *places);
    uint64_t *members = calloc(most, sizeof *members);
    if (places && members) {
        define_ranks(tables, places, members);
        define_each(tables, places, members);
    } else {
        tables->out_of_memory = true;
    }
    free(places);
    free(members);
}
