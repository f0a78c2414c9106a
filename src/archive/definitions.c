#include "archive/nesting.h"
#include "archive/tables.h"
#include "base/error.h"
#include "base/text.h"
#include "base/trace_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define TEXT(text) ppaml_tables_string(tables, "%s", text)

enum {
    ROOT_NODE = 0 /* the hosts follow it */
};

OTF2_StringRef ppaml_tables_string(struct ppaml_tables *tables, const char *format, ...)
{
    char *bytes, *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&bytes, format, arguments) >= 0) {
        text = ppaml_text_to_utf8(bytes); /* python3-otf2 refuses a trace with anything else */
        free(bytes);
    }
    va_end(arguments);
    uint32_t string = text ? ppaml_intern_add_text(&tables->strings, text) : PPAML_INTERN_NONE;
    free(text);
    tables->out_of_memory |= string == PPAML_INTERN_NONE;
    return string;
}

static void gather(struct ppaml_tables *tables)
{
    const struct ppaml_layout *layout = tables->layout;
    for (uint32_t i = 0; i < layout->catalog->processes.count; i++) {
        for (uint32_t thread = 0; thread < layout->assignments[i].locations; thread++)
            tables->locations[layout->assignments[i].first_location + thread].process = i;
        const char *host = layout->catalog->processes.items[i].host;
        tables->out_of_memory |= ppaml_intern_add_text(&tables->hosts, host) == PPAML_INTERN_NONE;
    }
    tables->first_ns = UINT64_MAX;
    struct ppaml_finding finding;
    for (size_t at = 0; ppaml_findings_next(tables->findings, &at, &finding);) {
        struct ppaml_location_facts *location = &tables->locations[finding.location];
        if (finding.kind == PPAML_FOUND_EVENTS) {
            location->events = finding.value;
        } else if (finding.kind == PPAML_FOUND_TID) {
            location->tid = finding.value;
        } else if (finding.kind == PPAML_FOUND_UNFINISHED) {
            location->unfinished = finding.value;
        } else if (finding.kind == PPAML_FOUND_NAME) {
            location->name = finding.text;
        } else if (finding.kind == PPAML_FOUND_TIME) {
            /* A reader may round an offset the other way. */
            uint64_t slack = layout->assignments[location->process].has_offsets;
            tables->first_ns = MIN(tables->first_ns, finding.value - slack);
            tables->last_ns = MAX(tables->last_ns, finding.value + slack);
        }
    }
    tables->first_ns = MIN(tables->first_ns, tables->last_ns);
}

