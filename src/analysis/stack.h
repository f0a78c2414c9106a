/* One worker's stack of open calls: turns a thread's starts and stops into finished calls. The
 * usual cases are inline, as they run for every event. */
#ifndef PPAML_ANALYSIS_STACK_H
#define PPAML_ANALYSIS_STACK_H

#include "analysis/consumer.h"
#include "base/compiler.h"
#include "calls/traits.h"

#include <errno.h>
#include <math.h>
#include <sys/param.h>

struct ppaml_stack {
    /* In an open call, `inclusive`, `transitions` and `overhead_ns` hold the totals at its start.
     */
    struct ppaml_call *top;
    char *frames, *last_frame; /* the first frame is the root, which is no call */
    size_t frame_size, metric_count;
    uint32_t height;
    uint32_t *open;    /* by phase: how many of its calls are */
    uint64_t *started; /* by phase, on this thread */
    uint32_t *started_phases;
    size_t started_count;
    uint32_t phase_offset, first_flags; /* not 0 on a track of spans */

    int64_t now_ns;
    int64_t next_edge_ns; /* of the window: from then on, each event asks where it lies */
    enum {
        PPAML_INSIDE_WINDOW,
        PPAML_BEFORE_WINDOW,
        PPAML_PAST_WINDOW
    } place;
    int64_t own_ns; /* the tracer's own time so far, which no call is charged */
    uint64_t transitions;
    double extra_ns; /* overhead beyond the bare transitions: sizes, bindings and calls left out */
    const struct ppaml_trace *trace;
    const struct ppaml_process_info *process;
    double *readings; /* by metric: what the next transition will take for `totals` */
    double *totals;
    bool compensate, has_bindings;
    bool is_blind; /* the timeline leaves calls out here, so exclusive costs are not known */

    size_t consumer_count, listeners; /* the second is 0 outside the window */
    bool wants_enter;
    struct ppaml_consumer consumers[PPAML_MAX_CONSUMERS];
    void *states[PPAML_MAX_CONSUMERS];
    struct ppaml_current_thread current;

    char *suspended; /* frames that wait to be continued */
    size_t suspended_count;
    struct ppaml_census found;
    uint64_t *calls_without;       /* by metric */
    struct ppaml_mishaps *mishaps; /* by phase */
    struct ppaml_mishaps unheard;  /* of the calls that end before the window */
};

/* Also starts the consumers' states. Whatever it gives, end with ppaml_stack_merge. */
int ppaml_stack_init(struct ppaml_stack *stack, const struct ppaml_trace *trace,
                     const struct ppaml_consumer *consumers, size_t consumer_count,
                     bool compensate);
/* Adds what was found to the consumers and to the trace, unless that is NULL, and frees the stack.
 */
int ppaml_stack_merge(struct ppaml_stack *stack, struct ppaml_trace *trace);

int ppaml_stack_begin_thread(struct ppaml_stack *stack, uint32_t thread);
/* Closes what is still open as unfinished. */
int ppaml_stack_end_thread(struct ppaml_stack *stack);

/* The measurement is turned off or on. */
int ppaml_stack_switch(struct ppaml_stack *stack, bool off);
void ppaml_stack_forget_exclusive(struct ppaml_stack *stack);

int ppaml_stack_grow(struct ppaml_stack *stack);
int ppaml_stack_set_size(struct ppaml_stack *stack, uint64_t size);

/* Adds what other threads counted to the open calls' inclusive figures. */
void ppaml_stack_join(struct ppaml_stack *stack, size_t metric, uint64_t count);

int ppaml_stack_message(struct ppaml_stack *stack, const struct ppaml_message *message);

/* These two are at `now_ns`. */
int ppaml_stack_value(struct ppaml_stack *stack, uint32_t number, double value);
int ppaml_stack_lone_span(struct ppaml_stack *stack, uint32_t phase, int64_t end_ns,
                          unsigned traits);

/* For an event at `now_ns`. A call that ends at an edge lies before it. Gives 1 if the event is
 * past the window. */
int ppaml_stack_cross_edges(struct ppaml_stack *stack, bool is_an_end);

static inline struct ppaml_mishaps *ppaml_stack_mishaps(struct ppaml_stack *stack, uint32_t phase)
{
    return stack->place == PPAML_INSIDE_WINDOW ? &stack->mishaps[phase] : &stack->unheard;
}

/* One that has traits, or fits no open call. */
int ppaml_stack_unusual_transition(struct ppaml_stack *stack, bool entering, uint32_t phase,
                                   unsigned traits);

PPAML_INLINE struct ppaml_call *ppaml_stack_frame(const struct ppaml_stack *stack, ptrdiff_t offset)
{
    return (void *)((char *)stack->top + offset * (ptrdiff_t)stack->frame_size);
}

/* Counts a start or stop that the program made. */
PPAML_INLINE void ppaml_stack_count_transition(struct ppaml_stack *stack, uint32_t phase)
{
    stack->transitions++;
    if (PPAML_UNLIKELY(stack->has_bindings))
        stack->extra_ns += stack->trace->phases.items[phase].binding_ns / 2;
}

