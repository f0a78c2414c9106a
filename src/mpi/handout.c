#include "mpi/handout.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

/* What a rank read in its own files. A file server's caches could show the leader something else.
 */
struct request {
    char member[PPAML_PROCESS_NAME_MAX];
    int rank;
    uint32_t threads;
    uint64_t phases, communicators;
};

static size_t part_size(size_t phases, size_t communicators)
{
    return sizeof(struct ppaml_rank_part) + (phases + communicators) * sizeof(uint32_t);
}

int ppaml_handout_fail_apart(int rank)
{
    return ppaml_fail(EXDEV,
                      "cannot see the files of rank %d, which has another folder or disk; give all "
                      "ranks one base on a shared file system, or copy their folders into one",
                      rank);
}

/* Requests and processes are both in order of rank, so each search goes on from the last. */
static size_t find_process(const struct ppaml_catalog *catalog, size_t from, const char *member)
{
    while (from < catalog->processes.count &&
           strcmp(basename(catalog->processes.items[from].stem), member) != 0)
        from++;
    return from;
}

static int pack_parts(struct ppaml_handout *handout, const struct request *requests, size_t count,
                      char *parts)
{
    for (size_t i = 0, at = 0; i < count; i++) {
        at = find_process(&handout->catalog, at, requests[i].member);
        if (at == handout->catalog.processes.count)
            return ppaml_handout_fail_apart(requests[i].rank);
        const struct ppaml_spooled_process *process = &handout->catalog.processes.items[at];
        if (process->phases != requests[i].phases ||
            process->header.threads != requests[i].threads ||
            process->communicators.count != requests[i].communicators)
            return ppaml_fail(ESTALE, "the file system shows an old copy of rank %d's files; wait",
                              requests[i].rank);
        struct ppaml_rank_part part = {handout->layout.assignments[at]};
        parts = mempcpy(parts, &part, sizeof part);
        ppaml_assignment_list_regions(&part.assignment, process, (void *)parts);
        parts = mempcpy(parts + process->phases * sizeof(uint32_t), part.assignment.communicators,
                        process->communicators.count * sizeof(uint32_t));
        handout->handed_out[at] = true;
    }
    return 0;
}

/* `parts` is to be freed. */
static int lay_out(struct ppaml_handout *handout, const char *folder,
                   const struct request *requests, size_t count, char **parts)
{
    int status = ppaml_catalog_load(&handout->catalog, folder, false);
    if (status || (status = ppaml_layout_make(&handout->layout, &handout->catalog)))
        return status;
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += part_size(requests[i].phases, requests[i].communicators);
    *parts = malloc(size + 1);
    handout->handed_out = calloc(handout->catalog.processes.count + 1, sizeof *handout->handed_out);
    return *parts && handout->handed_out ? pack_parts(handout, requests, count, *parts)
                                         : ppaml_fail_memory();
}

static int hand_out(struct ppaml_handout *handout, struct ppaml_peers *peers, const char *folder,
                    const char *member)
{
    struct request mine = {.rank = peers->rank,
                           .threads = handout->process.header.threads,
                           .phases = handout->process.phases,
                           .communicators = handout->process.communicators.count};
    snprintf(mine.member, sizeof mine.member, "%s", member);
    struct iovec requests;
    char *parts = NULL;
    int status = ppaml_peers_gather(peers, (struct iovec){&mine, sizeof mine}, &requests);
    if (!status) {
        if (ppaml_peers_lead(peers))
            status = lay_out(handout, folder, requests.iov_base, (size_t)peers->count, &parts);
        status = ppaml_peers_agree(peers, status);
    }
    if (!status)
        status = ppaml_peers_scatter(
            peers, parts,
            (struct iovec){handout->part, part_size(mine.phases, mine.communicators)});
    free(requests.iov_base);
    free(parts);
    return status;
}

int ppaml_handout_make(struct ppaml_handout *handout, struct ppaml_peers *peers, const char *folder,
                       const char *member)
{
    *handout = (struct ppaml_handout){0};
    int status = ppaml_process_load(&handout->process, &handout->names, folder, member);
    if (!status && !(handout->part = malloc(
                         part_size(handout->process.phases, handout->process.communicators.count))))
        status = ppaml_fail_memory();
    if ((status = ppaml_peers_agree(peers, status)) || !handout->part ||
        (status = hand_out(handout, peers, folder, member)))
        return status;
    /* The rank has read no names but those of its own phases, and in their order. */
    handout->part->assignment.region_of_name = handout->part->numbers;
    handout->part->assignment.communicators = handout->part->numbers + handout->process.phases;
    return 0;
}

void ppaml_handout_free(struct ppaml_handout *handout)
{
    free(handout->handed_out);
    ppaml_layout_free(&handout->layout);
    ppaml_catalog_free(&handout->catalog);
    free(handout->part);
    ppaml_process_free(&handout->process);
    ppaml_run_names_free(&handout->names);
}
