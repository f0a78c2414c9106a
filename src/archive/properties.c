#include "archive/tables.h"
#include "base/error.h"
#include "base/text.h"
#include "base/trace_names.h"

#include <stdio.h>
#include <stdlib.h>

/* Whose properties are being written. */
struct owner {
    struct ppaml_tables *tables;
    bool is_process;
    uint64_t id;
};

static void put(const struct owner *owner, const char *name, const char *suffix, OTF2_Type type,
                OTF2_AttributeValue value)
{
    OTF2_StringRef key = ppaml_tables_string(owner->tables, "%s%s", name, suffix);
    if (owner->is_process)
        PPAML_DEFINE(owner->tables, LocationGroupProperty, (uint32_t)owner->id, key, type, value);
    else
        PPAML_DEFINE(owner->tables, LocationProperty, owner->id, key, type, value);
}

static void put_text(const struct owner *owner, const char *name, const char *text)
{
    if (*text)
        put(owner, name, "", OTF2_TYPE_STRING,
            (OTF2_AttributeValue){.stringRef = ppaml_tables_string(owner->tables, "%s", text)});
}

static void put_count(const struct owner *owner, const char *name, const char *suffix,
                      uint64_t count)
{
    if (count)
        put(owner, name, suffix, OTF2_TYPE_UINT64, (OTF2_AttributeValue){.uint64 = count});
}

static void put_cost(const struct owner *owner, const char *name, const char *suffix, double cost)
{
    if (cost > 0)
        put(owner, name, suffix, OTF2_TYPE_DOUBLE, (OTF2_AttributeValue){.float64 = cost});
}

/* Adds an item to a list, or "..." and gives false if it is full. */
static bool extend_list(char *list, size_t size, const char *separator, const char *item)
{
    size_t length = strlen(list);
    bool fits = length + 2 * strlen(separator) + strlen(item) + sizeof "..." <= size;
    snprintf(list + length, size - length, "%s%s", length ? separator : "", fits ? item : "...");
    return fits;
}

const char *ppaml_drop_advice(int cause)
{
    if (cause == PPAML_DROPPED_AT_MAX_SIZE)
        return "the trace reached max_size; raise it, or record less with exclude or max_depth";
    if (cause == ENOSPC)
        return "the disk is too full for more of the trace; free some space, use another disk, or "
               "record less with exclude or max_depth";
    if (cause == ENOENT)
        return "the trace's folder was moved or removed; leave it in place while the program runs";
    return ppaml_file_advice(cause);
}

struct totals {
    uint64_t dropped, paused_calls, deep_calls, unfinished;
    const char *end;
};

static struct totals sum_up(const struct ppaml_tables *tables, size_t index)
{
    const struct ppaml_spooled_process *process = &tables->layout->catalog->processes.items[index];
    const struct ppaml_assignment *assignment = &tables->layout->assignments[index];
    struct totals totals = {.dropped = process->header.dropped};
    for (size_t i = 0; i < process->lanes.count; i++) {
        totals.dropped += process->lanes.items[i].dropped;
        totals.paused_calls += process->lanes.items[i].paused_calls;
        totals.deep_calls += process->lanes.items[i].deep_calls;
    }
    for (uint32_t i = 0; i < assignment->locations; i++)
        totals.unfinished += tables->locations[assignment->first_location + i].unfinished;
    bool is_child = process->header.birth != PPAML_BORN_BY_ITSELF;
    totals.end = process->header.sealed           ? "done"
                 : process->running               ? "running"
                 : is_child && !totals.unfinished ? "vanished"
                                                  : "died";
    return totals;
}

