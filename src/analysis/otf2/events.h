/* Turns one thread's OTF2 events into moves on a stack of calls, whoever has decoded them.
 * Functions give 0, or a negative errno with a message. */
#ifndef PPAML_ANALYSIS_OTF2_EVENTS_H
#define PPAML_ANALYSIS_OTF2_EVENTS_H

#include "analysis/otf2/definitions.h"
#include "analysis/otf2/reader.h"
#include "analysis/stack.h"
#include "evt/format.h"
#include "spool/format/records.h"

struct ppaml_origin {
    bool known;
    uint64_t value;
};

struct ppaml_events {
    struct ppaml_stack *stack;
    const struct ppaml_definitions *definitions;
    uint64_t first_tick, latest_tick, reading_tick;
    double ns_per_tick;
    bool ticks_are_ns;
    int status; /* of the callback that interrupted libotf2 */

    /* What the attributes of the next event said: */
    unsigned traits;
    uint32_t span_region;
    uint64_t ordinal;

    const struct ppaml_trace *trace;
    const struct ppaml_part *part;
    struct ppaml_origin *origins; /* by metric: the first reading, so that doubles stay exact */
    size_t first_amount;
    uint64_t understood; /* events other than the transitions that the stack counts */
};

/* Whatever it gives, end with ppaml_events_free. */
int ppaml_events_init(struct ppaml_events *events, struct ppaml_stack *stack);
void ppaml_events_free(struct ppaml_events *events);

int ppaml_events_begin_thread(struct ppaml_events *events, uint32_t thread,
                              const struct ppaml_part *part);
int ppaml_events_end_thread(struct ppaml_events *events, uint64_t events_read);

/* Before the event that has it. */
void ppaml_events_attribute(struct ppaml_events *events, struct ppaml_evt_attribute attribute);

int ppaml_events_skip(struct ppaml_events *events, uint64_t tick, enum ppaml_skipped kind);
int ppaml_events_parameter(struct ppaml_events *events, uint64_t tick, uint32_t parameter,
                           uint64_t value);
int ppaml_events_flush(struct ppaml_events *events, uint64_t tick, uint64_t end_tick);
int ppaml_events_switch(struct ppaml_events *events, uint64_t tick, bool off);
int ppaml_events_message(struct ppaml_events *events, uint64_t tick, struct ppaml_message message);

/* These two are the rarer parts of what follows. */
unsigned ppaml_events_take_traits(struct ppaml_events *events);
int ppaml_events_value(struct ppaml_events *events, uint64_t tick, uint32_t class, size_t count,
                       const uint64_t *values);

PPAML_INLINE int64_t ppaml_events_ns(const struct ppaml_events *events, uint64_t tick)
{
    /* The shifts keep the differences of even a corrupt trace's times from overflowing. */
    int64_t ticks = (int64_t)((tick - events->first_tick) << 2) >> 2;
    if (PPAML_LIKELY(events->ticks_are_ns))
        return ticks;
    double ns = (double)ticks * events->ns_per_tick + 0.5;
    return fabs(ns) < 0x1p61 ? (int64_t)ns : 0;
}

PPAML_INLINE void ppaml_events_move_clock(struct ppaml_events *events, uint64_t tick)
{
    if (PPAML_UNLIKELY(tick < events->latest_tick)) {
        events->stack->found.steps_back_in_time++;
        return;
    }
    events->latest_tick = tick;
    events->stack->now_ns = ppaml_events_ns(events, tick);
}

/* A reading holds only for the transitions with its own timestamp. An amount holds until the next.
 */
PPAML_INLINE void ppaml_events_expire_readings(struct ppaml_events *events, uint64_t tick,
                                               size_t metric_count)
{
    if (metric_count > PPAML_FIRST_COUNTER && tick != events->reading_tick) {
        events->reading_tick = tick;
        for (size_t i = PPAML_FIRST_COUNTER; i < events->first_amount; i++)
            events->stack->readings[i] = NAN;
    }
}

/* `metric_count` is an argument so that it can be a constant. */
PPAML_INLINE int ppaml_events_transition(struct ppaml_events *events, uint64_t tick, bool entering,
                                         enum ppaml_reference kind, uint32_t reference,
                                         size_t metric_count)
{
    unsigned traits = PPAML_UNLIKELY(events->traits) ? ppaml_events_take_traits(events) : 0;
    uint32_t phase = ppaml_definitions_find(events->definitions, kind, reference);
    if (PPAML_UNLIKELY(phase == PPAML_NONE))
        return ppaml_fail_damaged(events->part->path, "names a region that is not defined");
    ppaml_events_move_clock(events, tick);
    ppaml_events_expire_readings(events, tick, metric_count);
    return ppaml_stack_transition(events->stack, entering, phase, traits, metric_count);
}

PPAML_INLINE double ppaml_since_origin(struct ppaml_origin *origin, OTF2_Type type, uint64_t bits)
{
    if (PPAML_UNLIKELY(type == OTF2_TYPE_DOUBLE))
        return ppaml_real_of(bits);
    if (PPAML_UNLIKELY(!origin->known))
        *origin = (struct ppaml_origin){true, bits};
    return (double)(int64_t)(bits - origin->value);
}

PPAML_INLINE int ppaml_events_metric(struct ppaml_events *events, uint64_t tick, uint32_t reference,
                                     size_t count, const OTF2_Type *types, const uint64_t *values)
{
    const struct ppaml_metric_class *classes = events->definitions->classes.items;
    uint32_t class = ppaml_definitions_find(events->definitions, PPAML_REF_CLASS, reference);
    if (PPAML_UNLIKELY(class == PPAML_NONE || classes[class].count != count))
        return ppaml_events_value(events, tick, reference, count, values);
    events->understood++;
    ppaml_events_expire_readings(events, tick, events->stack->metric_count);
    for (size_t i = 0; i < count; i++) {
        const struct ppaml_metric_member *member = &classes[class].members[i];
        if (PPAML_LIKELY(member->metric != PPAML_NONE))
            events->stack->readings[member->metric] =
                member->scale *
                ppaml_since_origin(&events->origins[member->metric], types[i], values[i]);
    }
    return 0;
}

#endif
