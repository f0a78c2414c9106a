#include "calls/description.h"

#include "base/error.h"
#include "base/text.h"
#include "calls/unmatched.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

static uint32_t process_of(const struct ppaml_layout *layout, uint64_t location)
{
    if (ppaml_location_is_track(location))
        return ppaml_process_of_track(location);
    size_t low = 0, high = layout->catalog->processes.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(layout->assignments[middle].first_location <= location ? &low : &high) = middle;
    }
    return (uint32_t)low;
}

static void take_finding(struct ppaml_description *description,
                         struct ppaml_described_thread *thread, const struct ppaml_finding *finding)
{
    const struct ppaml_layout *layout = description->layout;
    struct ppaml_described_process *process = &description->processes[thread->process];
    if (finding->kind == PPAML_FOUND_EVENTS) {
        thread->events = finding->value;
    } else if (finding->kind == PPAML_FOUND_NAME) {
        thread->name = finding->text;
    } else if (finding->kind == PPAML_FOUND_SECTION) {
        thread->section = finding->text;
        thread->section_size = finding->value - 1;
    } else if (finding->kind == PPAML_FOUND_SHOWN_CALLS) {
        thread->shown_calls = finding->value;
    } else if (finding->kind == PPAML_FOUND_SHOWN_NS) {
        thread->shown_ns = finding->value;
    } else if (finding->kind == PPAML_FOUND_LEFT_OFF) {
        process->left_off += finding->value;
    } else if (finding->kind == PPAML_FOUND_UNFINISHED) {
        process->unfinished += finding->value;
    } else if (finding->kind == PPAML_FOUND_TID) {
        if (finding->value == layout->catalog->processes.items[thread->process].header.pid)
            process->main_index = thread->index;
    } else if (finding->kind == PPAML_FOUND_TIME) {
        /* A reader may round an offset the other way. */
        uint64_t slack = layout->assignments[thread->process].has_offsets;
        description->first_ns = MIN(description->first_ns, finding->value - slack);
        process->last_ns = MAX(process->last_ns, finding->value);
        description->last_ns = MAX(description->last_ns, finding->value + slack);
    }
}

static int earlier_first(const void *left, const void *right)
{
    const struct ppaml_described_mark *a = left, *b = right;
    return (a->ns > b->ns) - (a->ns < b->ns);
}

static int list_marks(struct ppaml_description *description)
{
    const struct ppaml_layout *layout = description->layout;
    description->first_ns = UINT64_MAX;
    for (uint32_t i = 0; i < layout->catalog->processes.count; i++) {
        const struct ppaml_spooled_process *process = &layout->catalog->processes.items[i];
        for (size_t j = 0; j < process->marks.count; j++) {
            uint64_t ns =
                ppaml_assignment_ns(&layout->assignments[i], process->marks.items[j].ticks);
            struct ppaml_described_mark mark = {
                ppaml_assignment_corrected(&layout->assignments[i], ns), i,
                process->marks.items[j].text};
            if (!PPAML_APPEND(&description->marks, mark))
                return ppaml_fail_memory();
            description->first_ns = MIN(description->first_ns, mark.ns);
            description->last_ns = MAX(description->last_ns, mark.ns);
        }
    }
    if (description->marks.count)
        qsort(description->marks.items, description->marks.count, sizeof *description->marks.items,
              earlier_first);
    return 0;
}

/* A key has the latest value that the first process with it gave. */
static int list_tags(struct ppaml_description *description)
{
    const struct ppaml_catalog *catalog = description->layout->catalog;
    struct ppaml_intern keys = {0};
    bool listed = true;
    for (size_t i = 0; i < catalog->processes.count && listed; i++) {
        const struct ppaml_spooled_process *process = &catalog->processes.items[i];
        size_t settled = keys.keys.count;
        for (size_t j = 0; j < process->tags.count && listed; j++) {
            uint32_t key = ppaml_intern_add_text(&keys, process->tags.items[j].key);
            listed = key != PPAML_INTERN_NONE && PPAML_RESERVE(&description->tags, keys.keys.count);
            if (listed && key >= settled)
                description->tags.items[key] = process->tags.items[j];
        }
    }
    description->tags.count = listed ? keys.keys.count : 0;
    ppaml_intern_free(&keys);
    return listed ? 0 : ppaml_fail_memory();
}

