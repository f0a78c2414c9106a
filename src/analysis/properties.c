/* What only ppamltracer's archives say of their processes and threads. */
#include "analysis/definitions.h"

#include "base/compiler.h"
#include "base/trace_names.h"

#include <stdlib.h>
#include <string.h>

struct property {
    const char *name;
    OTF2_Type type;
    OTF2_AttributeValue value;
};

/* Where a property of this name goes. */
struct field {
    const char *name;
    const char **text;
    uint64_t *number;
    double *real;
};

static void store(const struct ppaml_trace *trace, const struct property *property,
                  const struct field *fields, size_t count)
{
    for (const struct field *field = fields; field < fields + count; field++) {
        if (strcmp(property->name, field->name) != 0)
            continue;
        if (field->text && property->type == OTF2_TYPE_STRING)
            *field->text = ppaml_resolve_string(trace, property->value.stringRef);
        if (field->number && property->type == OTF2_TYPE_UINT64)
            *field->number = property->value.uint64;
        if (field->real && property->type == OTF2_TYPE_DOUBLE)
            *field->real = property->value.float64;
    }
}

static const char *after_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

/* The phase whose region number follows the prefix in the property's name, or NULL. */
static struct ppaml_phase_info *phase_in(const struct ppaml_trace *trace,
                                         const struct property *property, const char *prefix)
{
    const char *region = after_prefix(property->name, prefix);
    uint32_t phase =
        region ? ppaml_resolve(trace, PPAML_REF_REGION, strtoull(region, NULL, 10)) : PPAML_NONE;
    return phase == PPAML_NONE ? NULL : &trace->phases.items[phase];
}

static void store_transition_cost(const struct ppaml_trace *trace, const struct property *property,
                                  double *costs)
{
    if (property->type != OTF2_TYPE_DOUBLE)
        return;
    bool is_time = strcmp(property->name, PPAML_PROCESS_TRANSITION_NS) == 0;
    const char *counter = after_prefix(property->name, PPAML_PROCESS_TRANSITION_COUNT_PREFIX);
    for (size_t i = 0; i < trace->metrics.count; i++) {
        const struct ppaml_metric *metric = &trace->metrics.items[i];
        /* A counter of CPU time that has no figure of its own pays what the clock does. */
        if (is_time ? metric->in_nanoseconds && !(costs[i] > 0)
                    : counter && i != PPAML_TIME && strcmp(counter, metric->name) == 0)
            costs[i] = property->value.float64;
    }
}

OTF2_CallbackCode ppaml_on_process_property(void *data, OTF2_LocationGroupRef group,
                                            OTF2_StringRef name, OTF2_Type type,
                                            OTF2_AttributeValue value)
{
    struct ppaml_trace *trace = data;
    uint32_t index = ppaml_resolve(trace, PPAML_REF_GROUP, group);
    if (index == PPAML_NONE)
        return OTF2_CALLBACK_SUCCESS;
    struct ppaml_process_info *process = &trace->processes.items[index];
    const struct property property = {ppaml_resolve_string(trace, name), type, value};
    const struct field fields[] = {
        {PPAML_PROCESS_COMMAND, .text = &process->command},
        {PPAML_PROCESS_CPU, .text = &process->cpu},
        {PPAML_PROCESS_CLOCK, .text = &process->clock},
        {PPAML_PROCESS_CLOCK_ORDER, .text = &process->clock_order},
        {PPAML_PROCESS_UNMATCHED_PATTERNS, .text = &process->unmatched_patterns},
        {PPAML_PROCESS_SIZE_NS, .real = &process->size_ns},
        {PPAML_PROCESS_SKIP_NS, .real = &process->skip_ns},
        {PPAML_PROCESS_EVENTS, .text = &process->events},
        {PPAML_PROCESS_EVENTS_PROBLEM, .text = &process->events_problem},
        {PPAML_PROCESS_END, .text = &process->end},
        {PPAML_PROCESS_DROP_CAUSE, .text = &process->drop_cause},
        {PPAML_PROCESS_EXCLUDED, .text = &process->excluded},
        {PPAML_PROCESS_PID, .number = &process->pid},
        {PPAML_PROCESS_RANK, .number = &process->rank},
        {PPAML_PROCESS_CLOCK_ERROR, .number = &process->clock_error_ns},
        {PPAML_PROCESS_DROPPED, .number = &process->dropped},
        {PPAML_PROCESS_INTERRUPTING, .number = &process->interrupting},
        {PPAML_PROCESS_PAUSED_CALLS, .number = &process->paused_calls},
        {PPAML_PROCESS_DEEP_CALLS, .number = &process->deep_calls},
        {PPAML_PROCESS_MAX_DEPTH, .number = &process->max_depth},
    };
    store(trace, &property, fields, PPAML_LENGTH(fields));
    store_transition_cost(trace, &property, process->transition_cost);
    struct ppaml_phase_info *phase = phase_in(trace, &property, PPAML_PROCESS_BINDING_NS_PREFIX);
    if (phase && type == OTF2_TYPE_DOUBLE)
        phase->binding_ns = value.float64;
    process->has_rank |= strcmp(property.name, PPAML_PROCESS_RANK) == 0;
    return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode ppaml_on_thread_property(void *data, OTF2_LocationRef location,
                                           OTF2_StringRef name, OTF2_Type type,
                                           OTF2_AttributeValue value)
{
    struct ppaml_trace *trace = data;
    uint32_t index = ppaml_resolve(trace, PPAML_REF_LOCATION, location);
    if (index == PPAML_NONE)
        return OTF2_CALLBACK_SUCCESS;
    struct ppaml_thread_info *thread = &trace->threads.items[index];
    const struct property property = {ppaml_resolve_string(trace, name), type, value};
    const struct field fields[] = {
        {PPAML_THREAD_COUNTERS_ABSENT, .text = &thread->counters_absent},
    };
    store(trace, &property, fields, PPAML_LENGTH(fields));

    struct ppaml_phase_info *phase = phase_in(trace, &property, PPAML_THREAD_STRAY_STOPS_PREFIX);
    if (phase && type == OTF2_TYPE_UINT64)
        phase->mishaps.stray_stops += value.uint64;
    return OTF2_CALLBACK_SUCCESS;
}
