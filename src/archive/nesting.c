#include "archive/nesting.h"

#include <stdlib.h>

enum {
    /* More calls than this above a stop are a longjmp or skipped stops, not overlap. The limit also
     * keeps the events linear in the records. */
    REOPENED_MAX = 16
};

bool ppaml_nesting_init(struct ppaml_nesting *nesting, const uint32_t *regions, size_t phases)
{
    *nesting = (struct ppaml_nesting){.marks = OTF2_AttributeList_New(),
                                      .phases = calloc(phases + 1, sizeof *nesting->phases)};
    for (size_t i = 0; i < PPAML_LENGTH(nesting->types); i++)
        nesting->types[i] = OTF2_TYPE_UINT64;
    for (size_t i = 0; nesting->phases && i < phases; i++)
        nesting->phases[i].region = regions[i];
    return nesting->marks && nesting->phases;
}

void ppaml_nesting_free(struct ppaml_nesting *nesting)
{
    if (nesting->marks)
        OTF2_AttributeList_Delete(nesting->marks);
    free(nesting->stack.items);
    free(nesting->phases);
    free(nesting->odd_phases.items);
}

static struct ppaml_phase_calls *list_as_odd(struct ppaml_nesting *nesting, uint32_t phase)
{
    struct ppaml_phase_calls *calls = &nesting->phases[phase];
    if (!calls->listed) {
        uint32_t *slot = PPAML_PUSH(&nesting->odd_phases);
        if (slot)
            *slot = phase;
        else
            nesting->out_of_memory = true;
        calls->listed = true;
    }
    return calls;
}

void ppaml_nesting_hide(struct ppaml_nesting *nesting, uint32_t phase, uint64_t calls)
{
    list_as_odd(nesting, phase)->hidden += calls;
}

void ppaml_nesting_forget_odd_phases(struct ppaml_nesting *nesting)
{
    while (nesting->odd_phases.count) {
        uint32_t phase = nesting->odd_phases.items[--nesting->odd_phases.count];
        nesting->phases[phase] =
            (struct ppaml_phase_calls){.region = nesting->phases[phase].region};
    }
}

/* libotf2 empties the list with each event that it writes. */
static OTF2_AttributeList *mark(struct ppaml_nesting *nesting, enum ppaml_attribute which)
{
    OTF2_AttributeList_AddUint8(nesting->marks, which, 1);
    return nesting->marks;
}

static void pop_unfinished(struct ppaml_nesting *nesting, bool mismatch)
{
    mark(nesting, PPAML_UNFINISHED);
    ppaml_nesting_pop(nesting, mismatch ? mark(nesting, PPAML_MISMATCH) : nesting->marks);
}

size_t ppaml_nesting_abandon(struct ppaml_nesting *nesting, bool ended)
{
    size_t open = nesting->stack.count;
    for (size_t depth = open; depth; depth--)
        pop_unfinished(nesting, ended && nesting->stack.items[depth - 1].continued);
    return open;
}

/* Ends the call at `depth`, and lets those above it go on. */
static void stop_beneath(struct ppaml_nesting *nesting, size_t depth)
{
    struct ppaml_open_call *stack = nesting->stack.items;
    size_t top = nesting->stack.count - 1;
    for (size_t i = top; i > depth; i--) {
        ppaml_nesting_write_totals(nesting);
        OTF2_EvtWriter_Leave(nesting->events, mark(nesting, PPAML_SUSPENDED), nesting->now,
                             nesting->phases[stack[i].phase].region);
    }
    nesting->stack.count = depth + 1;
    ppaml_nesting_pop(nesting, NULL);
    for (size_t i = depth; i < top; i++) {
        stack[i] = stack[i + 1];
        stack[i].continued = true;
        ppaml_nesting_write_totals(nesting);
        OTF2_EvtWriter_Enter(nesting->events, mark(nesting, PPAML_CONTINUED), nesting->now,
                             nesting->phases[stack[i].phase].region);
    }
    nesting->stack.count = top;
}

void ppaml_nesting_stop_out_of_order(struct ppaml_nesting *nesting, uint32_t phase)
{
    struct ppaml_phase_calls *calls = &nesting->phases[phase];
    if (calls->hidden) {
        calls->hidden--;
        return;
    }
    if (!calls->open) {
        list_as_odd(nesting, phase)->stray_stops++;
        return;
    }
    size_t depth = nesting->stack.count - 1;
    while (nesting->stack.items[depth].phase != phase)
        depth--;
    if (nesting->stack.count - 1 - depth > REOPENED_MAX)
        while (nesting->stack.count - 1 > depth)
            pop_unfinished(nesting, true);
    stop_beneath(nesting, depth);
}
