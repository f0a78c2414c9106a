#include "analysis/otf2/events.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

void ppaml_events_attribute(struct ppaml_events *events, struct ppaml_evt_attribute attribute)
{
    uint32_t meaning = ppaml_resolve(events->trace, PPAML_REF_ATTRIBUTE, attribute.reference);
    uint64_t count = attribute.type == OTF2_TYPE_UINT64 ? attribute.value : 0;
    if (meaning == PPAML_SKIPPED_COUNT)
        ppaml_stack_skip(events->stack, count);
    else if (meaning == PPAML_PHASE_OF_SPAN)
        events->span_region = (uint32_t)attribute.value;
    else if (meaning == PPAML_ORDINAL_OF_MESSAGE)
        events->ordinal = count;
    else if (meaning != PPAML_NONE)
        events->traits |= meaning;
}

/* Our earlier archives lack the trait: there, a process that did not end well cut its calls off. */
static bool was_cut_off(const struct ppaml_events *events, unsigned traits)
{
    const char *end = events->stack->process->end;
    return !events->definitions->tells_uncounted && traits == PPAML_TRAIT_UNFINISHED &&
           (!end || strcmp(end, "done") != 0);
}

unsigned ppaml_events_take_traits(struct ppaml_events *events)
{
    unsigned traits = events->traits;
    events->traits = 0;
    events->understood += traits != 0;
    return traits | (was_cut_off(events, traits) ? PPAML_TRAIT_UNCOUNTED : 0);
}

static void understand(struct ppaml_events *events, uint64_t tick)
{
    ppaml_events_move_clock(events, tick);
    events->understood++;
}

int ppaml_events_skip(struct ppaml_events *events, uint64_t tick, enum ppaml_skipped kind)
{
    understand(events, tick);
    events->stack->found.skipped[kind]++;
    return 0;
}

int ppaml_events_value(struct ppaml_events *events, uint64_t tick, uint32_t class, size_t count,
                       const uint64_t *values)
{
    uint32_t number = ppaml_definitions_find(events->definitions, PPAML_REF_VALUE, class);
    if (number == PPAML_NONE || count != 1)
        return ppaml_events_skip(events, tick, PPAML_SKIPPED_READINGS);
    understand(events, tick);
    return ppaml_stack_value(events->stack, number, ppaml_real_of(*values));
}

/* One event, for which the stack counts two transitions. */
static int take_lone_span(struct ppaml_events *events, uint64_t tick, uint64_t ticks)
{
    unsigned traits = ppaml_events_take_traits(events);
    uint32_t phase =
        ppaml_definitions_find(events->definitions, PPAML_REF_REGION, events->span_region);
    events->span_region = OTF2_UNDEFINED_REGION;
    if (phase == PPAML_NONE)
        return ppaml_fail_damaged(events->part->path, "has a span of no phase");
    ppaml_events_move_clock(events, tick);
    events->understood--;
    return ppaml_stack_lone_span(events->stack, phase, ppaml_events_ns(events, tick + ticks),
                                 traits);
}

int ppaml_events_parameter(struct ppaml_events *events, uint64_t tick, uint32_t parameter,
                           uint64_t value)
{
    uint32_t meaning = ppaml_definitions_find(events->definitions, PPAML_REF_PARAMETER, parameter);
    if (meaning == PPAML_PARAMETER_SPAN)
        return take_lone_span(events, tick, value);
    if (meaning == PPAML_NONE || (meaning == PPAML_PARAMETER_SIZE && events->stack->height == 0 &&
                                  events->stack->place != PPAML_PAST_WINDOW))
        return ppaml_events_skip(events, tick, PPAML_SKIPPED_PARAMETERS);
    events->understood++;
    if (meaning == PPAML_PARAMETER_SIZE)
        return ppaml_stack_set_size(events->stack, value);
    ppaml_stack_join(events->stack, meaning - PPAML_PARAMETER_JOINED, value);
    return 0;
}

int ppaml_events_flush(struct ppaml_events *events, uint64_t tick, uint64_t end_tick)
{
    understand(events, tick);
    int64_t began_ns = events->stack->now_ns;
    ppaml_events_move_clock(events, end_tick);
    events->stack->own_ns += events->stack->now_ns - began_ns;
    return 0;
}

int ppaml_events_switch(struct ppaml_events *events, uint64_t tick, bool off)
{
    understand(events, tick);
    return ppaml_stack_switch(events->stack, off);
}

int ppaml_events_message(struct ppaml_events *events, uint64_t tick, struct ppaml_message message)
{
    understand(events, tick);
    message.ordinal = events->ordinal;
    events->ordinal = 0;
    message.communicator =
        ppaml_resolve(events->trace, PPAML_REF_COMMUNICATOR, message.communicator);
    return ppaml_stack_message(events->stack, &message);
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
        .span_region = OTF2_UNDEFINED_REGION,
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
    events->traits = 0;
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
