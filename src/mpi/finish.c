#include "mpi/finish.h"

#include "archive/events.h"
#include "archive/finish.h"
#include "base/error.h"
#include "base/file.h"
#include "base/trace_names.h"
#include "mpi/handout.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int convert_one(const char *staging, const struct ppaml_spooled_process *process,
                       const struct ppaml_assignment *assignment,
                       struct ppaml_finding_list *findings)
{
    struct ppaml_lanes lanes = {.processes = process, .assignments = assignment, .count = 1};
    return ppaml_archive_write_events(staging, lanes, findings);
}

static int convert(const char *staging, const struct ppaml_handout *handout,
                   struct ppaml_finding_list *findings)
{
    PPAML_PATH(event_files, staging, PPAML_TRACE_NAME);
    ppaml_folder_refresh(event_files);
    int status = convert_one(staging, &handout->process, &handout->part->assignment, findings);
    for (size_t i = 0; i < handout->catalog.processes.count && !status; i++)
        if (!handout->handed_out[i])
            status = convert_one(staging, &handout->catalog.processes.items[i],
                                 &handout->layout.assignments[i], findings);
    return status;
}

static int define(struct ppaml_peers *peers, struct ppaml_writer *writer,
                  const struct ppaml_handout *handout, const struct ppaml_finding_list *mine,
                  struct ppaml_outcome *outcome)
{
    struct iovec all;
    int status =
        ppaml_peers_gather(peers, (struct iovec){mine->bytes.items, mine->bytes.count}, &all);
    if (!status) {
        struct ppaml_finding_list findings = {
            .bytes = {.items = all.iov_base, .count = all.iov_len}};
        if (ppaml_peers_lead(peers))
            status = ppaml_definitions_write(writer, &handout->layout, &findings, outcome);
        status = ppaml_peers_agree(peers, status);
    }
    free(all.iov_base);
    return status;
}

/* Each rank writes its event files, and the leader the rest. */
static int write_archive(struct ppaml_peers *peers, const struct ppaml_handout *handout,
                         const char *staging, struct ppaml_outcome *outcome)
{
    bool leads = ppaml_peers_lead(peers);
    struct ppaml_writer writer;
    struct ppaml_finding_list findings = {0};
    int status = leads ? ppaml_writer_open(&writer, staging, handout->layout.locations) : 0;
    status = ppaml_peers_agree(peers, status)
                 ?: ppaml_peers_agree(peers, convert(staging, handout, &findings))
                 ?: define(peers, &writer, handout, &findings, outcome);
    free(findings.bytes.items);
    const char *message = strdupa(ppaml_last_error());
    int closed = leads ? ppaml_writer_close(&writer) : 0;
    return status ? ppaml_fail(-status, "%s", message) : ppaml_peers_agree(peers, closed);
}

/* Removing a large file takes time too. What this misses, the leader removes. */
static void remove_spent_blocks(const struct ppaml_handout *handout, const char *folder)
{
    for (size_t i = 0; i < handout->process.lanes.count; i++)
        ppaml_lane_remove_spent(&handout->process.lanes.items[i], folder);
}

/* Only its own host can write out what a rank has left in that host's cache. */
static int sync_own_files(const struct ppaml_assignment *assignment, const char *staging)
{
    static const char *const suffixes[] = {"evt", "def"};
    int status = 0;
    for (uint64_t i = 0; i < assignment->locations * PPAML_LENGTH(suffixes) && !status; i++) {
        char name[64];
        sprintf(name, PPAML_TRACE_NAME "/%" PRIu64 ".%s",
                assignment->first_location + i / PPAML_LENGTH(suffixes),
                suffixes[i % PPAML_LENGTH(suffixes)]);
        PPAML_PATH(path, staging, name);
        status = ppaml_file_sync(path);
    }
    return status ? ppaml_fail_path(-status, "write the archive in", staging) : 0;
}

static int replace_spool(struct ppaml_peers *peers, const struct ppaml_handout *handout,
                         const char *folder, struct ppaml_outcome *outcome)
{
    bool leads = ppaml_peers_lead(peers);
    bool sync = leads && ppaml_finish_needs_sync(&handout->catalog);
    ppaml_peers_share(peers, &sync, sizeof sync);
    int status = ppaml_peers_agree(peers, leads ? ppaml_finish_stage(folder) : 0);
    if (status)
        return status;
    /* Each rank goes by its own path: hosts may mount the folder in different places. */
    PPAML_PATH(staging, folder, PPAML_STAGING_FOLDER);
    status = write_archive(peers, handout, staging, outcome);
    if (!status && sync)
        status = ppaml_peers_agree(peers, sync_own_files(&handout->part->assignment, staging));
    return status
               ?: ppaml_peers_agree(peers, leads ? ppaml_finish_publish(folder, outcome, sync) : 0);
}

int ppaml_finish_together(struct ppaml_peers *peers, const char *folder, const char *member,
                          struct ppaml_outcome *outcome)
{
    struct ppaml_handout handout;
    int status = ppaml_handout_make(&handout, peers, folder, member);
    if (!status)
        status = replace_spool(peers, &handout, folder, outcome);
    if (!status) {
        remove_spent_blocks(&handout, folder);
        status = ppaml_peers_agree(peers, 0);
    }
    if (ppaml_peers_lead(peers))
        ppaml_finish_tidy(folder);
    ppaml_handout_free(&handout);
    return status;
}
