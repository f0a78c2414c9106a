#include "archive/finish.h"

#include "archive/convert.h"
#include "base/error.h"
#include "base/file.h"
#include "base/trace_names.h"
#include "spool/run/folder.h"

#include <stdio.h>
#include <stdlib.h>

static int write_archive(struct ppaml_finish *finish, const struct ppaml_layout *layout,
                         const char *destination)
{
    struct ppaml_writer writer;
    struct ppaml_finding_list findings = {0};
    struct ppaml_replay_context context = {.writer = &writer,
                                           .progress = finish->progress,
                                           .progress_context = finish->progress_context};
    int status = ppaml_writer_open(&writer, destination, layout->locations);
    if (!status)
        status = ppaml_writer_begin_locations(&writer, NULL, NULL);
    if (!status)
        status =
            ppaml_convert_processes(&context, layout->catalog->processes.items, layout->assignments,
                                    layout->catalog->processes.count, &findings);
    if (!status)
        status = ppaml_writer_end_locations(&writer);
    if (!status)
        status = ppaml_definitions_write(&writer, layout, &findings, &finish->outcome);
    int closed = ppaml_writer_close(&writer);
    free(findings.bytes.items);
    return closed ? closed : status;
}

static int convert(struct ppaml_finish *finish, const char *folder, const char *destination,
                   bool snapshot)
{
    struct ppaml_catalog catalog;
    int status = ppaml_catalog_load(&catalog, folder, snapshot);
    if (!status && !catalog.processes.count)
        status =
            catalog.damage[0]
                ? ppaml_fail(EBADMSG, "nothing in %s can be read, as %s; run the program again",
                             folder, catalog.damage)
                : ppaml_fail(ENODATA,
                             "no process recorded anything in %s; does the program call "
                             "ppaml_tracer_init?",
                             folder);
    if (!status) {
        struct ppaml_layout layout;
        if (!(status = ppaml_layout_make(&layout, &catalog)))
            status = write_archive(finish, &layout, destination);
        ppaml_layout_free(&layout);
    }
    ppaml_catalog_free(&catalog);
    return status;
}

void ppaml_finish_tidy(const char *folder)
{
    char path[PATH_MAX];
    if (ppaml_path_join(path, folder, PPAML_SPOOL_SPENT) == 0)
        ppaml_folder_remove(path);
    if (ppaml_path_join(path, folder, PPAML_STAGING_FOLDER) == 0)
        ppaml_folder_remove(path);
}

int ppaml_finish_stage(char staging[PATH_MAX], const char *folder)
{
    ppaml_finish_tidy(folder);
    int status = ppaml_path_join(staging, folder, PPAML_STAGING_FOLDER);
    if (!status)
        status = ppaml_folder_make(staging);
    return status ? ppaml_fail_path(-status, "write the archive in", folder) : 0;
}

static int move(const char *folder, const char *from, const char *to)
{
    char source[PATH_MAX], target[PATH_MAX];
    int status = ppaml_path_join(source, folder, from);
    if (status || (status = ppaml_path_join(target, folder, to)))
        return status;
    return rename(source, target) == 0 ? 0 : -errno;
}

#define UNSTAGE(folder, name) move(folder, PPAML_STAGING_FOLDER "/" name, name)

int ppaml_finish_publish(const char *folder, const struct ppaml_outcome *outcome)
{
    /* Until the spool goes, in one step, the folder is a run and is finished anew. A damaged spool
     * is kept, since it holds records that the archive lacks. */
    int status = ppaml_folder_remove_archive(folder);
    if (status == -EEXIST)
        return ppaml_fail(EEXIST,
                          "something else wrote " PPAML_TRACE_NAME " or " PPAML_TRACE_ANCHOR
                          " in %s; move that away",
                          folder);
    if (status || (status = UNSTAGE(folder, PPAML_TRACE_NAME)) ||
        (status = UNSTAGE(folder, PPAML_TRACE_NAME ".def")) ||
        (status = UNSTAGE(folder, PPAML_TRACE_ANCHOR)) ||
        (status = move(folder, PPAML_SPOOL,
                       outcome->damage[0] ? PPAML_SPOOL_DAMAGED : PPAML_SPOOL_SPENT)))
        return ppaml_fail_path(-status, "move the archive into", folder);
    return 0;
}

int ppaml_finish_run(struct ppaml_finish *finish, const char *folder)
{
    char staging[PATH_MAX];
    int status = ppaml_finish_stage(staging, folder);
    if (!status)
        status = convert(finish, folder, staging, false);
    if (!status)
        status = ppaml_finish_publish(folder, &finish->outcome);
    ppaml_finish_tidy(folder);
    return status;
}

int ppaml_finish_snapshot(struct ppaml_finish *finish, const char *folder, const char *copy)
{
    return convert(finish, folder, copy, true);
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
