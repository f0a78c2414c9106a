#include "analysis/otf2/definitions.h"

#include "analysis/otf2/reader.h"
#include "analysis/properties.h"
#include "base/error.h"
#include "base/text.h"
#include "base/trace_names.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static OTF2_CallbackCode out_of_memory(struct ppaml_trace *trace)
{
    trace->definitions->status = ppaml_fail_memory();
    return OTF2_CALLBACK_INTERRUPT;
}

static OTF2_CallbackCode define(struct ppaml_trace *trace, enum ppaml_reference kind,
                                uint64_t reference, size_t value)
{
    int status = 0;
    if (reference < PPAML_SMALL_REFS)
        trace->definitions->small_references[kind][reference] = (uint32_t)value + 1;
    else
        status = ppaml_keymap_set(&trace->definitions->references, kind, reference, value);
    return status == 0 ? OTF2_CALLBACK_SUCCESS : out_of_memory(trace);
}

const char *ppaml_resolve_string(const struct ppaml_trace *trace, OTF2_StringRef reference)
{
    uint32_t index = ppaml_resolve(trace, PPAML_REF_STRING, reference);
    return index == PPAML_NONE ? "" : trace->definitions->strings.items[index];
}

static OTF2_CallbackCode on_clock(void *data, uint64_t ticks_per_second, uint64_t first_tick,
                                  uint64_t length, uint64_t date)
{
    struct ppaml_trace *trace = data;
    trace->definitions->ticks_per_second = ticks_per_second;
    trace->definitions->first_tick = first_tick;
    trace->date_ns = date == OTF2_UNDEFINED_TIMESTAMP ? 0 : date;
    trace->first_moment = trace->definitions->first_tick;
    trace->length_ns = (uint64_t)fmin((double)length * (1e9 / (double)ticks_per_second), 0x1p63);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef self, const char *bytes)
{
    struct ppaml_trace *trace = data;
    char **string = PPAML_PUSH(&trace->definitions->strings);
    if (string)
        *string = ppaml_text_to_utf8(bytes);
    if (!string || !*string)
        return out_of_memory(trace);
    return define(trace, PPAML_REF_STRING, self, trace->definitions->strings.count - 1);
}

