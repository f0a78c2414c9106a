/* What the stack does at the edges of a window. Before it, calls are followed in silence. */
#include "analysis/stack.h"

/* The counters were not read at the edge. */
void ppaml_stack_clip(struct ppaml_stack *stack, struct ppaml_call *call)
{
    stack->found.clipped_calls += !(call->flags & PPAML_CALL_CLIPPED);
    call->flags |= PPAML_CALL_CLIPPED | PPAML_CALL_UNCOUNTED;
    for (size_t i = PPAML_FIRST_COUNTER; i < stack->metric_count; i++)
        call->costs[i] = (struct ppaml_cost){NAN, NAN};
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
    ppaml_stack_clip(stack, call);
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
        ppaml_stack_clip(stack, stack->top);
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
