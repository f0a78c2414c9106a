#include "analysis/otf2/events.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

/* The parameters with which libotf2 begins every callback. */
#define EVENT_HEAD                                                                 \
    OTF2_LocationRef location, OTF2_TimeStamp tick, uint64_t position, void *data, \
        OTF2_AttributeList *attributes

PPAML_INLINE OTF2_CallbackCode outcome(struct ppaml_events *events, int status)
{
    if (PPAML_LIKELY(status == 0))
        return OTF2_CALLBACK_SUCCESS;
    events->status = status;
    return OTF2_CALLBACK_INTERRUPT;
}

PPAML_INLINE int64_t to_ns(const struct ppaml_events *events, uint64_t tick)
{
    /* The shifts keep the differences of even a corrupt trace's times from overflowing. */
    int64_t ticks = (int64_t)((tick - events->first_tick) << 2) >> 2;
    if (PPAML_LIKELY(events->ticks_are_ns))
        return ticks;
    double ns = (double)ticks * events->ns_per_tick + 0.5;
    return fabs(ns) < 0x1p61 ? (int64_t)ns : 0;
}

PPAML_INLINE void move_clock(struct ppaml_events *events, uint64_t tick)
{
    if (PPAML_UNLIKELY(tick < events->latest_tick)) {
        events->stack->found.steps_back_in_time++;
        return;
    }
    events->latest_tick = tick;
    events->stack->now_ns = to_ns(events, tick);
}

/* A reading holds only for the transitions with its own timestamp. An amount holds until the next.
 */
PPAML_INLINE void expire_readings(struct ppaml_events *events, uint64_t tick, size_t metric_count)
{
    if (metric_count > PPAML_FIRST_COUNTER && tick != events->reading_tick) {
        events->reading_tick = tick;
        for (size_t i = PPAML_FIRST_COUNTER; i < events->first_amount; i++)
            events->stack->readings[i] = NAN;
    }
}

/* Our earlier archives lack the trait: there, a process that did not end well cut its calls off. */
static bool was_cut_off(const struct ppaml_events *events, unsigned traits)
{
    const char *end = events->stack->process->end;
    return !events->definitions->tells_uncounted && traits == PPAML_TRAIT_UNFINISHED &&
           (!end || strcmp(end, "done") != 0);
}

/* Gives the traits. */
static PPAML_NOINLINE unsigned take_attributes(struct ppaml_events *events,
                                               const OTF2_AttributeList *attributes)
{
    unsigned traits = 0;
    for (uint32_t i = 0; i < OTF2_AttributeList_GetNumberOfElements(attributes); i++) {
        OTF2_AttributeRef attribute;
        OTF2_Type type;
        OTF2_AttributeValue value;
        OTF2_AttributeList_GetAttributeByIndex(attributes, i, &attribute, &type, &value);
        uint32_t meaning = ppaml_resolve(events->trace, PPAML_REF_ATTRIBUTE, attribute);
        if (meaning == PPAML_SKIPPED_COUNT)
            ppaml_stack_skip(events->stack, type == OTF2_TYPE_UINT64 ? value.uint64 : 0);
        else if (meaning == PPAML_PHASE_OF_SPAN)
            events->span_region = value.regionRef;
        else if (meaning != PPAML_NONE)
            traits |= meaning;
    }
    events->understood += traits != 0;
    return traits | (was_cut_off(events, traits) ? PPAML_TRAIT_UNCOUNTED : 0);
}

PPAML_INLINE OTF2_CallbackCode transition(struct ppaml_events *events, uint64_t tick,
                                          const OTF2_AttributeList *attributes, bool entering,
                                          enum ppaml_reference kind, uint32_t reference,
                                          size_t metric_count)
{
    unsigned traits = OTF2_AttributeList_GetNumberOfElements(attributes)
                          ? take_attributes(events, attributes)
                          : 0;
    uint32_t phase = ppaml_definitions_find(events->definitions, kind, reference);
    if (PPAML_UNLIKELY(phase == PPAML_NONE))
        return outcome(
            events, ppaml_fail_damaged(events->part->path, "names a region that is not defined"));
    move_clock(events, tick);
    expire_readings(events, tick, metric_count);
    return outcome(events,
                   ppaml_stack_transition(events->stack, entering, phase, traits, metric_count));
}

static size_t metrics_in(const struct ppaml_events *events)
{
    return events->stack->metric_count;
}

static OTF2_CallbackCode on_enter(EVENT_HEAD, OTF2_RegionRef region)
{
    return transition(data, tick, attributes, true, PPAML_REF_REGION, region, metrics_in(data));
}