static void define_what_was_left_out(const struct owner *owner,
                                     const struct ppaml_spooled_process *process)
{
    struct totals totals = sum_up(owner->tables, owner->id);
    put_text(owner, PPAML_PROCESS_END, totals.end);
    put_count(owner, PPAML_PROCESS_DROPPED, "", totals.dropped);
    if (totals.dropped)
        put_text(owner, PPAML_PROCESS_DROP_CAUSE, ppaml_drop_advice(process->header.drop_cause));
    put_count(owner, PPAML_PROCESS_INTERRUPTING, "", process->header.interrupting);
    put_count(owner, PPAML_PROCESS_PAUSED_CALLS, "", totals.paused_calls);
    put_count(owner, PPAML_PROCESS_MAX_DEPTH, "", process->facts.max_depth);
    put_count(owner, PPAML_PROCESS_DEEP_CALLS, "", totals.deep_calls);
    char excluded[2048] = "";
    for (size_t i = 0; i < process->excluded.count; i++)
        if (!extend_list(excluded, sizeof excluded, ", ", process->excluded.items[i]))
            break;
    put_text(owner, PPAML_PROCESS_EXCLUDED, excluded);
}

static void define_process(struct ppaml_tables *tables, size_t index)
{
    const struct ppaml_spooled_process *process = &tables->layout->catalog->processes.items[index];
    const struct owner *owner = &(struct owner){tables, true, index};
    put_text(owner, PPAML_PROCESS_COMMAND, process->command);
    put_count(owner, PPAML_PROCESS_PID, "", process->header.pid);
    if (process->facts.rank != PPAML_NO_RANK)
        put(owner, PPAML_PROCESS_RANK, "", OTF2_TYPE_UINT64,
            (OTF2_AttributeValue){.uint64 = (uint32_t)process->facts.rank});
    put_text(owner, PPAML_PROCESS_CPU, process->cpu);
    put_text(owner, PPAML_PROCESS_CLOCK, process->clock);
    put_count(owner, PPAML_PROCESS_CLOCK_ERROR, "",
              tables->layout->assignments[index].offset_error_ns);
    put_text(owner, PPAML_PROCESS_EVENTS, process->events);
    put_text(owner, PPAML_PROCESS_EVENTS_PROBLEM, process->events_problem);
    put_cost(owner, PPAML_PROCESS_TRANSITION_NS, "", process->facts.transition_ns);
    for (size_t i = 0; i < process->counters.count; i++)
        put_cost(owner, PPAML_PROCESS_TRANSITION_COUNT_PREFIX, process->counters.items[i].name,
                 process->counters.items[i].facts.per_transition);
    for (size_t i = 0; i < process->binding_costs.count; i++) {
        const struct ppaml_binding_cost *cost = &process->binding_costs.items[i];
        char region[16];
        sprintf(region, "%u", tables->layout->assignments[index].regions[cost->phase]);
        put_cost(owner, PPAML_PROCESS_BINDING_NS_PREFIX, region, cost->call_ns);
    }
    define_what_was_left_out(owner, process);
}

static void define_finding(struct ppaml_tables *tables, const struct ppaml_finding *finding)
{
    const struct ppaml_spooled_process *process =
        &tables->layout->catalog->processes.items[tables->locations[finding->location].process];
    const struct owner *owner = &(struct owner){tables, false, finding->location};
    char region[16];
    switch (finding->kind) {
    case PPAML_FOUND_TID:
        put_count(owner, PPAML_THREAD_ID, "", finding->value);
        break;
    case PPAML_FOUND_OWN_NS:
        put_count(owner, PPAML_THREAD_OWN_NS, "", finding->value);
        break;
    case PPAML_FOUND_OWN_COUNT:
        put_count(owner, PPAML_THREAD_OWN_COUNT_PREFIX,
                  process->counters.items[finding->index].name, finding->value);
        break;
    case PPAML_FOUND_STRAY_STOPS:
        sprintf(region, "%u", finding->index);
        put_count(owner, PPAML_THREAD_STRAY_STOPS_PREFIX, region, finding->value);
        break;
    case PPAML_FOUND_NO_COUNTERS:
        put_text(owner, PPAML_THREAD_COUNTERS_ABSENT, finding->text);
        break;
    default:
        break;
    }
}