static int take_findings(struct ppaml_description *description)
{
    struct ppaml_outcome *outcome = &description->outcome;
    struct ppaml_described_thread *thread = NULL;
    struct ppaml_finding finding;
    for (size_t at = 0; ppaml_findings_next(description->findings, &at, &finding);) {
        if (finding.kind == PPAML_FOUND_THREAD) {
            if (!(thread = PPAML_PUSH(&description->threads)))
                return ppaml_fail_memory();
            *thread = (struct ppaml_described_thread){
                .location = finding.value,
                .process = process_of(description->layout, finding.value),
                .index = finding.index,
                .findings_at = at};
        } else if (finding.kind == PPAML_FOUND_DAMAGE && !outcome->damage[0]) {
            snprintf(outcome->damage, sizeof outcome->damage, "%s", finding.text);
        } else if (thread) {
            take_finding(description, thread, &finding);
        }
    }
    description->first_ns = MIN(description->first_ns, description->last_ns);
    return 0;
}

static int compare_threads(const void *left, const void *right)
{
    const struct ppaml_described_thread *a = left, *b = right;
    if (a->location != b->location)
        return a->location < b->location ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* A thread may have been found once in the totals, and once on the timeline. */
static void merge_twins(struct ppaml_description *description)
{
    struct ppaml_described_thread *threads = description->threads.items;
    size_t kept = 0;
    for (size_t i = 0; i < description->threads.count; i++) {
        if (!kept || compare_threads(&threads[kept - 1], &threads[i]) != 0) {
            threads[kept++] = threads[i];
            continue;
        }
        struct ppaml_described_thread *twin = &threads[kept - 1],
                                      shown = twin->section ? threads[i] : *twin;
        if (!twin->section)
            *twin = threads[i];
        twin->events = shown.events;
        twin->shown_calls = shown.shown_calls;
        twin->shown_ns = shown.shown_ns;
    }
    description->threads.count = kept;
}

static void order_threads(struct ppaml_description *description)
{
    struct ppaml_described_thread *threads = description->threads.items;
    qsort(threads, description->threads.count, sizeof *threads, compare_threads);
    merge_twins(description);
    for (size_t i = 1; i < description->threads.count; i++)
        if ((threads[i].shares_location = threads[i].location == threads[i - 1].location))
            threads[i].events_before = threads[i - 1].events_before + threads[i - 1].events;
}

/* The processes are sorted by rank, with those that have none last. */
static void name_processes(struct ppaml_description *description)
{
    const struct ppaml_catalog *catalog = description->layout->catalog;
    for (uint32_t i = 0, of_rank = 0; i < catalog->processes.count; i++) {
        int rank = catalog->processes.items[i].facts.rank;
        char *name = description->processes[i].name;
        of_rank = i && catalog->processes.items[i - 1].facts.rank == rank ? of_rank + 1 : 0;
        if (rank == PPAML_NO_RANK)
            sprintf(name, "Process %u", of_rank);
        else
            sprintf(name, of_rank ? "MPI Rank %d, process %u" : "MPI Rank %d", rank, of_rank);
        description->processes[i].main_index =
            catalog->processes.items[i].header.threads ? UINT32_MAX : 0;
    }
}

static void list_missing_ranks(const struct ppaml_catalog *catalog, char *list, size_t size)
{
    int64_t next = 0;
    for (size_t i = 0; i <= catalog->processes.count && next < catalog->expected_ranks; i++) {
        int64_t rank = i < catalog->processes.count ? catalog->processes.items[i].facts.rank : -1;
        if (rank < 0 || rank > catalog->expected_ranks)
            rank = catalog->expected_ranks;
        char range[32];
        sprintf(range, rank - 1 == next ? "%d" : "%d-%d", (int)next, (int)rank - 1);
        if (rank > next && !ppaml_text_extend_list(list, size, ",", range))
            return;
        next = rank + 1;
    }
}

/* The parent of a daemon ends with _exit and no seal, as it is meant to. It is known by recording
 * nothing once the daemon is there. */
static void find_handovers(struct ppaml_description *description)
{
    const uint64_t leaving_ns = 1000000000;
    const struct ppaml_catalog *catalog = description->layout->catalog;
    const struct ppaml_spooled_process *processes = catalog->processes.items, *parent = NULL;
    for (size_t i = 0; i < catalog->processes.count; i++) {
        const struct ppaml_spooled_process *process = &processes[i];
        if (!ppaml_process_is_child(&process->header))
            parent = process;
        if (process->header.birth != PPAML_BORN_A_DAEMON || !parent || parent->header.sealed ||
            parent->running || parent->facts.first.ticks != process->facts.first.ticks)
            continue;
        struct ppaml_described_process *described = &description->processes[parent - processes];
        if (!described->handed_over && description->layout->origin_ns + described->last_ns <
                                           process->header.started_ns + leaving_ns)
            described->handed_over = description->processes[i].took_over = true;
    }
}

static void judge_process(struct ppaml_described_process *described,
                          const struct ppaml_spooled_process *process,
                          struct ppaml_outcome *outcome)
{
    described->dropped = process->header.dropped + described->left_off;
    for (size_t i = 0; i < process->lanes.count; i++) {
        described->dropped += process->lanes.items[i].dropped;
        described->paused_calls += process->lanes.items[i].paused_calls;
        described->deep_calls += process->lanes.items[i].deep_calls;
    }
    bool vanished = described->handed_over || (ppaml_process_is_child(&process->header) &&
                                               !described->took_over && !described->unfinished);
    described->end = process->header.sealed ? "done"
                     : process->running     ? "running"
                     : vanished             ? "vanished"
                                            : "died";
    outcome->died += !process->header.sealed && !process->running && !vanished;
    outcome->running += process->running;
    outcome->unfinished += described->unfinished;
    outcome->left_off += described->left_off;
    outcome->dropped += described->dropped + process->header.interrupting;
}

/* Most processes of a run have the same settings as the one before them. */
static int find_unmatched_patterns(struct ppaml_description *description, size_t index)
{
    const struct ppaml_catalog *catalog = description->layout->catalog;
    const struct ppaml_spooled_process *process = &catalog->processes.items[index];
    const char **patterns = &description->processes[index].unmatched_patterns;
    if (index && process[-1].include == process->include && process[-1].exclude == process->exclude)
        *patterns = description->processes[index - 1].unmatched_patterns;
    else
        *patterns = ppaml_unmatched_patterns(&description->texts, process, &catalog->names);
    return *patterns ? 0 : ppaml_fail_memory();
}

static int judge(struct ppaml_description *description)
{
    const struct ppaml_catalog *catalog = description->layout->catalog;
    struct ppaml_outcome *outcome = &description->outcome;
    bool measured = false;
    for (size_t i = 0; i < catalog->processes.count; i++) {
        const struct ppaml_spooled_process *process = &catalog->processes.items[i];
        struct ppaml_described_process *described = &description->processes[i];
        judge_process(described, process, outcome);
        measured |= description->layout->assignments[i].has_offsets;
        described->host = ppaml_intern_add_text(&description->hosts, process->host);
        if (described->host == PPAML_INTERN_NONE || find_unmatched_patterns(description, i))
            return ppaml_fail_memory();
    }
    outcome->roles = description->layout->roles;
    outcome->processes = catalog->processes.count;
    list_missing_ranks(catalog, outcome->missing_ranks, sizeof outcome->missing_ranks);
    description->totals_complete = !outcome->died && !outcome->running &&
                                   outcome->dropped == outcome->left_off &&
                                   !*outcome->missing_ranks && !*outcome->damage;
    description->complete = description->totals_complete && !outcome->dropped;
    description->clock_alignment = description->hosts.keys.count < 2 ? ""
                                   : measured                        ? "measured"
                                                                     : "wall time";
    return 0;
}

int ppaml_description_make(struct ppaml_description *description, const struct ppaml_layout *layout,
                           const struct ppaml_finding_list *findings)
{
    const struct ppaml_catalog *catalog = layout->catalog;
    *description = (struct ppaml_description){
        .layout = layout,
        .findings = findings,
        .processes = calloc(catalog->processes.count, sizeof *description->processes)};
    if (!description->processes)
        return ppaml_fail_memory();
    memcpy(description->outcome.damage, catalog->damage, sizeof description->outcome.damage);
    name_processes(description);
    int status = list_marks(description) ?: list_tags(description) ?: take_findings(description);
    if (status)
        return status;
    order_threads(description);
    find_handovers(description);
    return judge(description);
}

void ppaml_description_free(struct ppaml_description *description)
{
    free(description->processes);
    free(description->threads.items);
    free(description->marks.items);
    free(description->tags.items);
    ppaml_intern_free(&description->hosts);
    ppaml_intern_free(&description->texts);
}

size_t ppaml_description_find_thread(const struct ppaml_description *description, uint64_t location,
                                     uint32_t index)
{
    const struct ppaml_described_thread wanted = {.location = location, .index = index};
    const struct ppaml_described_thread *threads = description->threads.items;
    const struct ppaml_described_thread *found =
        bsearch(&wanted, threads, description->threads.count, sizeof wanted, compare_threads);
    return found ? (size_t)(found - threads) : SIZE_MAX;
}

const char *ppaml_description_thread_name(const struct ppaml_description *description,
                                          const struct ppaml_described_thread *thread,
                                          char stand_in[PPAML_STAND_IN_MAX])
{
    uint32_t main_index = description->processes[thread->process].main_index;
    if (ppaml_location_is_track(thread->location)) {
        sprintf(stand_in, "Spans %u", thread->index + 1);
        return thread->index == PPAML_SPAN_TRACKS ? "Further spans"
               : thread->index                    ? stand_in
                                                  : "Spans";
    }
    if (thread->name || thread->index == main_index)
        return thread->name ?: "Main thread";
    sprintf(stand_in, "Thread %u", thread->index + (thread->index < main_index));
    return stand_in;
}
