#include "spool/run/catalog.h"

#include "base/error.h"
#include "base/file.h"
#include "spool/format/journal.h"
#include "spool/run/folder.h"
#include "spool/run/presence.h"
#include "spool/run/skim.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PROCESS_FILE_MAX = INT_MAX,
    /* Headers have no checksum, so their counts are held against the files. */
    MISSING_LANES_MAX = 64,
    THREAD_BYTES_MIN = 6,
};

#define APPEND(array, value)                                  \
    __extension__({                                           \
        __typeof__((array)->items) slot_ = PPAML_PUSH(array); \
        if (slot_)                                            \
            *slot_ = (value);                                 \
        slot_ ? 0 : ppaml_fail_memory();                      \
    })

static const char *text_at(const struct ppaml_entry *entry, size_t offset)
{
    return offset < entry->size && !entry->payload[entry->size - 1] ? entry->payload + offset : "";
}

static void copy_struct(void *to, size_t size, const struct ppaml_entry *entry)
{
    memset(to, 0, size);
    if (entry->size >= size)
        memcpy(to, entry->payload, size);
}

static int take_entry(struct ppaml_spooled_process *process, const struct ppaml_entry *entry)
{
    const char *text = text_at(entry, 0);
    struct ppaml_spooled_counter counter;
    struct ppaml_clock_offset offset;
    struct ppaml_binding_cost cost;
    switch (entry->kind) {
    case PPAML_ENTRY_FACTS:
        copy_struct(&process->facts, sizeof process->facts, entry);
        break;
    case PPAML_ENTRY_HOST:
        process->host = text;
        break;
    case PPAML_ENTRY_COMMAND:
        process->command = text;
        break;
    case PPAML_ENTRY_CPU:
        process->cpu = text;
        break;
    case PPAML_ENTRY_CLOCK:
        process->clock = text;
        break;
    case PPAML_ENTRY_CLOCK_DOMAIN:
        process->clock_domain = text;
        break;
    case PPAML_ENTRY_EVENTS:
        process->events = text;
        break;
    case PPAML_ENTRY_EVENTS_PROBLEM:
        process->events_problem = text;
        break;
    case PPAML_ENTRY_COUNTER:
        copy_struct(&counter.facts, sizeof counter.facts, entry);
        counter.name = text_at(entry, sizeof counter.facts);
        counter.description = text_at(entry, sizeof counter.facts + strlen(counter.name) + 1);
        if (process->counters.count < PPAML_SPOOL_COUNTERS_MAX)
            return APPEND(&process->counters, counter);
        break;
    case PPAML_ENTRY_PHASE:
        return APPEND(&process->phases, text);
    case PPAML_ENTRY_EXCLUDED:
        return APPEND(&process->excluded, text);
    case PPAML_ENTRY_CLOCK_OFFSET:
        copy_struct(&offset, sizeof offset, entry);
        return APPEND(&process->offsets, offset);
    case PPAML_ENTRY_BINDING_COST:
        copy_struct(&cost, sizeof cost, entry);
        if (cost.phase < process->phases.count && cost.call_ns >= 0)
            return APPEND(&process->binding_costs, cost);
    }
    return 0;
}

/* Gives the file's size, or a negative errno. */
static ssize_t read_file(struct ppaml_spooled_process *process)
{
    char path[PATH_MAX];
    size_t size;
    snprintf(path, sizeof path, "%s" PPAML_PROCESS_SUFFIX, process->stem);
    free(process->file);
    process->file = NULL;
    int status = ppaml_file_read(path, PROCESS_FILE_MAX, &process->file, &size);
    if (status)
        return ppaml_fail_path(-status, "read", path);
    /* The reading left room to spare, which adds up over thousands of ranks. */
    process->file = realloc(process->file, size + 1) ?: process->file;
    memcpy(&process->header, process->file,
           size < sizeof process->header ? size : sizeof process->header);
    process->damage = ppaml_stamp_problem(&process->header.stamp, size, PPAML_PROCESS_MAGIC,
                                          sizeof process->header);
    return (ssize_t)size;
}

static int read_journal(struct ppaml_spooled_process *process, size_t file_size)
{
    size_t size = file_size - sizeof process->header;
    if (process->header.journal_bytes > size)
        process->damage = "is cut short";
    else
        size = process->header.journal_bytes;
    const char *at = process->file + sizeof process->header, *end = at + size;
    int status = 0;
    for (struct ppaml_entry entry; !status && ppaml_journal_next(&at, end, &entry);)
        status = take_entry(process, &entry);
    if (!process->damage && (at != end || !process->facts.ticks_per_second))
        process->damage = "has a corrupt entry";
    return status;
}