/* Charges the innermost call with all that was spent since the previous transition. */
PPAML_INLINE void ppaml_stack_advance(struct ppaml_stack *stack, size_t metric_count)
{
    struct ppaml_cost *costs = stack->top->costs;
    const double *each = stack->current.transition_cost;
    double transitions = (double)(int64_t)stack->transitions;
    stack->current.overhead_ns = transitions * each[PPAML_TIME] + stack->extra_ns;
    for (size_t i = 0; i < metric_count; i++) {
        double total =
            i == PPAML_TIME ? (double)(stack->now_ns - stack->own_ns) : stack->readings[i];
        if (PPAML_UNLIKELY(stack->compensate))
            total -= transitions * each[i] +
                     (stack->trace->metrics.items[i].in_nanoseconds ? stack->extra_ns : 0);
        costs[i].exclusive += total - stack->totals[i];
        stack->totals[i] = total;
    }
    if (PPAML_UNLIKELY(stack->is_blind))
        ppaml_stack_forget_exclusive(stack);
}

/* These two follow ppaml_stack_advance. `metric_count` is an argument so that it can be a
 * constant. */
PPAML_INLINE int ppaml_stack_enter(struct ppaml_stack *stack, uint32_t phase, size_t metric_count)
{
    if (PPAML_UNLIKELY((char *)stack->top == stack->last_frame) && ppaml_stack_grow(stack) != 0)
        return -ENOMEM;
    const struct ppaml_call *parent = stack->top;
    struct ppaml_call *call = stack->top = ppaml_stack_frame(stack, 1);
    call->phase = phase;
    call->level = ++stack->height;
    call->depth = ++stack->open[phase];
    call->flags = stack->first_flags;
    if (PPAML_UNLIKELY(!(call->index = stack->started[phase]++)))
        stack->started_phases[stack->started_count++] = phase;
    call->start_ns = stack->now_ns;
    call->transitions = stack->transitions;
    call->overhead_ns = stack->current.overhead_ns;
    for (size_t i = 0; i < metric_count; i++)
        call->costs[i] = (struct ppaml_cost){stack->totals[i], 0};

    int status = 0;
    for (size_t i = 0; stack->wants_enter && i < stack->listeners && status == 0; i++) {
        if (stack->consumers[i].enter)
            status = stack->consumers[i].enter(stack->states[i], call, parent);
    }
    return status;
}

PPAML_INLINE int ppaml_stack_leave(struct ppaml_stack *stack, size_t metric_count)
{
    struct ppaml_call *call = stack->top;
    stack->top = ppaml_stack_frame(stack, -1);
    stack->height--;
    stack->open[call->phase]--;
    stack->found.calls += stack->place == PPAML_INSIDE_WINDOW;
    call->end_ns = stack->now_ns;
    call->transitions = stack->transitions - call->transitions;
    call->overhead_ns = stack->current.overhead_ns - call->overhead_ns;
    for (size_t i = 0; i < metric_count; i++) {
        call->costs[i].inclusive = stack->totals[i] - call->costs[i].inclusive;
        if (i != PPAML_TIME && PPAML_UNLIKELY(isnan(call->costs[i].exclusive)) &&
            !(call->flags & (PPAML_CALL_UNCOUNTED | PPAML_CALL_SPAN | PPAML_CALL_UNKNOWN)))
            stack->calls_without[i] +=
                stack->place == PPAML_INSIDE_WINDOW &&
                (!stack->trace->lacks_calls || isnan(call->costs[i].inclusive));
    }
    if (PPAML_UNLIKELY(call->flags & PPAML_CALL_OVERLAPS) && !(call->flags & PPAML_CALL_UNFINISHED))
        ppaml_stack_mishaps(stack, call->phase)->overlaps++;

    int status = 0;
    for (size_t i = 0; i < stack->listeners && status == 0; i++)
        status = stack->consumers[i].leave(stack->states[i], call);
    return status;
}

/* Takes in transitions that were left out since the latest. */
PPAML_INLINE void ppaml_stack_skip(struct ppaml_stack *stack, uint64_t transitions)
{
    stack->extra_ns += (double)transitions * stack->process->skip_ns;
}

/* An Enter or a Leave, once `now_ns` and `readings` are set for it. */
PPAML_INLINE int ppaml_stack_transition(struct ppaml_stack *stack, bool entering, uint32_t phase,
                                        unsigned traits, size_t metric_count)
{
    int status;
    if (PPAML_UNLIKELY(stack->now_ns >= stack->next_edge_ns) &&
        (status = ppaml_stack_cross_edges(stack, !entering)))
        return MIN(status, 0);
    phase += stack->phase_offset;
    if (PPAML_UNLIKELY(traits || (!entering && phase != stack->top->phase)))
        return ppaml_stack_unusual_transition(stack, entering, phase, traits);
    ppaml_stack_count_transition(stack, phase);
    ppaml_stack_advance(stack, metric_count);
    return entering ? ppaml_stack_enter(stack, phase, metric_count)
                    : ppaml_stack_leave(stack, metric_count);
}

#endif