static void define_system_tree(struct ppaml_tables *tables)
{
    PPAML_DEFINE(tables, SystemTreeNode, ROOT_NODE, TEXT("Linux"), TEXT("machine"),
                 OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    PPAML_DEFINE(tables, SystemTreeNodeDomain, ROOT_NODE, OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
    for (uint32_t i = 0; i < tables->hosts.keys.count; i++) {
        PPAML_DEFINE(tables, SystemTreeNode, i + 1, TEXT(tables->hosts.keys.items[i].bytes),
                     TEXT("node"), ROOT_NODE);
        PPAML_DEFINE(tables, SystemTreeNodeDomain, i + 1, OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    }
}

static void define_processes(struct ppaml_tables *tables)
{
    const struct ppaml_spooled_process *processes = tables->layout->catalog->processes.items;
    for (uint32_t i = 0, of_rank = 0; i < tables->layout->catalog->processes.count; i++) {
        int rank = processes[i].facts.rank;
        of_rank = i && processes[i - 1].facts.rank == rank ? of_rank + 1 : 0;
        OTF2_StringRef name =
            rank == PPAML_NO_RANK ? ppaml_tables_string(tables, "Process %u", of_rank)
            : of_rank ? ppaml_tables_string(tables, "MPI Rank %d, process %u", rank, of_rank)
                      : ppaml_tables_string(tables, "MPI Rank %d", rank);
        PPAML_DEFINE(tables, LocationGroup, i, name, OTF2_LOCATION_GROUP_TYPE_PROCESS,
                     ppaml_intern_add_text(&tables->hosts, processes[i].host) + 1,
                     OTF2_UNDEFINED_LOCATION_GROUP);
    }
}

static void define_threads(struct ppaml_tables *tables)
{
    const struct ppaml_layout *layout = tables->layout;
    for (uint64_t i = 0, others = 0; i < layout->locations; i++) {
        const struct ppaml_location_facts *location = &tables->locations[i];
        const struct ppaml_process_header *header =
            &layout->catalog->processes.items[location->process].header;
        bool is_main = !header->threads || location->tid == header->pid;
        others =
            (i == layout->assignments[location->process].first_location ? 0 : others) + !is_main;
        OTF2_StringRef name = location->name ? TEXT(location->name)
                              : is_main
                                  ? TEXT("Main thread")
                                  : ppaml_tables_string(tables, "Thread %u", (unsigned)others);
        PPAML_DEFINE(tables, Location, i, name, OTF2_LOCATION_TYPE_CPU_THREAD, location->events,
                     location->process);
    }
}

static void define_phases(struct ppaml_tables *tables)
{
    const struct ppaml_intern *regions = &tables->layout->regions;
    for (uint32_t i = 0; i < regions->keys.count; i++) {
        OTF2_StringRef name = TEXT(regions->keys.items[i].bytes);
        PPAML_DEFINE(tables, Region, i, name, name, TEXT(""), OTF2_REGION_ROLE_FUNCTION,
                     OTF2_PARADIGM_USER, OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING, 0, 0);
    }
    for (uint64_t i = 0; i < regions->keys.count; i++)
        PPAML_DEFINE(tables, Group, (OTF2_GroupRef)i, TEXT(regions->keys.items[i].bytes),
                     OTF2_GROUP_TYPE_REGIONS, OTF2_PARADIGM_UNKNOWN, OTF2_GROUP_FLAG_NONE, 1, &i);
}

/* Classes were numbered in the order of the processes, so the first of each describes it. */
static void define_counters(struct ppaml_tables *tables)
{
    const struct ppaml_layout *layout = tables->layout;
    OTF2_MetricRef next_class = 0;
    OTF2_MetricMemberRef next_member = 0, members[PPAML_SPOOL_COUNTERS_MAX];
    for (size_t i = 0; i < layout->catalog->processes.count; i++) {
        const struct ppaml_spooled_process *process = &layout->catalog->processes.items[i];
        if (!process->counters.count || layout->assignments[i].metric_class != next_class)
            continue;
        for (size_t j = 0; j < process->counters.count; j++) {
            const struct ppaml_spooled_counter *counter = &process->counters.items[j];
            bool is_time = counter->facts.in_nanoseconds;
            members[j] = next_member++;
            PPAML_DEFINE(tables, MetricMember, members[j], TEXT(counter->name),
                         TEXT(counter->description), OTF2_METRIC_TYPE_OTHER,
                         OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL,
                         is_time ? -9 : 0, TEXT(is_time ? "seconds" : "#"));
        }
        PPAML_DEFINE(tables, MetricClass, next_class, (uint8_t)process->counters.count, members,
                     OTF2_METRIC_SYNCHRONOUS_STRICT, OTF2_RECORDER_KIND_CPU);
        next_class++;
    }
}

static void define_marks(struct ppaml_tables *tables)
{
    static const char *const marks[PPAML_MARKS][2] = {
        [PPAML_UNFINISHED] = {PPAML_MARK_UNFINISHED, "The call was never stopped"},
        [PPAML_MISMATCH] = {PPAML_MARK_MISMATCH, "The program skipped the call's stop"},
        [PPAML_SUSPENDED] = {PPAML_MARK_SUSPENDED, "The call goes on after its caller's end"},
        [PPAML_CONTINUED] = {PPAML_MARK_CONTINUED, "The rest of a suspended call"},
    };
    PPAML_DEFINE(tables, Parameter, 0, TEXT(PPAML_TRACE_SIZE_PARAMETER),
                 OTF2_PARAMETER_TYPE_UINT64);
    for (uint32_t i = 0; i < PPAML_MARKS; i++)
        PPAML_DEFINE(tables, Attribute, i, TEXT(marks[i][0]), TEXT(marks[i][1]), OTF2_TYPE_UINT8);
}

/* In Score-P's order. */
static void define_all(struct ppaml_tables *tables)
{
    PPAML_DEFINE(tables, ClockProperties, 1000000000, tables->first_ns,
                 tables->last_ns - tables->first_ns, tables->layout->origin_ns + tables->first_ns);
    for (uint32_t i = 0; i < tables->strings.keys.count; i++)
        PPAML_DEFINE(tables, String, i, tables->strings.keys.items[i].bytes);
    TEXT("");
    define_system_tree(tables);
    define_processes(tables);
    define_threads(tables);
    define_phases(tables);
    define_counters(tables);
    define_marks(tables);
    ppaml_properties_define(tables);
}

int ppaml_definitions_write(struct ppaml_writer *writer, const struct ppaml_layout *layout,
                            const struct ppaml_finding_list *findings,
                            struct ppaml_outcome *outcome)
{
    struct ppaml_tables tables = {.layout = layout,
                                  .findings = findings,
                                  .locations = calloc(layout->locations, sizeof *tables.locations)};
    if (!tables.locations)
        return ppaml_fail_memory();
    gather(&tables);
    define_all(&tables);
    int status = 0;
    if (!tables.out_of_memory &&
        (tables.writer = OTF2_Archive_GetGlobalDefWriter(writer->archive))) {
        define_all(&tables);
        ppaml_properties_write_anchor(&tables, writer->archive, outcome);
        status = ppaml_writer_close_definitions(writer, tables.writer);
    }
    ppaml_intern_free(&tables.strings);
    ppaml_intern_free(&tables.hosts);
    free(tables.locations);
    return !tables.writer || tables.out_of_memory ? ppaml_fail_memory() : status;
}