/* Threads that could not make their lanes leave gaps in the numbers, of any length. */
static int measure_lanes(struct ppaml_spooled_process *process)
{
    uint64_t end = UINT64_MAX;
    for (uint32_t number = 0, missing = 0; number < process->header.lanes && number < end;
         number++) {
        struct ppaml_lane_extent extent;
        int status = ppaml_lane_measure(&extent, process->stem, number);
        if (status == -ENOENT) {
            if (++missing == MISSING_LANES_MAX)
                end = ppaml_lanes_end(process->stem);
        } else if (status || (status = APPEND(&process->lanes, extent))) {
            return status;
        }
    }
    return 0;
}

/* Readings have no checksum either, and the TSC may have stopped or run on while the machine slept:
 * one counts only if its clocks agree to 1%. */
static void consider_reading(struct ppaml_spooled_process *process,
                             const struct ppaml_clock_reading *reading)
{
    const struct ppaml_process_facts *facts = &process->facts;
    if (reading->ticks <= process->latest.ticks ||
        reading->monotonic_ns < facts->first.monotonic_ns)
        return;
    double passed = (double)(reading->monotonic_ns - facts->first.monotonic_ns);
    double ticked = (double)(reading->ticks - facts->first.ticks) * 1e9 / facts->ticks_per_second;
    if (fabs(ticked - passed) <= passed / 100)
        process->latest = *reading;
}

static void sum_up_lanes(struct ppaml_spooled_process *process)
{
    uint64_t bytes = 0;
    process->latest = process->facts.first;
    consider_reading(process, &process->header.sealed_at);
    for (size_t i = 0; i < process->lanes.count; i++) {
        bytes += process->lanes.items[i].bytes;
        consider_reading(process, &process->lanes.items[i].latest);
    }
    if (process->header.threads > bytes / THREAD_BYTES_MIN + MISSING_LANES_MAX)
        process->header.threads = (uint32_t)(bytes / THREAD_BYTES_MIN + 1);
}

/* With no seal, only the other threads' records tell how long a waiting thread's call lasted. */
static int find_end(struct ppaml_spooled_process *process)
{
    process->lived_until = process->latest.ticks;
    if (process->header.sealed || process->lanes.count < 2)
        return 0;
    int status = 0;
    for (size_t i = 0; i < process->lanes.count && !status; i++)
        status = ppaml_lane_skim(process->stem, &process->lanes.items[i], &process->lived_until);
    return status;
}

int ppaml_process_load(struct ppaml_spooled_process *process, const char *folder, const char *name)
{
    *process = (struct ppaml_spooled_process){.host = "",
                                              .command = "",
                                              .cpu = "",
                                              .clock = "",
                                              .clock_domain = "",
                                              .events = "",
                                              .events_problem = ""};
    if (asprintf(&process->stem, "%s/" PPAML_SPOOL "/%s", folder, name) < 0) {
        process->stem = NULL;
        return ppaml_fail_memory();
    }
    ssize_t size = read_file(process);
    if (size < 0 || process->damage)
        return size < 0 ? (int)size : 0;
    int status = measure_lanes(process);
    if (status)
        return status;
    /* Again, for the phases and threads that a running process added before it was measured. */
    if (!process->header.sealed && ((size = read_file(process)) < 0 || process->damage))
        return size < 0 ? (int)size : 0;
    status = read_journal(process, (size_t)size);
    if (status || !process->facts.ticks_per_second)
        return status;
    sum_up_lanes(process);
    return find_end(process);
}

void ppaml_process_free(struct ppaml_spooled_process *process)
{
    free(process->stem);
    free(process->counters.items);
    free(process->phases.items);
    free(process->excluded.items);
    free(process->offsets.items);
    free(process->binding_costs.items);
    free(process->lanes.items);
    free(process->file);
}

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

static int add_process(struct ppaml_catalog *catalog, const char *folder, const char *name,
                       bool snapshot)
{
    struct ppaml_spooled_process process;
    bool running = snapshot && ppaml_process_liveness(folder, name) != PPAML_OVER;
    int status = ppaml_process_load(&process, folder, name);
    process.running = running && !process.header.sealed;
    /* A file cut short with nothing recorded is a process killed at its birth. */
    if (!status && process.damage && has_lanes(&process))
        note_damage(catalog, name, process.damage);
    bool idle_child = process.header.birth != PPAML_BORN_BY_ITSELF && !process.header.threads &&
                      !process.header.dropped;
    if (!status && process.facts.ticks_per_second && !idle_child &&
        !(status = APPEND(&catalog->processes, process)))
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
    char name[NAME_MAX + 1], process_file[PATH_MAX];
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
    char path[PATH_MAX];
    DIR *spool = ppaml_path_join(path, folder, PPAML_SPOOL) ? NULL : opendir(path);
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
}
