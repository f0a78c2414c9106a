#include "analysis/properties.h"

#include "base/compiler.h"
#include "base/text.h"
#include "base/trace_names.h"

#include <stdlib.h>
#include <string.h>

/* Where a property of this name goes. */
struct field {
    const char *name;
    const char **text;
    uint64_t *number;
    double *real;
};

static void store(const struct ppaml_property *property, const struct field *fields, size_t count)
{
    for (const struct field *field = fields; field < fields + count; field++) {
        if (strcmp(property->name, field->name) != 0)
            continue;
        if (field->text && property->type == PPAML_PROPERTY_TEXT)
            *field->text = property->text;
        if (field->number && property->type == PPAML_PROPERTY_COUNT)
            *field->number = property->count;
        if (field->real && property->type == PPAML_PROPERTY_REAL)
            *field->real = property->real;
    }
}

static const char *after_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

/* The phase whose region number follows the prefix in the property's name, or NULL. */
static struct ppaml_phase_info *phase_in(const struct ppaml_trace *trace,
                                         const struct ppaml_property *property, const char *prefix)
{
    const char *region = after_prefix(property->name, prefix);
    uint32_t phase =
        region ? trace->source->phase_of_region(trace, strtoull(region, NULL, 10)) : PPAML_NONE;
    return phase == PPAML_NONE ? NULL : &trace->phases.items[phase];
}

static void store_transition_cost(const struct ppaml_trace *trace,
                                  const struct ppaml_property *property, double *costs)
{
    if (property->type != PPAML_PROPERTY_REAL)
        return;
    bool is_time = strcmp(property->name, PPAML_PROCESS_TRANSITION_NS) == 0;
    const char *counter = after_prefix(property->name, PPAML_PROCESS_TRANSITION_COUNT_PREFIX);
    for (size_t i = 0; i < trace->metrics.count; i++) {
        const struct ppaml_metric *metric = &trace->metrics.items[i];
        /* A counter of CPU time that has no figure of its own pays what the clock does. */
        if (is_time ? metric->in_nanoseconds && !(costs[i] > 0)
                    : counter && i != PPAML_TIME && strcmp(counter, metric->name) == 0)
            costs[i] = property->real;
    }
}

static void store_tag(struct ppaml_trace *trace, const struct ppaml_property *property)
{
    const char *key = after_prefix(property->name, PPAML_PROCESS_TAG_PREFIX);
    if (!key || property->type != PPAML_PROPERTY_TEXT)
        return;
    struct ppaml_tag_info tag = {ppaml_text_to_utf8(key), property->text};
    if (!tag.key || !PPAML_APPEND(&trace->tags, tag)) {
        free(tag.key);
        trace->out_of_memory = true;
    }
}

void ppaml_take_process_property(struct ppaml_trace *trace, struct ppaml_process_info *process,
                                 const struct ppaml_property *property)
{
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
        {PPAML_PROCESS_KEEP, .text = &process->keep},
        {PPAML_PROCESS_MIN_DURATION, .number = &process->min_duration_ns},
        {PPAML_PROCESS_LEFT_OFF, .number = &process->left_off},
        {PPAML_PROCESS_REFUSED, .number = &process->refused},
        {PPAML_PROCESS_CPU_NS, .number = &process->cpu_ns},
        {PPAML_PROCESS_UNTRACED_CPU_NS, .number = &process->untraced_cpu_ns},
        {PPAML_PROCESS_PID, .number = &process->pid},
        {PPAML_PROCESS_RANK, .number = &process->rank},
        {PPAML_PROCESS_CLOCK_ERROR, .number = &process->clock_error_ns},
        {PPAML_PROCESS_DROPPED, .number = &process->dropped},
        {PPAML_PROCESS_INTERRUPTING, .number = &process->interrupting},
        {PPAML_PROCESS_PAUSED_CALLS, .number = &process->paused_calls},
        {PPAML_PROCESS_DEEP_CALLS, .number = &process->deep_calls},
        {PPAML_PROCESS_MAX_DEPTH, .number = &process->max_depth},
    };
    store(property, fields, PPAML_LENGTH(fields));
    store_tag(trace, property);
    store_transition_cost(trace, property, process->transition_cost);
    struct ppaml_phase_info *phase = phase_in(trace, property, PPAML_PROCESS_BINDING_NS_PREFIX);
    if (phase && property->type == PPAML_PROPERTY_REAL)
        phase->binding_ns = property->real;
    process->has_rank |= strcmp(property->name, PPAML_PROCESS_RANK) == 0;
}

void ppaml_take_thread_property(struct ppaml_trace *trace, struct ppaml_thread_info *thread,
                                const struct ppaml_property *property)
{
    const struct field fields[] = {
        {PPAML_THREAD_SHOWN_CALLS, .number = &thread->shown_calls},
        {PPAML_THREAD_SHOWN_NS, .number = &thread->shown_ns},
        {PPAML_THREAD_SPAN_TRACK, .number = &thread->track},
        {PPAML_THREAD_NAME, .text = &thread->name},
        {PPAML_THREAD_COUNTERS_ABSENT, .text = &thread->counters_absent},
    };
    store(property, fields, PPAML_LENGTH(fields));
    struct ppaml_phase_info *phase = phase_in(trace, property, PPAML_THREAD_STRAY_STOPS_PREFIX);
    if (phase && property->type == PPAML_PROPERTY_COUNT)
        phase->mishaps.stray_stops += property->count;
    phase = phase_in(trace, property, PPAML_THREAD_THROTTLED_PREFIX);
    if (phase && property->type == PPAML_PROPERTY_COUNT) {
        struct ppaml_throttled_calls calls = {(uint32_t)(phase - trace->phases.items),
                                              property->count};
        trace->out_of_memory |= !PPAML_APPEND(&thread->throttled, calls);
        phase->throttled_calls += property->count;
        trace->throttled_calls += property->count;
    }
}
