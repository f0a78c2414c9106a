#include "archive/finish.h"

#include "archive/events.h"
#include "base/error.h"
#include "base/file.h"
#include "base/launcher.h"
#include "base/trace_names.h"
#include "spool/run/folder.h"

#include <stdio.h>
#include <stdlib.h>

/* A rank that comes late then knows the archive as its own job's, and does not move it aside. */
static int name_job(struct ppaml_writer *writer, const char *folder)
{
    struct ppaml_run_label label;
    if (ppaml_run_label_read(&label, folder) == 0 && ppaml_is_job_name(label.id))
        OTF2_Archive_SetProperty(writer->archive, PPAML_ANCHOR_JOB, label.id, true);
    return ppaml_writer_status(writer);
}

static int write_archive(struct ppaml_finish *finish, const struct ppaml_layout *layout,
                         const char *folder, const char *destination)
{
    struct ppaml_writer writer;
    struct ppaml_finding_list findings = {0};
    struct ppaml_lanes lanes = {.processes = layout->catalog->processes.items,
                                .assignments = layout->assignments,
                                .count = layout->catalog->processes.count,
                                .progress = finish->progress,
                                .progress_context = finish->progress_context};
    int status = ppaml_writer_open(&writer, destination, layout->locations)
                     ?: ppaml_archive_write_events(destination, lanes, &findings)
                     ?: ppaml_definitions_write(&writer, layout, &findings, &finish->outcome)
                     ?: name_job(&writer, folder);
    int closed = ppaml_writer_close(&writer);
    free(findings.bytes.items);
    return closed ? closed : status;
}

bool ppaml_finish_needs_sync(const struct ppaml_catalog *catalog)
{
    const uint64_t short_run_ns = UINT64_C(10000000000), now = ppaml_clock_ns(CLOCK_REALTIME);
    for (size_t i = 0; i < catalog->processes.count; i++)
        if (catalog->processes.items[i].header.started_ns < now - short_run_ns)
            return true;
    return false;
}

static int convert(struct ppaml_finish *finish, const char *folder, const char *destination)
{
    struct ppaml_catalog catalog;
    int status = ppaml_catalog_load(&catalog, folder, false)
                     ?: ppaml_catalog_require_process(&catalog, folder);
    if (!status) {
        finish->needs_sync = ppaml_finish_needs_sync(&catalog);
        struct ppaml_layout layout;
        if (!(status = ppaml_layout_make(&layout, &catalog)))
            status = write_archive(finish, &layout, folder, destination);
        ppaml_layout_free(&layout);
    }
    ppaml_catalog_free(&catalog);
    return status;
}

void ppaml_finish_tidy(const char *folder)
{
    PPAML_PATH(spent, folder, PPAML_SPOOL_SPENT);
    PPAML_PATH(staging, folder, PPAML_STAGING_FOLDER);
    ppaml_folder_remove(spent);
    ppaml_folder_remove(staging);
}

int ppaml_finish_stage(const char *folder)
{
    ppaml_finish_tidy(folder);
    PPAML_PATH(staging, folder, PPAML_STAGING_FOLDER);
    int status = ppaml_folder_make(staging);
    return status ? ppaml_fail_path(-status, "write the archive in", folder) : 0;
}

static int move(const char *folder, const char *from, const char *to)
{
    PPAML_PATH(source, folder, from);
    PPAML_PATH(target, folder, to);
    return rename(source, target) == 0 ? 0 : -errno;
}

#define UNSTAGE(folder, name) move(folder, PPAML_STAGING_FOLDER "/" name, name)

int ppaml_finish_publish(const char *folder, const struct ppaml_outcome *outcome, bool sync)
{
    PPAML_PATH(staging, folder, PPAML_STAGING_FOLDER);
    int status = sync ? ppaml_folder_sync(staging) : 0;
    if (status)
        return ppaml_fail_path(-status, "write the archive in", folder);
    /* Until the spool goes, in one step, the folder is a run and is finished anew. A damaged spool
     * is kept, since it holds records that the archive lacks. */
    status = ppaml_folder_remove_archive(folder);
    if (status == -EEXIST)
        return ppaml_fail(EEXIST,
                          "something else wrote " PPAML_TRACE_NAME " or " PPAML_TRACE_ANCHOR
                          " in %s; move that away",
                          folder);
    if (status || (status = UNSTAGE(folder, PPAML_TRACE_NAME)) ||
        (status = UNSTAGE(folder, PPAML_TRACE_NAME ".def")) ||
        (ppaml_folder_has(staging, PPAML_TRACE_SUMMARY) &&
         (status = UNSTAGE(folder, PPAML_TRACE_SUMMARY))) ||
        (ppaml_folder_has(staging, PPAML_TRACE_MARKERS) &&
         (status = UNSTAGE(folder, PPAML_TRACE_MARKERS))) ||
        (status = UNSTAGE(folder, PPAML_TRACE_ANCHOR)) ||
        (sync && (status = ppaml_file_sync(folder))) ||
        (status = move(folder, PPAML_SPOOL,
                       outcome->damage[0] ? PPAML_SPOOL_DAMAGED : PPAML_SPOOL_SPENT)))
        return ppaml_fail_path(-status, "move the archive into", folder);
    return 0;
}

int ppaml_finish_run(struct ppaml_finish *finish, const char *folder)
{
    PPAML_PATH(staging, folder, PPAML_STAGING_FOLDER);
    int status = ppaml_finish_stage(folder);
    if (!status)
        status = convert(finish, folder, staging);
    if (!status)
        status = ppaml_finish_publish(folder, &finish->outcome, finish->needs_sync);
    ppaml_finish_tidy(folder);
    return status;
}

int ppaml_finish_explain(int status, const struct ppaml_outcome *outcome, const char *folder)
{
    if (status)
        return ppaml_fail(-status,
                          "%s. What was recorded is kept: then run `ppaml-trace recover %s`",
                          ppaml_last_error(), folder);
    if (outcome->damage[0])
        return ppaml_fail(EBADMSG, "%s lacks some calls, as %s; check the disk", folder,
                          outcome->damage);
    return 0;
}