static OTF2_CallbackCode on_leave(EVENT_HEAD, OTF2_RegionRef region)
{
    return transition(data, tick, attributes, false, PPAML_REF_REGION, region, metrics_in(data));
}

/* With no counters the loops over metrics compile away. */
static OTF2_CallbackCode on_timed_enter(EVENT_HEAD, OTF2_RegionRef region)
{
    return transition(data, tick, attributes, true, PPAML_REF_REGION, region, 1);
}

static OTF2_CallbackCode on_timed_leave(EVENT_HEAD, OTF2_RegionRef region)
{
    return transition(data, tick, attributes, false, PPAML_REF_REGION, region, 1);
}

static OTF2_CallbackCode on_context_enter(EVENT_HEAD, OTF2_CallingContextRef context,
                                          uint32_t unwind_distance)
{
    return transition(data, tick, attributes, true, PPAML_REF_CONTEXT, context, metrics_in(data));
}

static OTF2_CallbackCode on_context_leave(EVENT_HEAD, OTF2_CallingContextRef context)
{
    return transition(data, tick, attributes, false, PPAML_REF_CONTEXT, context, metrics_in(data));
}

static OTF2_CallbackCode skip(struct ppaml_events *events, uint64_t tick, enum ppaml_skipped kind)
{
    move_clock(events, tick);
    events->stack->found.skipped[kind]++;
    events->understood++;
    return OTF2_CALLBACK_SUCCESS;
}

PPAML_INLINE double since_origin(struct ppaml_origin *origin, OTF2_Type type,
                                 OTF2_MetricValue value)
{
    if (PPAML_UNLIKELY(type == OTF2_TYPE_DOUBLE))
        return value.floating_point;
    if (PPAML_UNLIKELY(!origin->known))
        *origin = (struct ppaml_origin){true, value.unsigned_int};
    return (double)(int64_t)(value.unsigned_int - origin->value);
}

static OTF2_CallbackCode take_value(struct ppaml_events *events, uint64_t tick,
                                    OTF2_MetricRef reference, uint8_t count,
                                    const OTF2_MetricValue *values)
{
    uint32_t number = ppaml_definitions_find(events->definitions, PPAML_REF_VALUE, reference);
    if (number == PPAML_NONE || count != 1)
        return skip(events, tick, PPAML_SKIPPED_READINGS);
    move_clock(events, tick);
    events->understood++;
    return outcome(events, ppaml_stack_value(events->stack, number, values->floating_point));
}

static OTF2_CallbackCode on_metric(EVENT_HEAD, OTF2_MetricRef reference, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values)
{
    struct ppaml_events *events = data;
    const struct ppaml_metric_class *classes = events->definitions->classes.items;
    uint32_t class = ppaml_definitions_find(events->definitions, PPAML_REF_CLASS, reference);
    if (PPAML_UNLIKELY(class == PPAML_NONE || classes[class].count != count))
        return take_value(events, tick, reference, count, values);

    events->understood++;
    expire_readings(events, tick, events->stack->metric_count);
    for (size_t i = 0; i < count; i++) {
        const struct ppaml_metric_member *member = &classes[class].members[i];
        if (PPAML_LIKELY(member->metric != PPAML_NONE))
            events->stack->readings[member->metric] =
                member->scale * since_origin(&events->origins[member->metric], types[i], values[i]);
    }
    return OTF2_CALLBACK_SUCCESS;
}

/* One event, for which the stack counts two transitions. */
static OTF2_CallbackCode take_lone_span(struct ppaml_events *events, uint64_t tick,
                                        const OTF2_AttributeList *attributes, uint64_t ticks)
{
    events->span_region = OTF2_UNDEFINED_REGION;
    unsigned traits = take_attributes(events, attributes);
    uint32_t phase =
        ppaml_definitions_find(events->definitions, PPAML_REF_REGION, events->span_region);
    if (phase == PPAML_NONE)
        return outcome(events, ppaml_fail_damaged(events->part->path, "has a span of no phase"));
    move_clock(events, tick);
    events->understood--;
    return outcome(
        events, ppaml_stack_lone_span(events->stack, phase, to_ns(events, tick + ticks), traits));
}

static OTF2_CallbackCode on_unsigned(EVENT_HEAD, OTF2_ParameterRef parameter, uint64_t value)
{
    struct ppaml_events *events = data;
    uint32_t meaning = ppaml_definitions_find(events->definitions, PPAML_REF_PARAMETER, parameter);
    if (meaning == PPAML_PARAMETER_SPAN)
        return take_lone_span(events, tick, attributes, value);
    if (meaning == PPAML_NONE ||
        (events->stack->height == 0 && events->stack->place != PPAML_PAST_WINDOW))
        return skip(events, tick, PPAML_SKIPPED_PARAMETERS);
    events->understood++;
    return outcome(events, ppaml_stack_set_size(events->stack, value));
}

