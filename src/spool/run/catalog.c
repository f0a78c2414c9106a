#include "spool/run/catalog.h"

#include "base/error.h"
#include "base/file.h"
#include "spool/run/folder.h"
#include "spool/run/presence.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

static bool has_lanes(const struct ppaml_spooled_process *process)
{
    struct ppaml_lane_extent extent;
    return process->lanes.count || ppaml_lane_measure(&extent, process->stem, 0) != -ENOENT;
}

static void note_damage(struct ppaml_catalog *catalog, const char *name, const char *damage)
{
    if (!catalog->damage[0])
        snprintf(catalog->damage, sizeof catalog->damage, "%.100s" PPAML_PROCESS_SUFFIX " %s", name,
                 damage);
}

static int load_for_snapshot(struct ppaml_spooled_process *process, struct ppaml_run_names *names,
                             const char *folder, const char *name)
{
    /* In this order: the process was alive at that moment, and its records up to then are read. */
    struct ppaml_clock_reading now = ppaml_clock_read_all(ppaml_clock_get());
    enum ppaml_liveness liveness = ppaml_process_liveness(folder, name);
    int status = ppaml_process_load(process, names, folder, name);
    process->running = liveness != PPAML_OVER && !process->header.sealed;
    if (process->running && liveness == PPAML_ALIVE && ppaml_process_shares_our_clock(process))
        ppaml_process_extend(process, &now);
    for (size_t i = 0; i < process->lanes.count; i++)
        ppaml_lane_pin(&process->lanes.items[i]);
    return status;
}

static int add_process(struct ppaml_catalog *catalog, const char *folder, const char *name,
                       bool snapshot)
{
    struct ppaml_spooled_process process;
    int status = snapshot ? load_for_snapshot(&process, &catalog->names, folder, name)
                          : ppaml_process_load(&process, &catalog->names, folder, name);
    /* A file cut short with nothing recorded is a process killed at its birth. */
    if (!status && process.damage && has_lanes(&process))
        note_damage(catalog, name, process.damage);
    bool idle_child = ppaml_process_is_child(&process.header) &&
                      process.header.birth != PPAML_BORN_A_DAEMON && !process.header.threads &&
                      !process.header.dropped;
    if (!status && process.facts.ticks_per_second && !idle_child &&
        !(status = PPAML_APPEND(&catalog->processes, process) ? 0 : ppaml_fail_memory()))
        return 0;
    ppaml_process_free(&process);
    return status;
}

static bool cut_suffix(char *name, const char *suffix)
{
    size_t length = strlen(name), stem = length - strlen(suffix);
    if (stem > length || strcmp(name + stem, suffix) != 0)
        return false;
    name[stem] = '\0';
    return true;
}

static int add_file(struct ppaml_catalog *catalog, const char *folder, const char *file,
                    bool snapshot)
{
    char name[NAME_MAX + 1], process_file[NAME_MAX + 32];
    snprintf(name, sizeof name, "%s", file);
    if (cut_suffix(name, PPAML_PROCESS_SUFFIX))
        return add_process(catalog, folder, name, snapshot);
    if (cut_suffix(name, ".0" PPAML_BUFFER_SUFFIX)) {
        sprintf(process_file, PPAML_SPOOL "/%s" PPAML_PROCESS_SUFFIX, name);
        if (!ppaml_folder_has(folder, process_file))
            note_damage(catalog, name, "is missing");
    }
    return 0;
}

static int compare_processes(const void *left, const void *right)
{
    const struct ppaml_spooled_process *a = left, *b = right;
    /* Unsigned, so that processes with no rank come last. */
    if (a->facts.rank != b->facts.rank)
        return (uint32_t)a->facts.rank < (uint32_t)b->facts.rank ? -1 : 1;
    if (a->header.started_ns != b->header.started_ns)
        return a->header.started_ns < b->header.started_ns ? -1 : 1;
    return strcmp(a->stem, b->stem);
}

int ppaml_catalog_load(struct ppaml_catalog *catalog, const char *folder, bool snapshot)
{
    *catalog = (struct ppaml_catalog){0};
    struct ppaml_run_label label;
    if (ppaml_run_label_read(&label, folder) == 0) {
        if (label.version > PPAML_SPOOL_VERSION)
            return ppaml_fail(ENOTSUP,
                              "%s has a spool of format %d, and this release reads up to %d; "
                              "use the ppamltracer that wrote it",
                              folder, label.version, PPAML_SPOOL_VERSION);
        catalog->expected_ranks = label.ranks;
    }
    PPAML_PATH(path, folder, PPAML_SPOOL);
    DIR *spool = opendir(path);
    if (!spool)
        return ppaml_fail_path(errno, "read the spool in", folder);
    int status = 0;
    for (struct dirent *entry; !status && (entry = readdir(spool));)
        status = add_file(catalog, folder, entry->d_name, snapshot);
    closedir(spool);
    if (catalog->processes.count)
        qsort(catalog->processes.items, catalog->processes.count, sizeof *catalog->processes.items,
              compare_processes);
    return status;
}

void ppaml_catalog_free(struct ppaml_catalog *catalog)
{
    for (size_t i = 0; i < catalog->processes.count; i++)
        ppaml_process_free(&catalog->processes.items[i]);
    free(catalog->processes.items);
    ppaml_run_names_free(&catalog->names);
}

int ppaml_catalog_require_process(const struct ppaml_catalog *catalog, const char *folder)
{
    if (catalog->processes.count)
        return 0;
    if (catalog->damage[0])
        return ppaml_fail(EBADMSG, "nothing in %s can be read, as %s; run the program again",
                          folder, catalog->damage);
    return ppaml_fail(ENODATA,
                      "no process recorded anything in %s; does the program start a phase, or call "
                      "ppaml_tracer_init, with this release's library?",
                      folder);
}