static OTF2_CallbackCode on_attribute(void *data, OTF2_AttributeRef self, OTF2_StringRef name,
                                      OTF2_StringRef description, OTF2_Type type)
{
    struct ppaml_trace *trace = data;
    const char *text = ppaml_resolve_string(trace, name);
    trace->definitions->tells_uncounted |= strcmp(text, PPAML_ATTRIBUTE_UNCOUNTED) == 0;
    if (strcmp(text, PPAML_ATTRIBUTE_SKIPPED) == 0 && type == OTF2_TYPE_UINT64)
        return define(trace, PPAML_REF_ATTRIBUTE, self, PPAML_SKIPPED_COUNT);
    if (strcmp(text, PPAML_ATTRIBUTE_PHASE) == 0)
        return define(trace, PPAML_REF_ATTRIBUTE, self, PPAML_PHASE_OF_SPAN);
    if (strcmp(text, PPAML_ATTRIBUTE_ORDINAL) == 0)
        return define(trace, PPAML_REF_ATTRIBUTE, self, PPAML_ORDINAL_OF_MESSAGE);
    for (size_t i = 0; i < PPAML_TRAITS; i++) {
        if (strcmp(text, ppaml_trait_names[i].name) == 0)
            return define(trace, PPAML_REF_ATTRIBUTE, self, 1U << i);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_parameter(void *trace, OTF2_ParameterRef self, OTF2_StringRef name,
                                      OTF2_ParameterType type)
{
    const char *text = ppaml_resolve_string(trace, name);
    if (strcmp(text, PPAML_TRACE_SPAN_PARAMETER) == 0)
        return define(trace, PPAML_REF_PARAMETER, self, PPAML_PARAMETER_SPAN);
    size_t prefix = strlen(PPAML_TRACE_JOINED_PREFIX);
    size_t metric = strncmp(text, PPAML_TRACE_JOINED_PREFIX, prefix) == 0
                        ? ppaml_trace_counter(trace, text + prefix)
                        : 0;
    if (metric)
        return define(trace, PPAML_REF_PARAMETER, self, PPAML_PARAMETER_JOINED + metric);
    bool is_size = strcmp(text, PPAML_TRACE_SIZE_PARAMETER) == 0;
    return is_size ? define(trace, PPAML_REF_PARAMETER, self, PPAML_PARAMETER_SIZE)
                   : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef self, OTF2_StringRef name,
                                   OTF2_StringRef canonical_name, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line)
{
    struct ppaml_trace *trace = data;
    struct ppaml_intern *names = &trace->definitions->phase_names;
    char stand_in[32];
    snprintf(stand_in, sizeof stand_in, "region %" PRIu32, self);
    bool named = ppaml_resolve(trace, PPAML_REF_STRING, name) != PPAML_NONE;
    uint32_t phase =
        ppaml_intern_add_text(names, named ? ppaml_resolve_string(trace, name) : stand_in);
    if (phase == PPAML_INTERN_NONE || !PPAML_RESERVE(&trace->phases, names->keys.count))
        return out_of_memory(trace);
    trace->phases.count = names->keys.count;
    struct ppaml_phase_info *info = &trace->phases.items[phase];
    info->name = names->keys.items[phase].bytes;
    if (*ppaml_resolve_string(trace, file))
        info->source = (struct ppaml_source_place){ppaml_resolve_string(trace, file), first_line};
    info->is_marked = trace->ours && paradigm == OTF2_PARADIGM_USER;
    trace->has_joins |= trace->ours && paradigm == OTF2_PARADIGM_OPENMP;
    return define(trace, PPAML_REF_REGION, self, phase);
}

static OTF2_CallbackCode on_context(void *trace, OTF2_CallingContextRef self, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef source,
                                    OTF2_CallingContextRef parent)
{
    uint32_t phase = ppaml_resolve(trace, PPAML_REF_REGION, region);
    return phase == PPAML_NONE ? OTF2_CALLBACK_SUCCESS
                               : define(trace, PPAML_REF_CONTEXT, self, phase);
}

static OTF2_CallbackCode on_member(void *data, OTF2_MetricMemberRef self, OTF2_StringRef name,
                                   OTF2_StringRef description, OTF2_MetricType type,
                                   OTF2_MetricMode mode, OTF2_Type value_type, OTF2_Base base,
                                   int64_t exponent, OTF2_StringRef unit)
{
    struct ppaml_trace *trace = data;
    struct ppaml_metric_member *member = PPAML_PUSH(&trace->definitions->members);
    if (!member)
        return out_of_memory(trace);
    const char *unit_name = ppaml_resolve_string(trace, unit);
    bool in_seconds = strcmp(unit_name, "seconds") == 0 || strcmp(unit_name, "s") == 0;
    double power = (double)exponent, to_ns = in_seconds ? 9 : 0;
    *member = (struct ppaml_metric_member){
        .name = ppaml_resolve_string(trace, name),
        .description = ppaml_resolve_string(trace, description),
        .is_total = mode == OTF2_METRIC_ACCUMULATED_START || mode == OTF2_METRIC_ACCUMULATED_POINT,
        .in_seconds = in_seconds,
        .is_programs = trace->ours && type == OTF2_METRIC_TYPE_USER,
        .scale = base == OTF2_BASE_BINARY ? exp2(power) * pow(10, to_ns) : pow(10, power + to_ns),
        .metric = PPAML_NONE};
    return define(trace, PPAML_REF_MEMBER, self, trace->definitions->members.count - 1);
}

/* False if there is no memory. */
static bool make_counter(struct ppaml_trace *trace, struct ppaml_metric_member *member)
{
    struct ppaml_metric counter = {member->name, member->description, member->in_seconds, 0,
                                   member->is_programs};
    member->metric = (uint32_t)ppaml_trace_add_counter(trace, counter);
    return member->metric != 0;
}

static OTF2_CallbackCode on_class(void *data, OTF2_MetricRef self, uint8_t count,
                                  const OTF2_MetricMemberRef *references,
                                  OTF2_MetricOccurrence occurrence, OTF2_RecorderKind recorder)
{
    struct ppaml_trace *trace = data;
    struct ppaml_definitions *definitions = trace->definitions;
    uint32_t only = count == 1 ? ppaml_resolve(trace, PPAML_REF_MEMBER, *references) : PPAML_NONE;
    bool is_programs = only != PPAML_NONE && definitions->members.items[only].is_programs;
    if (is_programs && !definitions->members.items[only].is_total) {
        uint32_t value = ppaml_trace_add_value(trace, definitions->members.items[only].name);
        return value == PPAML_NONE ? out_of_memory(trace)
                                   : define(trace, PPAML_REF_VALUE, self, value);
    }
    /* An abstract class serves metric instances, which belong to no thread's calls. */
    if (!count || (occurrence == OTF2_METRIC_ASYNCHRONOUS && !is_programs) ||
        recorder == OTF2_RECORDER_KIND_ABSTRACT)
        return OTF2_CALLBACK_SUCCESS;
    struct ppaml_metric_class *class = PPAML_PUSH(&definitions->classes);
    if (class)
        *class = (struct ppaml_metric_class){count, calloc(count, sizeof *class->members)};
    if (!class || !class->members)
        return out_of_memory(trace);

    bool holds_counter = false;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = ppaml_resolve(trace, PPAML_REF_MEMBER, references[i]);
        class->members[i].metric = PPAML_NONE;
        if (index == PPAML_NONE || !definitions->members.items[index].is_total)
            continue;
        if (!make_counter(trace, &definitions->members.items[index]))
            return out_of_memory(trace);
        class->members[i] = definitions->members.items[index];
        holds_counter = true;
    }
    return holds_counter ? define(trace, PPAML_REF_CLASS, self, definitions->classes.count - 1)
                         : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_node(void *data, OTF2_SystemTreeNodeRef self, OTF2_StringRef name,
                                 OTF2_StringRef class, OTF2_SystemTreeNodeRef parent)
{
    struct ppaml_trace *trace = data;
    struct ppaml_node *node = PPAML_PUSH(&trace->definitions->nodes);
    if (!node)
        return out_of_memory(trace);
    *node = (struct ppaml_node){ppaml_resolve_string(trace, name),
                                strcmp(ppaml_resolve_string(trace, class), "node") == 0, parent};
    return define(trace, PPAML_REF_NODE, self, trace->definitions->nodes.count - 1);
}

static const char *host_of(const struct ppaml_trace *trace, OTF2_SystemTreeNodeRef reference)
{
    for (size_t steps = 0; steps < trace->definitions->nodes.count; steps++) {
        uint32_t index = ppaml_resolve(trace, PPAML_REF_NODE, reference);
        if (index == PPAML_NONE)
            break;
        const struct ppaml_node *node = &trace->definitions->nodes.items[index];
        if (node->is_host)
            return node->name;
        reference = node->parent;
    }
    return NULL;
}

static OTF2_CallbackCode on_group(void *data, OTF2_LocationGroupRef self, OTF2_StringRef name,
                                  OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                  OTF2_LocationGroupRef creator)
{
    static const char rank_prefix[] = "MPI Rank ";
    struct ppaml_trace *trace = data;
    if (ppaml_resolve(trace, PPAML_REF_GROUP, self) != PPAML_NONE)
        return OTF2_CALLBACK_SUCCESS;
    struct ppaml_process_info *process = ppaml_trace_add_process(trace);
    if (!process)
        return out_of_memory(trace);
    process->name = ppaml_resolve_string(trace, name);
    process->host = host_of(trace, node);
    process->has_rank = strncmp(process->name, rank_prefix, strlen(rank_prefix)) == 0;
    if (process->has_rank)
        process->rank = strtoull(process->name + strlen(rank_prefix), NULL, 10);
    return define(trace, PPAML_REF_GROUP, self, trace->processes.count - 1);
}

static OTF2_CallbackCode add_sensor(struct ppaml_trace *trace, struct ppaml_sensor sensor)
{
    struct ppaml_sensor *added = PPAML_PUSH(&trace->definitions->sensors);
    if (!added)
        return out_of_memory(trace);
    *added = sensor;
    return define(trace, PPAML_REF_SENSOR, sensor.location, trace->definitions->sensors.count - 1);
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef self, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef group)
{
    struct ppaml_trace *trace = data;
    if (ppaml_resolve(trace, PPAML_REF_LOCATION, self) != PPAML_NONE ||
        ppaml_resolve(trace, PPAML_REF_SENSOR, self) != PPAML_NONE)
        return OTF2_CALLBACK_SUCCESS;
    if (type == OTF2_LOCATION_TYPE_METRIC)
        return add_sensor(trace, (struct ppaml_sensor){self, events});
    /* A group that was never defined gets a nameless process. */
    if (on_group(trace, group, OTF2_UNDEFINED_STRING, OTF2_LOCATION_GROUP_TYPE_UNKNOWN,
                 OTF2_UNDEFINED_SYSTEM_TREE_NODE, OTF2_UNDEFINED_LOCATION_GROUP))
        return OTF2_CALLBACK_INTERRUPT;
    struct ppaml_thread_info *thread = PPAML_PUSH(&trace->threads);
    if (!thread)
        return out_of_memory(trace);
    *thread = (struct ppaml_thread_info){.name = ppaml_resolve_string(trace, name),
                                         .process = ppaml_resolve(trace, PPAML_REF_GROUP, group),
                                         .location = self,
                                         .declared_events = events};
    return define(trace, PPAML_REF_LOCATION, self, trace->threads.count - 1);
}

static OTF2_CallbackCode on_rank_list(void *data, OTF2_GroupRef self, OTF2_StringRef name,
                                      OTF2_GroupType type, OTF2_Paradigm paradigm,
                                      OTF2_GroupFlag flags, uint32_t count, const uint64_t *members)
{
    struct ppaml_trace *trace = data;
    if (type != OTF2_GROUP_TYPE_COMM_LOCATIONS && type != OTF2_GROUP_TYPE_COMM_GROUP &&
        type != OTF2_GROUP_TYPE_COMM_SELF)
        return OTF2_CALLBACK_SUCCESS;
    struct ppaml_rank_list list = {type == OTF2_GROUP_TYPE_COMM_SELF,
                                   type == OTF2_GROUP_TYPE_COMM_LOCATIONS, paradigm, count,
                                   calloc(count + (size_t)1, sizeof *members)};
    if (!list.members || !PPAML_APPEND(&trace->definitions->rank_lists, list)) {
        free(list.members);
        return out_of_memory(trace);
    }
    for (size_t i = 0; i < count; i++)
        list.members[i] = members[i];
    return define(trace, PPAML_REF_RANK_LIST, self, trace->definitions->rank_lists.count - 1);
}

/* The list of locations that MPI's other lists point into, or NULL. */
static const struct ppaml_rank_list *mpi_locations(const struct ppaml_definitions *definitions)
{
    for (size_t i = 0; i < definitions->rank_lists.count; i++) {
        const struct ppaml_rank_list *list = &definitions->rank_lists.items[i];
        if (list->has_locations && list->paradigm == OTF2_PARADIGM_MPI)
            return list;
    }
    return NULL;
}

static OTF2_CallbackCode on_communicator(void *data, OTF2_CommRef self, OTF2_StringRef name,
                                         OTF2_GroupRef group, OTF2_CommRef parent,
                                         OTF2_CommFlag flags)
{
    struct ppaml_trace *trace = data;
    uint32_t index = ppaml_resolve(trace, PPAML_REF_RANK_LIST, group);
    const struct ppaml_rank_list *all = mpi_locations(trace->definitions);
    if (index == PPAML_NONE || !all ||
        trace->definitions->rank_lists.items[index].paradigm != OTF2_PARADIGM_MPI)
        return OTF2_CALLBACK_SUCCESS;
    const struct ppaml_rank_list *list = &trace->definitions->rank_lists.items[index];
    uint32_t size = list->is_self ? 0 : list->count;
    uint32_t *processes = ppaml_trace_add_communicator(trace, size);
    if (!processes)
        return out_of_memory(trace);
    for (uint32_t rank = 0; rank < size; rank++) {
        uint64_t place = list->has_locations ? rank : list->members[rank];
        uint32_t thread = place < all->count
                              ? ppaml_resolve(trace, PPAML_REF_LOCATION, all->members[place])
                              : PPAML_NONE;
        processes[rank] = thread == PPAML_NONE ? PPAML_NONE : trace->threads.items[thread].process;
    }
    return define(trace, PPAML_REF_COMMUNICATOR, self, trace->communicators.count - 1);
}

/* False for a type that none of our properties has. */
static bool convert_property(struct ppaml_property *property, const struct ppaml_trace *trace,
                             OTF2_StringRef name, OTF2_Type type, OTF2_AttributeValue value)
{
    const char *key = ppaml_resolve_string(trace, name);
    if (type == OTF2_TYPE_STRING)
        *property = (struct ppaml_property){key, PPAML_PROPERTY_TEXT,
                                            .text = ppaml_resolve_string(trace, value.stringRef)};
    else if (type == OTF2_TYPE_UINT64)
        *property = (struct ppaml_property){key, PPAML_PROPERTY_COUNT, .count = value.uint64};
    else if (type == OTF2_TYPE_DOUBLE)
        *property = (struct ppaml_property){key, PPAML_PROPERTY_REAL, .real = value.float64};
    return type == OTF2_TYPE_STRING || type == OTF2_TYPE_UINT64 || type == OTF2_TYPE_DOUBLE;
}

static OTF2_CallbackCode on_process_property(void *data, OTF2_LocationGroupRef group,
                                             OTF2_StringRef name, OTF2_Type type,
                                             OTF2_AttributeValue value)
{
    struct ppaml_trace *trace = data;
    uint32_t index = ppaml_resolve(trace, PPAML_REF_GROUP, group);
    struct ppaml_property property;
    if (index != PPAML_NONE && convert_property(&property, trace, name, type, value))
        ppaml_take_process_property(trace, &trace->processes.items[index], &property);
    return OTF2_CALLBACK_SUCCESS;
}

/* The location's events from `first_event` on, and its further properties, are another thread's. */
static OTF2_CallbackCode add_next_thread(struct ppaml_trace *trace, uint32_t latest,
                                         uint64_t first_event)
{
    struct ppaml_thread_info *before = &trace->threads.items[latest];
    uint64_t kept = first_event - before->events_before;
    if (first_event < before->events_before || kept > before->declared_events)
        return OTF2_CALLBACK_SUCCESS;
    struct ppaml_thread_info next = {.name = before->name,
                                     .process = before->process,
                                     .location = before->location,
                                     .turn = before->turn + 1,
                                     .events_before = first_event,
                                     .declared_events = before->declared_events - kept};
    before->declared_events = kept;
    trace->definitions->shares_locations = true;
    return PPAML_APPEND(&trace->threads, next)
               ? define(trace, PPAML_REF_LOCATION, next.location, trace->threads.count - 1)
               : out_of_memory(trace);
}

static OTF2_CallbackCode on_thread_property(void *data, OTF2_LocationRef location,
                                            OTF2_StringRef name, OTF2_Type type,
                                            OTF2_AttributeValue value)
{
    struct ppaml_trace *trace = data;
    uint32_t index = ppaml_resolve(trace, PPAML_REF_LOCATION, location);
    struct ppaml_property property;
    if (index == PPAML_NONE || !convert_property(&property, trace, name, type, value))
        return OTF2_CALLBACK_SUCCESS;
    if (type == OTF2_TYPE_UINT64 && strcmp(property.name, PPAML_THREAD_NEXT) == 0)
        return add_next_thread(trace, index, property.count);
    ppaml_take_thread_property(trace, &trace->threads.items[index], &property);
    return OTF2_CALLBACK_SUCCESS;
}

static int by_place_in_archive(const void *left, const void *right)
{
    const struct ppaml_thread_info *a = left, *b = right;
    if (a->location != b->location)
        return a->location < b->location ? -1 : 1;
    return (a->turn > b->turn) - (a->turn < b->turn);
}

/* Writers define things in any order, so the file is read once for each layer of references. */
enum layer {
    STRINGS,
    NAMED_THINGS,
    CLASSES_AND_CONTEXTS,
    PROCESSES,
    THREADS,
    PROPERTIES,
    LAYERS
};

static void set_callbacks(OTF2_GlobalDefReaderCallbacks *callbacks, enum layer layer)
{
    switch (layer) {
    case STRINGS:
        OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
        OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
        break;
    case NAMED_THINGS:
        OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(callbacks, on_attribute);
        OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_rank_list);
        OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
        OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(callbacks, on_member);
        OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_node);
        break;
    case CLASSES_AND_CONTEXTS:
        OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(callbacks, on_class);
        OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_context);
        break;
    case PROCESSES:
        OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_group);
        OTF2_GlobalDefReaderCallbacks_SetParameterCallback(callbacks, on_parameter);
        break;
    case THREADS:
        OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
        break;
    default:
        OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_communicator);
        OTF2_GlobalDefReaderCallbacks_SetLocationGroupPropertyCallback(callbacks,
                                                                       on_process_property);
        OTF2_GlobalDefReaderCallbacks_SetLocationPropertyCallback(callbacks, on_thread_property);
    }
}

