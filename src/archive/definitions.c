#include "archive/definitions.h"

#include "archive/communicators.h"
#include "archive/events.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/trace_names.h"
#include "calls/properties.h"
#include "calls/totals/summary.h"
#include "spool/run/mapping.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROOT_NODE = 0 /* the hosts follow it */
};

static void define_system_tree(struct ppaml_tables *tables)
{
    DEFINE(SystemTreeNode, ROOT_NODE, TEXT("Linux"), TEXT("machine"),
           OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    DEFINE(SystemTreeNodeDomain, ROOT_NODE, OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
    for (uint32_t i = 0; i < tables->description->hosts.keys.count; i++) {
        DEFINE(SystemTreeNode, i + 1, TEXT(tables->description->hosts.keys.items[i].bytes),
               TEXT("node"), ROOT_NODE);
        DEFINE(SystemTreeNodeDomain, i + 1, OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    }
}

static void define_processes(struct ppaml_tables *tables)
{
    const struct ppaml_described_process *processes = tables->description->processes;
    for (uint32_t i = 0; i < tables->layout->catalog->processes.count; i++)
        DEFINE(LocationGroup, i, TEXT(processes[i].name), OTF2_LOCATION_GROUP_TYPE_PROCESS,
               processes[i].host + 1, OTF2_UNDEFINED_LOCATION_GROUP);
}

static OTF2_StringRef name_of(struct ppaml_tables *tables,
                              const struct ppaml_described_thread *thread)
{
    char stand_in[PPAML_STAND_IN_MAX];
    return TEXT(ppaml_description_thread_name(tables->description, thread, stand_in));
}

/* A location has the name of its first thread, and the events of all. */
static void define_locations(struct ppaml_tables *tables)
{
    const struct ppaml_described_thread *first = tables->description->threads.items;
    const struct ppaml_described_thread *end = first + tables->description->threads.count;
    for (const struct ppaml_described_thread *last = first; last < end; last++) {
        if (last + 1 < end && last[1].shares_location)
            continue;
        DEFINE(Location, first->location, name_of(tables, first), OTF2_LOCATION_TYPE_CPU_THREAD,
               last->events_before + last->events, first->process);
        first = last + 1;
    }
}

static void define_phases(struct ppaml_tables *tables)
{
    static const struct {
        OTF2_RegionRole role;
        OTF2_Paradigm paradigm;
    } kinds[PPAML_ROLES] = {
        [PPAML_ROLE_MARKED] = {OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER},
        [PPAML_ROLE_FUNCTION] = {OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER},
        [PPAML_ROLE_OPENMP_PARALLEL] = {OTF2_REGION_ROLE_PARALLEL, OTF2_PARADIGM_OPENMP},
        [PPAML_ROLE_OPENMP_BARRIER] = {OTF2_REGION_ROLE_BARRIER, OTF2_PARADIGM_OPENMP},
        [PPAML_ROLE_MPI_OTHER] = {OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_MPI},
        [PPAML_ROLE_MPI_POINT_TO_POINT] = {OTF2_REGION_ROLE_POINT2POINT, OTF2_PARADIGM_MPI},
        [PPAML_ROLE_MPI_BARRIER] = {OTF2_REGION_ROLE_BARRIER, OTF2_PARADIGM_MPI},
        [PPAML_ROLE_MPI_ONE_TO_ALL] = {OTF2_REGION_ROLE_COLL_ONE2ALL, OTF2_PARADIGM_MPI},
        [PPAML_ROLE_MPI_ALL_TO_ONE] = {OTF2_REGION_ROLE_COLL_ALL2ONE, OTF2_PARADIGM_MPI},
        [PPAML_ROLE_MPI_ALL_TO_ALL] = {OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_PARADIGM_MPI},
        [PPAML_ROLE_MPI_OTHER_COLLECTIVE] = {OTF2_REGION_ROLE_COLL_OTHER, OTF2_PARADIGM_MPI}};
    const struct ppaml_intern *regions = &tables->layout->regions;
    tables->next_group = 0;
    for (uint32_t i = 0; i < regions->keys.count; i++) {
        OTF2_StringRef name = TEXT(regions->keys.items[i].bytes);
        struct ppaml_phase_origin origin = ppaml_layout_origin(tables->layout, i);
        DEFINE(Region, i, name, name, TEXT(""), kinds[origin.role].role,
               kinds[origin.role].paradigm, OTF2_REGION_FLAG_NONE,
               origin.source.file ? TEXT(origin.source.file) : OTF2_UNDEFINED_STRING,
               origin.source.line, 0);
        /* Vampir gives each group a colour. MPI has its own. */
        if (origin.role < PPAML_ROLE_MPI_OTHER)
            DEFINE(Group, tables->next_group++, name, OTF2_GROUP_TYPE_REGIONS,
                   OTF2_PARADIGM_UNKNOWN, OTF2_GROUP_FLAG_NONE, 1, &(uint64_t){i});
    }
}

/* Classes were numbered in the order of the processes, so the first of each describes it. */
static void define_counters(struct ppaml_tables *tables)
{
    const struct ppaml_layout *layout = tables->layout;
    OTF2_MetricMemberRef members[PPAML_SPOOL_COUNTERS_MAX];
    tables->next_class = tables->next_member = 0;
    for (size_t i = 0; i < layout->catalog->processes.count; i++) {
        const struct ppaml_spooled_process *process = &layout->catalog->processes.items[i];
        if (!process->counters.count || layout->assignments[i].metric_class != tables->next_class)
            continue;
        for (size_t j = 0; j < process->counters.count; j++) {
            const struct ppaml_spooled_counter *counter = &process->counters.items[j];
            bool is_time = counter->facts.in_nanoseconds;
            members[j] = tables->next_member++;
            DEFINE(MetricMember, members[j], TEXT(counter->name), TEXT(counter->description),
                   OTF2_METRIC_TYPE_OTHER, OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64,
                   OTF2_BASE_DECIMAL, is_time ? -9 : 0, TEXT(is_time ? "seconds" : "#"));
        }
        DEFINE(MetricClass, tables->next_class++, (uint8_t)process->counters.count, members,
               OTF2_METRIC_SYNCHRONOUS_STRICT, OTF2_RECORDER_KIND_CPU);
    }
}

/* A name is one member, in however many classes. */
static void define_named_class(struct ppaml_tables *tables, struct ppaml_intern *members,
                               const char *name, bool is_amount)
{
    size_t known = members->keys.count;
    uint32_t number = ppaml_intern_add_text(members, name);
    OTF2_MetricMemberRef member = tables->next_member + number;
    tables->out_of_memory |= number == PPAML_INTERN_NONE;
    if (number == known)
        DEFINE(MetricMember, member, TEXT(name),
               TEXT(is_amount ? "An amount that the program counted"
                              : "A value that the program gave"),
               OTF2_METRIC_TYPE_USER,
               is_amount ? OTF2_METRIC_ACCUMULATED_START : OTF2_METRIC_ABSOLUTE_POINT,
               is_amount ? OTF2_TYPE_UINT64 : OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0,
               TEXT(is_amount ? "#" : ""));
    DEFINE(MetricClass, tables->next_class++, 1, &member, OTF2_METRIC_ASYNCHRONOUS,
           OTF2_RECORDER_KIND_CPU);
}

static void define_named_classes(struct ppaml_tables *tables, bool of_amounts)
{
    const struct ppaml_layout *layout = tables->layout;
    struct ppaml_intern members = {0};
    for (size_t i = 0; i < layout->catalog->processes.count; i++) {
        const struct ppaml_spooled_process *process = &layout->catalog->processes.items[i];
        const struct ppaml_assignment *assignment = &layout->assignments[i];
        const struct ppaml_name_list *names = of_amounts ? &process->amounts : &process->values;
        bool is_first = (of_amounts ? assignment->first_amount_class
                                    : assignment->first_value_class) == tables->next_class;
        for (size_t j = 0; is_first && j < names->count; j++)
            define_named_class(tables, &members, names->items[j], of_amounts);
    }
    tables->next_member += (uint32_t)members.keys.count;
    ppaml_intern_free(&members);
}

static bool has_lone_spans(const struct ppaml_description *description)
{
    for (size_t i = 0; i < description->threads.count; i++)
        if (ppaml_location_is_track(description->threads.items[i].location) &&
            description->threads.items[i].index == PPAML_SPAN_TRACKS)
            return true;
    return false;
}

static void define_attributes(struct ppaml_tables *tables)
{
    DEFINE(Parameter, PPAML_SIZE_PARAMETER, TEXT(PPAML_TRACE_SIZE_PARAMETER),
           OTF2_PARAMETER_TYPE_UINT64);
    for (uint32_t i = 0; i < PPAML_TRAITS; i++)
        DEFINE(Attribute, i, TEXT(ppaml_trait_names[i].name),
               TEXT(ppaml_trait_names[i].description), OTF2_TYPE_UINT8);
    DEFINE(Attribute, PPAML_SKIPPED_ATTRIBUTE, TEXT(PPAML_ATTRIBUTE_SKIPPED),
           TEXT("Starts and stops left out since the previous Enter or Leave"), OTF2_TYPE_UINT64);
    /* The numbers may have no gaps. */
    bool has_messages = tables->layout->communicators.all.count;
    if (!has_lone_spans(tables->description) && !has_messages &&
        !ppaml_layout_has_joins(tables->layout))
        return;
    DEFINE(Parameter, PPAML_SPAN_PARAMETER, TEXT(PPAML_TRACE_SPAN_PARAMETER),
           OTF2_PARAMETER_TYPE_UINT64);
    DEFINE(Attribute, PPAML_PHASE_ATTRIBUTE, TEXT(PPAML_ATTRIBUTE_PHASE),
           TEXT("The phase of a span that found no free track"), OTF2_TYPE_REGION);
    if (has_messages)
        DEFINE(Attribute, PPAML_ORDINAL_ATTRIBUTE, TEXT(PPAML_ATTRIBUTE_ORDINAL),
               TEXT("The message's number among those of its envelope, or the collective's"),
               OTF2_TYPE_UINT64);
}

static void define_joined(struct ppaml_tables *tables, uint32_t number, const char *counter)
{
    char name[512];
    snprintf(name, sizeof name, PPAML_TRACE_JOINED_PREFIX "%s", counter);
    DEFINE(Parameter, PPAML_JOINED_PARAMETER + number, TEXT(name), OTF2_PARAMETER_TYPE_UINT64);
}

static void define_joined_counts(struct ppaml_tables *tables)
{
    const struct ppaml_layout *layout = tables->layout;
    const struct ppaml_spooled_process *processes = layout->catalog->processes.items;
    size_t count = ppaml_layout_has_joins(layout) ? layout->catalog->processes.count : 0;
    uint32_t next = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_first = layout->assignments[i].first_member == next;
        for (size_t j = 0; is_first && j < processes[i].counters.count; j++)
            define_joined(tables, next++, processes[i].counters.items[j].name);
    }
    for (size_t i = 0; i < count; i++) {
        bool is_first = layout->assignments[i].first_joined_amount == next;
        for (size_t j = 0; is_first && j < processes[i].amounts.count; j++)
            define_joined(tables, next++, processes[i].amounts.items[j]);
    }
}

static void define_property(void *context, const struct ppaml_property *property)
{
    struct ppaml_tables *tables = context;
    OTF2_Type type = OTF2_TYPE_UINT64;
    OTF2_AttributeValue value = {.uint64 = property->count};
    if (property->type == PPAML_PROPERTY_TEXT) {
        type = OTF2_TYPE_STRING;
        value = (OTF2_AttributeValue){.stringRef = TEXT(property->text)};
    } else if (property->type == PPAML_PROPERTY_REAL) {
        type = OTF2_TYPE_DOUBLE;
        value.float64 = property->real;
    }
    if (tables->of_process)
        DEFINE(LocationGroupProperty, (uint32_t)tables->owner, TEXT(property->name), type, value);
    else
        DEFINE(LocationProperty, tables->owner, TEXT(property->name), type, value);
}

/* The location's further properties are this thread's. */
static void define_next_thread(struct ppaml_tables *tables,
                               const struct ppaml_described_thread *thread)
{
    DEFINE(LocationProperty, thread->location, TEXT(PPAML_THREAD_NEXT), OTF2_TYPE_UINT64,
           (OTF2_AttributeValue){.uint64 = thread->events_before});
    DEFINE(LocationProperty, thread->location, TEXT(PPAML_THREAD_NAME), OTF2_TYPE_STRING,
           (OTF2_AttributeValue){.stringRef = name_of(tables, thread)});
}

static void define_properties(struct ppaml_tables *tables)
{
    const struct ppaml_description *description = tables->description;
    struct ppaml_property_taker taker = {define_property, tables};
    tables->of_process = true;
    for (size_t i = 0; i < tables->layout->catalog->processes.count; i++)
        ppaml_properties_of_process(description, tables->owner = i, taker);
    tables->of_process = false;
    for (size_t i = 0; i < description->threads.count; i++) {
        const struct ppaml_described_thread *thread = &description->threads.items[i];
        tables->owner = thread->location;
        if (thread->shares_location)
            define_next_thread(tables, thread);
        ppaml_properties_of_thread(description, thread, taker);
    }
}

/* In Score-P's order. */
static void define_all(struct ppaml_tables *tables)
{
    uint64_t first_ns = tables->description->first_ns;
    DEFINE(ClockProperties, 1000000000, first_ns, tables->description->last_ns - first_ns,
           tables->layout->origin_ns + first_ns);
    for (uint32_t i = 0; i < tables->strings.keys.count; i++)
        DEFINE(String, i, tables->strings.keys.items[i].bytes);
    TEXT("");
    if (tables->layout->roles >> PPAML_ROLE_MPI_OTHER)
        DEFINE(Paradigm, OTF2_PARADIGM_MPI, TEXT("MPI"), OTF2_PARADIGM_CLASS_PROCESS);
    define_system_tree(tables);
    define_processes(tables);
    define_locations(tables);
    ppaml_define_missing_ranks(tables);
    define_phases(tables);
    ppaml_define_communicators(tables);
    define_counters(tables);
    define_named_classes(tables, true);
    define_named_classes(tables, false);
    define_attributes(tables);
    define_joined_counts(tables);
    define_properties(tables);
}

/* With no name, it is the archive's description. */
static void put_anchor_text(OTF2_Archive *archive, const char *name, const char *bytes)
{
    char *text = *bytes ? ppaml_text_to_utf8(bytes) : NULL;
    if (text && name)
        OTF2_Archive_SetProperty(archive, name, text, false);
    else if (text)
        OTF2_Archive_SetDescription(archive, text);
    free(text);
}

static void write_anchor(OTF2_Archive *archive, const struct ppaml_description *description)
{
    char version[16];
    sprintf(version, "%d", PPAML_TRACE_VERSION);
    OTF2_Archive_SetCreator(archive, PACKAGE_STRING);
    put_anchor_text(archive, NULL, description->layout->catalog->processes.items[0].command);
    put_anchor_text(archive, PPAML_ANCHOR_FORMAT, version);
    OTF2_Archive_SetBoolProperty(archive, PPAML_ANCHOR_COMPLETE, description->complete, false);
    put_anchor_text(archive, PPAML_ANCHOR_MISSING_RANKS, description->outcome.missing_ranks);
    sprintf(version, "%d", PPAML_SUMMARY_VERSION);
    put_anchor_text(archive, PPAML_ANCHOR_SUMMARY,
                    description->layout->assignments->is_summed ? version : "");
    put_anchor_text(archive, PPAML_ANCHOR_DAMAGE, description->outcome.damage);
    put_anchor_text(archive, PPAML_ANCHOR_ALIGNMENT, description->clock_alignment);
}

static int write_described(struct ppaml_writer *writer, const struct ppaml_description *description)
{
    struct ppaml_tables tables = {.description = description, .layout = description->layout};
    define_all(&tables);
    int status = 0;
    if (!tables.out_of_memory &&
        (tables.writer = OTF2_Archive_GetGlobalDefWriter(writer->archive))) {
        define_all(&tables);
        write_anchor(writer->archive, description);
        status = ppaml_writer_close_definitions(writer, tables.writer);
    }
    ppaml_intern_free(&tables.strings);
    return !tables.writer || tables.out_of_memory ? ppaml_fail_memory() : status;
}

static int write_marks(struct ppaml_writer *writer, const struct ppaml_description *description)
{
    if (!description->marks.count)
        return 0;
    OTF2_MarkerWriter *markers = OTF2_Archive_GetMarkerWriter(writer->archive);
    if (!markers)
        return ppaml_writer_status(writer) ?: ppaml_fail_memory();
    OTF2_MarkerWriter_WriteDefMarker(markers, 0, PACKAGE_NAME, "mark", OTF2_SEVERITY_NONE);
    bool written = true;
    for (size_t i = 0; i < description->marks.count && written; i++) {
        const struct ppaml_described_mark *mark = &description->marks.items[i];
        char *text = ppaml_text_to_utf8(mark->text);
        if ((written = text != NULL))
            OTF2_MarkerWriter_WriteMarker(markers, mark->ns, 0, 0, OTF2_MARKER_SCOPE_LOCATION_GROUP,
                                          mark->process, text);
        free(text);
    }
    return ppaml_writer_close_markers(writer, markers) ?: written ? 0 : ppaml_fail_memory();
}

static int write_summary(const char *folder, const struct ppaml_description *description)
{
    struct ppaml_packing summary = {0};
    ppaml_summary_write(&summary, description);
    PPAML_PATH(path, folder, PPAML_TRACE_SUMMARY);
    int status = summary.failed
                     ? -ENOMEM
                     : ppaml_write_at(path, O_CREAT | O_TRUNC, 0,
                                      &(struct iovec){summary.bytes.items, summary.bytes.count}, 1);
    ppaml_packing_free(&summary);
    return status ? ppaml_fail_path(-status, "write", path) : 0;
}

int ppaml_definitions_write(struct ppaml_writer *writer, const struct ppaml_layout *layout,
                            const struct ppaml_finding_list *findings,
                            struct ppaml_outcome *outcome)
{
    struct ppaml_description description;
    int status = ppaml_description_make(&description, layout, findings)
                     ?: write_described(writer, &description) ?: write_marks(writer, &description);
    if (!status && ppaml_communicators_lack_ranks(&layout->communicators))
        status = ppaml_archive_write_no_events(writer->folder, PPAML_LOCATION_OF_MISSING_RANKS);
    if (!status && layout->assignments->is_summed)
        status = write_summary(writer->folder, &description);
    *outcome = description.outcome;
    ppaml_description_free(&description);
    return status;
}
