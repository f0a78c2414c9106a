/* The tracer's estimated part of all the time spent in phases. The rows of the outermost calls
 * cannot give it, as they miss what happens in a call that outlasts them. */
#include "analysis/totals.h"
#include "output/html/parts.h"

#include <stdlib.h>

struct adder {
    const struct ppaml_current_thread *current;
    double ns;
    double seen_ns; /* the thread's running total at its previous start or stop */
};

static void *start(void *context, const struct ppaml_current_thread *current, size_t slot)
{
    (void)context, (void)slot;
    struct adder *adder = malloc(sizeof *adder);
    if (adder)
        *adder = (struct adder){.current = current};
    return adder;
}

/* Takes the overhead since the previous start or stop, if a call was open meanwhile. */
static int advance(struct adder *adder, bool in_phase)
{
    if (in_phase)
        adder->ns += adder->current->overhead_ns - adder->seen_ns;
    adder->seen_ns = adder->current->overhead_ns;
    return 0;
}

static int enter(void *state, struct ppaml_call *call, const struct ppaml_call *parent)
{
    (void)parent;
    return advance(state, call->level > 1);
}

static int leave(void *state, const struct ppaml_call *call)
{
    (void)call;
    return advance(state, true);
}

static int take_totals(void *state, const struct ppaml_thread_totals *totals)
{
    struct adder *adder = state;
    for (size_t i = 0; i < totals->totals->rows.count; i++)
        if (totals->totals->rows.items[i]->view == PPAML_VIEW_DEPTH)
            adder->ns +=
                ppaml_totals_overhead(totals, totals->totals->rows.items[i], PPAML_TIME, true);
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
    return (struct ppaml_consumer){.context = page,
                                   .start = start,
                                   .enter = enter,
                                   .leave = leave,
                                   .take_totals = take_totals,
                                   .merge = merge};
}