static int read_layer(struct ppaml_trace *trace, const struct ppaml_part *part, OTF2_Reader *reader,
                      enum layer layer)
{
    OTF2_GlobalDefReader *records = OTF2_Reader_GetGlobalDefReader(reader);
    if (!records)
        return ppaml_fail_damaged(part->path, "cannot be read");
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    if (!callbacks)
        return ppaml_fail_memory();
    set_callbacks(callbacks, layer);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, records, callbacks, trace);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);

    uint64_t count = 0;
    OTF2_ErrorCode code = OTF2_Reader_ReadGlobalDefinitions(reader, records, part->bytes, &count);
    OTF2_Reader_CloseGlobalDefReader(reader, records);
    return trace->definitions->status ? trace->definitions->status
                                      : ppaml_part_check(part, code, count);
}

static int list_other_metrics(struct ppaml_trace *trace)
{
    for (size_t i = 0; i < trace->definitions->members.count; i++) {
        const struct ppaml_metric_member *member = &trace->definitions->members.items[i];
        if (member->metric != PPAML_NONE || member->is_programs)
            continue;
        const char **name = PPAML_PUSH(&trace->other_metrics);
        if (!name)
            return ppaml_fail_memory();
        *name = member->name;
    }
    return 0;
}

int ppaml_definitions_read(struct ppaml_trace *trace, OTF2_Reader *reader)
{
    trace->definitions = calloc(1, sizeof *trace->definitions);
    if (!trace->definitions)
        return ppaml_fail_memory();

    OTF2_Reader_GetChunkSize(reader, &trace->definitions->chunk_bytes, &(uint64_t){0});
    struct ppaml_part part;
    int status = ppaml_part_find(&part, trace->path, OTF2_UNDEFINED_LOCATION, "def");
    if (status == -ENOENT)
        return ppaml_fail_damaged(part.path, "is missing");
    for (enum layer layer = STRINGS; layer < LAYERS && status == 0; layer++)
        status = read_layer(trace, &part, reader, layer);
    if (status == 0 && trace->definitions->ticks_per_second == 0)
        return ppaml_fail_damaged(part.path, "defines no clock");
    if (trace->definitions->shares_locations)
        qsort(trace->threads.items, trace->threads.count, sizeof *trace->threads.items,
              by_place_in_archive);
    for (size_t i = 0; i < trace->definitions->sensors.count && status == 0; i++)
        status = ppaml_sensor_count_readings(&trace->definitions->sensors.items[i], trace->path,
                                             &trace->found.skipped[PPAML_SKIPPED_READINGS]);
    return status ?: list_other_metrics(trace) ?: ppaml_trace_add_span_phases(trace);
}

void ppaml_definitions_free(struct ppaml_definitions *definitions)
{
    if (!definitions)
        return;
    for (size_t i = 0; i < definitions->strings.count; i++)
        free(definitions->strings.items[i]);
    for (size_t i = 0; i < definitions->classes.count; i++)
        free(definitions->classes.items[i].members);
    for (size_t i = 0; i < definitions->rank_lists.count; i++)
        free(definitions->rank_lists.items[i].members);
    free(definitions->rank_lists.items);
    free(definitions->strings.items);
    free(definitions->members.items);
    free(definitions->classes.items);
    free(definitions->nodes.items);
    free(definitions->sensors.items);
    free(definitions->references.slots);
    ppaml_intern_free(&definitions->phase_names);
    free(definitions);
}