void ppaml_properties_define(struct ppaml_tables *tables)
{
    for (size_t i = 0; i < tables->layout->catalog->processes.count; i++)
        define_process(tables, i);
    struct ppaml_finding finding;
    for (size_t at = 0; ppaml_findings_next(tables->findings, &at, &finding);)
        define_finding(tables, &finding);
}

/* The processes are sorted by rank, with those that have none last. */
static void list_missing_ranks(const struct ppaml_catalog *catalog, char *list, size_t size)
{
    int64_t next = 0;
    for (size_t i = 0; i <= catalog->processes.count && next < catalog->expected_ranks; i++) {
        int64_t rank = i < catalog->processes.count ? catalog->processes.items[i].facts.rank : -1;
        if (rank < 0 || rank > catalog->expected_ranks)
            rank = catalog->expected_ranks;
        char range[32];
        sprintf(range, rank - 1 == next ? "%d" : "%d-%d", (int)next, (int)rank - 1);
        if (rank > next && !extend_list(list, size, ",", range))
            return;
        next = rank + 1;
    }
}

static void judge(const struct ppaml_tables *tables, struct ppaml_outcome *outcome)
{
    const struct ppaml_catalog *catalog = tables->layout->catalog;
    *outcome = (struct ppaml_outcome){.processes = catalog->processes.count};
    for (size_t i = 0; i < catalog->processes.count; i++) {
        struct totals totals = sum_up(tables, i);
        outcome->died += strcmp(totals.end, "died") == 0;
        outcome->running += catalog->processes.items[i].running;
        outcome->unfinished += totals.unfinished;
        outcome->dropped += totals.dropped + catalog->processes.items[i].header.interrupting;
    }
    list_missing_ranks(catalog, outcome->missing_ranks, sizeof outcome->missing_ranks);
    const char *damage = catalog->damage;
    struct ppaml_finding finding;
    for (size_t at = 0; !*damage && ppaml_findings_next(tables->findings, &at, &finding);)
        if (finding.kind == PPAML_FOUND_DAMAGE)
            damage = finding.text;
    snprintf(outcome->damage, sizeof outcome->damage, "%s", damage);
}

static void put_anchor_text(OTF2_Archive *archive, const char *name, const char *bytes)
{
    char *text = *bytes ? ppaml_text_to_utf8(bytes) : NULL;
    if (text && name)
        OTF2_Archive_SetProperty(archive, name, text, false);
    else if (text)
        OTF2_Archive_SetDescription(archive, text);
    free(text);
}

void ppaml_properties_write_anchor(const struct ppaml_tables *tables, OTF2_Archive *archive,
                                   struct ppaml_outcome *outcome)
{
    const struct ppaml_layout *layout = tables->layout;
    judge(tables, outcome);
    char version[16];
    sprintf(version, "%d", PPAML_TRACE_VERSION);
    OTF2_Archive_SetCreator(archive, PACKAGE_STRING);
    put_anchor_text(archive, NULL, layout->catalog->processes.items[0].command);
    put_anchor_text(archive, PPAML_ANCHOR_FORMAT, version);
    bool complete = !outcome->died && !outcome->running && !outcome->dropped &&
                    !*outcome->missing_ranks && !*outcome->damage;
    OTF2_Archive_SetBoolProperty(archive, PPAML_ANCHOR_COMPLETE, complete, false);
    put_anchor_text(archive, PPAML_ANCHOR_MISSING_RANKS, outcome->missing_ranks);
    put_anchor_text(archive, PPAML_ANCHOR_DAMAGE, outcome->damage);
    bool measured = false;
    for (size_t i = 0; i < layout->catalog->processes.count; i++)
        measured |= layout->assignments[i].has_offsets;
    if (tables->hosts.keys.count > 1)
        put_anchor_text(archive, PPAML_ANCHOR_ALIGNMENT, measured ? "measured" : "wall time");
}
