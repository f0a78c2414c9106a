/* The tracer's estimated part of all the time spent in phases. The rows of the outermost calls
 * cannot give it, as they miss what happens in a call that outlasts them. */
#include "output/html/parts.h"

#include <stdlib.h>

struct adder {
    const struct ppaml_current_thread *current;
    double ns;
};

static void *start(void *context, const struct ppaml_current_thread *current, size_t slot)
{
    (void)context, (void)slot;
    struct adder *adder = malloc(sizeof *adder);
    if (adder)
        *adder = (struct adder){current, 0};
    return adder;
}

/* A stop is paid for inside its own call, and a start inside the call around it, if any. */
static int leave(void *state, const struct ppaml_call *call)
{
    struct adder *adder = state;
    int transitions = !(call->flags & PPAML_CALL_UNFINISHED) + (call->level > 1);
    adder->ns += transitions * adder->current->transition_cost[PPAML_TIME];
    return 0;
}

static int merge(void *context, void *state)
{
    struct ppaml_page *page = context;
    page->overhead_ns += ((struct adder *)state)->ns;
    free(state);
    return 0;
}

struct ppaml_consumer ppaml_page_overhead_consumer(struct ppaml_page *page)
{
    return (struct ppaml_consumer){.context = page, .start = start, .leave = leave, .merge = merge};
}
