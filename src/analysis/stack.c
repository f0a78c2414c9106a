#include "analysis/stack.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

/* Whole cache lines, so that no two workers write to the same one. */
static void *allocate(size_t count, size_t size)
{
    enum {
        LINE = 128
    };
    size_t bytes = (count * size / LINE + 1) * LINE;
    void *memory = aligned_alloc(LINE, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

int ppaml_stack_init(struct ppaml_stack *stack, const struct ppaml_trace *trace,
                     const struct ppaml_consumer *consumers, size_t consumer_count, bool compensate)
{
    size_t metrics = trace->metrics.count, phases = trace->phases.count;
    size_t frame_size = sizeof(struct ppaml_call) + metrics * sizeof(struct ppaml_cost);
    *stack = (struct ppaml_stack){
        .frames = allocate(1, frame_size),
        .frame_size = frame_size,
        .metric_count = metrics,
        .trace = trace,
        .open = allocate(phases, sizeof *stack->open),
        .started = allocate(phases, sizeof *stack->started),
        .started_phases = allocate(phases, sizeof *stack->started_phases),
        .readings = allocate(metrics, sizeof *stack->readings),
        .totals = allocate(metrics, sizeof *stack->totals),
        .compensate = compensate,
        .suspended = allocate(PPAML_MOST_SUSPENDED, frame_size),
        .calls_without = allocate(metrics, sizeof *stack->calls_without),
        .mishaps = allocate(phases, sizeof *stack->mishaps),
    };
    if (!stack->frames || !stack->open || !stack->started || !stack->started_phases ||
        !stack->readings || !stack->totals || !stack->suspended || !stack->calls_without ||
        !stack->mishaps)
        return ppaml_fail_memory();
    for (size_t i = 0; i < phases; i++)
        stack->has_bindings |= trace->phases.items[i].binding_ns != 0;
    stack->last_frame = stack->frames;
    stack->top = (void *)stack->frames;
    stack->top->phase = PPAML_NONE;
    stack->current.totals = stack->totals;

    for (size_t i = 0; i < consumer_count; i++) {
        const struct ppaml_consumer *consumer = &consumers[i];
        stack->states[i] = consumer->start(consumer->context, &stack->current, i);
        if (!stack->states[i])
            return ppaml_fail_memory();
        stack->consumers[stack->consumer_count++] = *consumer;
        stack->wants_enter |= consumer->enter != NULL;
    }
    return 0;
}

static void add_findings(const struct ppaml_stack *stack, struct ppaml_trace *trace)
{
    for (size_t i = 0; stack->mishaps && i < trace->phases.count; i++) {
        struct ppaml_mishaps *sum = &trace->phases.items[i].mishaps;
        sum->unfinished += stack->mishaps[i].unfinished;
        sum->mismatches += stack->mishaps[i].mismatches;
        sum->open_ended += stack->mishaps[i].open_ended;
        sum->uncounted += stack->mishaps[i].uncounted;
        sum->overlaps += stack->mishaps[i].overlaps;
        sum->stray_stops += stack->mishaps[i].stray_stops;
    }
    for (size_t i = 0; stack->calls_without && i < trace->metrics.count; i++)
        trace->metrics.items[i].calls_without += stack->calls_without[i];
    trace->found.calls += stack->found.calls;
    trace->found.clipped_calls += stack->found.clipped_calls;
    trace->found.messages += stack->found.messages;
    trace->found.collectives += stack->found.collectives;
    trace->found.wild_values += stack->found.wild_values;
    trace->found.pauses += stack->found.pauses;
    trace->found.steps_back_in_time += stack->found.steps_back_in_time;
    for (size_t kind = 0; kind < PPAML_SKIPPED_KINDS; kind++)
        trace->found.skipped[kind] += stack->found.skipped[kind];
}

int ppaml_stack_merge(struct ppaml_stack *stack, struct ppaml_trace *trace)
{
    int status = 0;
    for (size_t i = 0; i < stack->consumer_count; i++) {
        int merged = stack->consumers[i].merge(stack->consumers[i].context, stack->states[i]);
        status = status ? status : merged;
    }
    if (trace)
        add_findings(stack, trace);
    free(stack->frames);
    free(stack->open);
    free(stack->started);
    free(stack->started_phases);
    free(stack->readings);
    free(stack->totals);
    free(stack->suspended);
    free(stack->calls_without);
    free(stack->mishaps);
    return status;
}

int ppaml_stack_begin_thread(struct ppaml_stack *stack, uint32_t thread)
{
    stack->current.thread = thread;
    stack->process = ppaml_process_of(stack->trace, thread);
    stack->current.transition_cost = stack->process->transition_cost;
    stack->current.overhead_ns = stack->extra_ns = 0;
    stack->now_ns = stack->own_ns = 0;
    stack->transitions = 0;
    const struct ppaml_window *window = &stack->trace->window;
    stack->place = window->is_set ? PPAML_BEFORE_WINDOW : PPAML_INSIDE_WINDOW;
    stack->next_edge_ns = window->is_set ? window->from_ns : INT64_MAX;
    stack->listeners = window->is_set ? 0 : stack->consumer_count;
    bool is_track = stack->trace->threads.items[thread].track;
    stack->is_blind = is_track || stack->process->min_duration_ns != 0;
    stack->phase_offset = is_track ? stack->trace->span_offset : 0;
    stack->first_flags = is_track ? PPAML_CALL_SPAN : 0;
    for (size_t i = 0; i < stack->metric_count; i++)
        stack->readings[i] = i >= ppaml_first_amount(stack->trace) && !is_track ? 0 : NAN;
    while (stack->started_count)
        stack->started[stack->started_phases[--stack->started_count]] = 0;

    int status = 0;
    for (size_t i = 0; i < stack->consumer_count && status == 0; i++) {
        if (stack->consumers[i].begin_thread)
            status = stack->consumers[i].begin_thread(stack->states[i]);
    }
    return status;
}

void ppaml_stack_forget_exclusive(struct ppaml_stack *stack)
{
    for (size_t i = 0; i < stack->metric_count; i++)
        stack->top->costs[i].exclusive = NAN;
}

static void forget_counts(const struct ppaml_stack *stack, struct ppaml_call *call)
{
    call->flags |= PPAML_CALL_UNCOUNTED;
    for (size_t i = PPAML_FIRST_COUNTER; i < stack->metric_count; i++)
        call->costs[i] = (struct ppaml_cost){NAN, NAN};
}

/* ---- A window's edges. Before it, calls are followed in silence. ---- */

/* The counters were not read at the edge. */
static void clip(struct ppaml_stack *stack, struct ppaml_call *call)
{
    stack->found.clipped_calls += !(call->flags & PPAML_CALL_CLIPPED);
    call->flags |= PPAML_CALL_CLIPPED;
    forget_counts(stack, call);
}

static void advance_to(struct ppaml_stack *stack, int64_t edge_ns)
{
    /* An edge may lie inside the tracer's own time. */
    stack->now_ns =
        stack->height ? MAX(edge_ns, (int64_t)stack->totals[PPAML_TIME] + stack->own_ns) : edge_ns;
    ppaml_stack_advance(stack, PPAML_TIME + 1);
    stack->now_ns = edge_ns;
}

static int start_again(struct ppaml_stack *stack, struct ppaml_call *call,
                       const struct ppaml_call *parent)
{
    clip(stack, call);
    call->start_ns = stack->now_ns;
    call->transitions = stack->transitions;
    call->overhead_ns = stack->current.overhead_ns;
    call->costs[PPAML_TIME] =
        (struct ppaml_cost){stack->totals[PPAML_TIME], stack->is_blind ? NAN : 0};
    int status = 0;
    for (size_t i = 0; i < stack->consumer_count && status == 0; i++) {
        if (stack->consumers[i].enter)
            status = stack->consumers[i].enter(stack->states[i], call, parent);
        if (status == 0 && stack->consumers[i].sized && call->flags & PPAML_CALL_SIZED)
            status = stack->consumers[i].sized(stack->states[i], call);
    }
    return status;
}

static int open_window(struct ppaml_stack *stack)
{
    advance_to(stack, stack->trace->window.from_ns);
    stack->place = PPAML_INSIDE_WINDOW;
    stack->listeners = stack->consumer_count;
    stack->next_edge_ns = stack->trace->window.to_ns;
    int status = 0;
    for (ptrdiff_t offset = 1 - (ptrdiff_t)stack->height; offset <= 0 && status == 0; offset++)
        status = start_again(stack, ppaml_stack_frame(stack, offset),
                             ppaml_stack_frame(stack, offset - 1));
    return status;
}

static int close_window(struct ppaml_stack *stack)
{
    advance_to(stack, stack->trace->window.to_ns);
    int status = 0;
    while (stack->height && status == 0) {
        clip(stack, stack->top);
        status = ppaml_stack_leave(stack, stack->metric_count);
    }
    stack->place = PPAML_PAST_WINDOW;
    stack->listeners = 0;
    stack->next_edge_ns = INT64_MIN;
    return status;
}

int ppaml_stack_cross_edges(struct ppaml_stack *stack, bool is_an_end)
{
    int64_t now_ns = stack->now_ns;
    int status = 0;
    if (stack->place == PPAML_BEFORE_WINDOW && now_ns - is_an_end >= stack->next_edge_ns)
        status = open_window(stack);
    if (status == 0 && stack->place == PPAML_INSIDE_WINDOW &&
        now_ns - is_an_end >= stack->next_edge_ns)
        status = close_window(stack);
    stack->now_ns = now_ns;
    return status ?: stack->place == PPAML_PAST_WINDOW;
}

/* ---- The rarer events ---- */

/* What OpenMP's workers added to the open calls in a gap is lost with it. */
static void forget_joined(struct ppaml_stack *stack)
{
    for (ptrdiff_t offset = 1 - (ptrdiff_t)stack->height; offset <= 0; offset++)
        forget_counts(stack, ppaml_stack_frame(stack, offset));
}

int ppaml_stack_switch(struct ppaml_stack *stack, bool off)
{
    int status = MIN(ppaml_stack_cross_edges(stack, !off), 0);
    /* A bounded timeline's gaps look like pauses. */
    stack->found.pauses += off && !stack->trace->lacks_calls;
    if (stack->process->keep) {
        ppaml_stack_forget_exclusive(stack);
        if (stack->trace->has_joins)
            forget_joined(stack);
        stack->is_blind = off || stack->process->min_duration_ns;
    }
    for (size_t i = 0; i < stack->consumer_count && status == 0; i++) {
        if (stack->consumers[i].pause)
            status = stack->consumers[i].pause(stack->states[i], off, stack->now_ns);
    }
    return status;
}

int ppaml_stack_grow(struct ppaml_stack *stack)
{
    size_t count = 2 * (size_t)stack->height + 64;
    char *frames = reallocarray(stack->frames, count, stack->frame_size);
    if (!frames)
        return ppaml_fail_memory();
    stack->frames = frames;
    stack->last_frame = frames + (count - 1) * stack->frame_size;
    stack->top = (void *)(frames + stack->height * stack->frame_size);
    return 0;
}

int ppaml_stack_set_size(struct ppaml_stack *stack, uint64_t size)
{
    stack->top->size = size;
    stack->top->flags |= PPAML_CALL_SIZED;
    stack->extra_ns += stack->process->size_ns;
    int status = 0;
    for (size_t i = 0; i < stack->listeners && status == 0; i++) {
        if (stack->consumers[i].sized)
            status = stack->consumers[i].sized(stack->states[i], stack->top);
    }
    return status;
}

void ppaml_stack_join(struct ppaml_stack *stack, size_t metric, uint64_t count)
{
    for (ptrdiff_t offset = 1 - (ptrdiff_t)stack->height; offset <= 0; offset++)
        ppaml_stack_frame(stack, offset)->costs[metric].inclusive -= (double)count;
}

int ppaml_stack_message(struct ppaml_stack *stack, const struct ppaml_message *message)
{
    bool is_collective = message->kind == PPAML_MESSAGE_COLLECTIVE_END;
    stack->found.collectives += is_collective;
    stack->found.messages += !is_collective && ppaml_message_has_communicator(message->kind);
    int status = 0;
    for (size_t i = 0; i < stack->listeners && stack->height && status == 0; i++) {
        if (stack->consumers[i].message)
            status = stack->consumers[i].message(stack->states[i], message, stack->top);
    }
    return status;
}

int ppaml_stack_value(struct ppaml_stack *stack, uint32_t number, double value)
{
    if (!ppaml_window_holds(&stack->trace->window, stack->now_ns))
        return 0;
    stack->found.wild_values += !isfinite(value);
    int status = 0;
    for (size_t i = 0; i < stack->consumer_count && status == 0; i++) {
        if (stack->consumers[i].value)
            status = stack->consumers[i].value(stack->states[i], number, stack->now_ns, value);
    }
    return status;
}

int ppaml_stack_lone_span(struct ppaml_stack *stack, uint32_t phase, int64_t end_ns,
                          unsigned traits)
{
    const struct ppaml_window *window = &stack->trace->window;
    int64_t start_ns = stack->now_ns;
    if (window->is_set &&
        (start_ns >= window->to_ns || (start_ns < window->from_ns && end_ns <= window->from_ns)))
        return 0;
    /* Time goes back and forth on this track, so each span is clipped by itself. */
    stack->now_ns = window->is_set ? MAX(start_ns, window->from_ns) : start_ns;
    int status = ppaml_stack_transition(stack, true, phase, 0, stack->metric_count);
    if (!status && window->is_set && (start_ns < window->from_ns || end_ns > window->to_ns)) {
        clip(stack, stack->top);
        traits = end_ns > window->to_ns ? 0 : traits;
    }
    stack->now_ns = window->is_set ? MIN(end_ns, window->to_ns) : end_ns;
    status = status ?: ppaml_stack_transition(stack, false, phase, traits, stack->metric_count);
    stack->now_ns = start_ns;
    return status;
}

/* Closes the innermost call as one that was never stopped, with these further flags. */
static int abandon(struct ppaml_stack *stack, bool mismatch, unsigned flags)
{
    struct ppaml_mishaps *mishaps = ppaml_stack_mishaps(stack, stack->top->phase);
    mishaps->unfinished++;
    /* A skipped stop looks like overlap until the thread ends. */
    mishaps->mismatches += mismatch || (stack->top->flags & PPAML_CALL_OVERLAPS);
    stack->top->flags |= PPAML_CALL_UNFINISHED | flags;
    if (ppaml_has_unpaired_stops(&stack->trace->phases.items[stack->top->phase])) {
        stack->top->flags |= PPAML_CALL_UNKNOWN;
        for (size_t i = 0; i < stack->metric_count; i++)
            stack->top->costs[i] = (struct ppaml_cost){NAN, NAN};
    }
    mishaps->open_ended += ppaml_call_is_open_ended(stack->top);
    mishaps->uncounted += (flags & PPAML_CALL_UNCOUNTED) != 0;
    for (size_t i = PPAML_FIRST_COUNTER; flags & PPAML_CALL_UNCOUNTED && i < stack->metric_count;
         i++)
        stack->top->costs[i] = (struct ppaml_cost){NAN, NAN};
    return ppaml_stack_leave(stack, stack->metric_count);
}

/* Lifts the innermost call off so that one beneath it can end. False if it cannot. */
static bool suspend(struct ppaml_stack *stack)
{
    if (stack->suspended_count == PPAML_MOST_SUSPENDED)
        return false;
    stack->top->flags |= PPAML_CALL_OVERLAPS;
    memcpy(stack->suspended + stack->suspended_count++ * stack->frame_size, stack->top,
           stack->frame_size);
    stack->open[stack->top->phase]--;
    stack->top = ppaml_stack_frame(stack, -1);
    stack->height--;
    return true;
}

/* Puts back the latest that was lifted off. False if it cannot. */
static bool resume(struct ppaml_stack *stack)
{
    if (!stack->suspended_count || (char *)stack->top == stack->last_frame)
        return false;
    stack->top = ppaml_stack_frame(stack, 1);
    stack->height++;
    memcpy(stack->top, stack->suspended + --stack->suspended_count * stack->frame_size,
           stack->frame_size);
    stack->open[stack->top->phase]++;
    return true;
}

static bool is_within_reach(const struct ppaml_stack *stack, uint32_t phase)
{
    for (size_t above = 0; above + stack->suspended_count <= PPAML_MOST_SUSPENDED; above++) {
        if (ppaml_stack_frame(stack, -(ptrdiff_t)above)->phase == phase)
            return true;
    }
    return false;
}

/* A stop of a phase other than the innermost call's. */
static int leave_beneath(struct ppaml_stack *stack, uint32_t phase)
{
    if (!stack->open[phase]) {
        ppaml_stack_mishaps(stack, phase)->stray_stops++;
        return 0;
    }
    /* The nesting's own rule, applied to other writers' traces. */
    bool overlap = is_within_reach(stack, phase);
    size_t lifted = 0;
    int status = 0;
    while (status == 0 && stack->top->phase != phase) {
        if (overlap)
            lifted += suspend(stack);
        else
            status = abandon(stack, true, 0);
    }
    if (status == 0)
        status = ppaml_stack_leave(stack, stack->metric_count);
    for (; lifted > 0; lifted--)
        resume(stack);
    return status;
}

/* Closes the innermost call at a Leave that the program did not make. */
static int abandon_as_told(struct ppaml_stack *stack, unsigned traits)
{
    bool mismatch = traits & PPAML_TRAIT_MISMATCH || !(traits & PPAML_TRAIT_UNFINISHED);
    unsigned flags = (traits & PPAML_TRAIT_UNCOUNTED ? PPAML_CALL_UNCOUNTED : 0) |
                     (traits & PPAML_TRAIT_END_KNOWN ? PPAML_CALL_END_KNOWN : 0);
    return abandon(stack, mismatch, flags);
}

int ppaml_stack_unusual_transition(struct ppaml_stack *stack, bool entering, uint32_t phase,
                                   unsigned traits)
{
    /* The program made no start or stop for an event with traits, so it cost nothing. */
    if (!traits)
        ppaml_stack_count_transition(stack, phase);
    ppaml_stack_advance(stack, stack->metric_count);

    if (entering && (traits & PPAML_TRAIT_CONTINUED) && resume(stack))
        return 0;
    if (entering)
        return ppaml_stack_enter(stack, phase, stack->metric_count);
    if (stack->top->phase != phase)
        return leave_beneath(stack, phase);
    if ((traits & PPAML_TRAIT_SUSPENDED) && suspend(stack))
        return 0;
    return abandon_as_told(stack, traits);
}

int ppaml_stack_end_thread(struct ppaml_stack *stack)
{
    int status = MIN(ppaml_stack_cross_edges(stack, true), 0);
    /* Time goes on to the thread's last event; the counters stay as they were last read. */
    ppaml_stack_advance(stack, PPAML_TIME + 1);
    while (status == 0 && (stack->height > 0 || resume(stack)))
        status = abandon(stack, false, PPAML_CALL_UNCOUNTED);
    for (size_t i = 0; i < stack->consumer_count && status == 0; i++) {
        if (stack->consumers[i].end_thread)
            status = stack->consumers[i].end_thread(stack->states[i]);
    }
    return status;
}