static OTF2_CallbackCode on_signed(EVENT_HEAD, OTF2_ParameterRef parameter, int64_t value)
{
    if (value < 0)
        return skip(data, tick, PPAML_SKIPPED_PARAMETERS);
    return on_unsigned(location, tick, position, data, attributes, parameter, (uint64_t)value);
}

static OTF2_CallbackCode on_flush(EVENT_HEAD, OTF2_TimeStamp stop)
{
    struct ppaml_events *events = data;
    move_clock(events, tick);
    int64_t began_ns = events->stack->now_ns;
    move_clock(events, stop);
    events->stack->own_ns += events->stack->now_ns - began_ns;
    events->understood++;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_switch(EVENT_HEAD, OTF2_MeasurementMode mode)
{
    struct ppaml_events *events = data;
    move_clock(events, tick);
    int status = ppaml_stack_switch(events->stack, mode == OTF2_MEASUREMENT_OFF);
    if (status)
        return outcome(events, status);
    events->understood++;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_message(EVENT_HEAD, uint32_t peer, OTF2_CommRef communicator,
                                    uint32_t tag, uint64_t length)
{
    return skip(data, tick, PPAML_SKIPPED_MESSAGES);
}

static OTF2_CallbackCode on_request(EVENT_HEAD, uint32_t peer, OTF2_CommRef communicator,
                                    uint32_t tag, uint64_t length, uint64_t request)
{
    return skip(data, tick, PPAML_SKIPPED_MESSAGES);
}

static OTF2_CallbackCode on_collective(EVENT_HEAD, OTF2_CollectiveOp operation,
                                       OTF2_CommRef communicator, uint32_t root, uint64_t sent,
                                       uint64_t received)
{
    return skip(data, tick, PPAML_SKIPPED_COLLECTIVES);
}

static OTF2_CallbackCode on_sample(EVENT_HEAD, OTF2_CallingContextRef context,
                                   uint32_t unwind_distance, OTF2_InterruptGeneratorRef generator)
{
    return skip(data, tick, PPAML_SKIPPED_SAMPLES);
}

OTF2_EvtReaderCallbacks *ppaml_events_callbacks(const struct ppaml_trace *trace)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks)
        return NULL;
    bool counted = trace->metrics.count > PPAML_FIRST_COUNTER;
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, counted ? on_enter : on_timed_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, counted ? on_leave : on_timed_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_context_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_context_leave);
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(callbacks, on_unsigned);
    OTF2_EvtReaderCallbacks_SetParameterIntCallback(callbacks, on_signed);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, on_switch);
    /* libotf2's own flush records come before the event that caused them, and overlap it. */
    if (trace->ours)
        OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_flush);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_message);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_message);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_request);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_request);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective);
    OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback(callbacks, on_sample);
    return callbacks;
}

int ppaml_events_init(struct ppaml_events *events, struct ppaml_stack *stack)
{
    const struct ppaml_trace *trace = stack->trace;
    const struct ppaml_definitions *definitions = trace->definitions;
    *events = (struct ppaml_events){
        .stack = stack,
        .definitions = definitions,
        .first_tick = definitions->first_tick,
        .ns_per_tick = 1e9 / (double)definitions->ticks_per_second,
        .ticks_are_ns = definitions->ticks_per_second == 1000000000,
        .trace = trace,
        .first_amount = ppaml_first_amount(trace),
        .origins = calloc(trace->metrics.count, sizeof *events->origins),
    };
    return events->origins ? 0 : ppaml_fail_memory();
}

void ppaml_events_free(struct ppaml_events *events)
{
    free(events->origins);
}

int ppaml_events_begin_thread(struct ppaml_events *events, uint32_t thread,
                              const struct ppaml_part *part)
{
    events->part = part;
    events->latest_tick = events->understood = 0;
    memset(events->origins, 0, events->stack->metric_count * sizeof *events->origins);
    return ppaml_stack_begin_thread(events->stack, thread);
}

int ppaml_events_end_thread(struct ppaml_events *events, uint64_t events_read)
{
    if (!events->stack->trace->window.is_set)
        events->stack->found.skipped[PPAML_SKIPPED_OTHERS] +=
            events_read - events->understood - events->stack->transitions;
    return ppaml_stack_end_thread(events->stack);
}
