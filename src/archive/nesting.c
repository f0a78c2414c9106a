#include "archive/nesting.h"

#include <stdlib.h>

enum {
    /* More calls than this above a stop are a longjmp or skipped stops, not overlap. The limit also
     * keeps the events linear in the records. */
    REOPENED_MAX = 16,
    FIRST_CAPACITY = 64,
};

bool ppaml_nesting_init(struct ppaml_nesting *nesting, const uint32_t *regions, size_t phases)
{
    *nesting = (struct ppaml_nesting){.marks = OTF2_AttributeList_New(),
                                      .regions = regions,
                                      .bottom = calloc(FIRST_CAPACITY, sizeof *nesting->bottom),
                                      .phases = calloc(phases + 1, sizeof *nesting->phases)};
    nesting->top = nesting->uncounted = nesting->bottom;
    nesting->ceiling = nesting->bottom ? nesting->bottom + FIRST_CAPACITY : NULL;
    for (size_t i = 0; i < PPAML_LENGTH(nesting->types); i++)
        nesting->types[i] = OTF2_TYPE_UINT64;
    return nesting->marks && nesting->bottom && nesting->phases;
}

void ppaml_nesting_free(struct ppaml_nesting *nesting)
{
    if (nesting->marks)
        OTF2_AttributeList_Delete(nesting->marks);
    free(nesting->bottom);
    free(nesting->phases);
    free(nesting->odd_phases.items);
}

bool ppaml_nesting_grow(struct ppaml_nesting *nesting)
{
    size_t depth = (size_t)(nesting->top - nesting->bottom), capacity = depth;
    ptrdiff_t counted = nesting->uncounted - nesting->bottom;
    nesting->bottom = ppaml_array_grow(nesting->bottom, &capacity, depth + 1, sizeof *nesting->top);
    nesting->uncounted = nesting->bottom + counted;
    nesting->top = nesting->bottom + depth;
    nesting->ceiling = nesting->bottom + capacity;
    nesting->out_of_memory |= capacity == depth;
    return capacity > depth;
}

static void count_calls(struct ppaml_nesting *nesting)
{
    for (; nesting->uncounted < nesting->top; nesting->uncounted++) {
        struct ppaml_phase_calls *calls = &nesting->phases[nesting->uncounted->phase];
        nesting->uncounted->continued = false;
        nesting->uncounted->hidden_below = calls->hidden;
        calls->hidden = 0;
        calls->open++;
    }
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
    count_calls(nesting);
    list_as_odd(nesting, phase)->hidden += calls;
}

void ppaml_nesting_forget_odd_phases(struct ppaml_nesting *nesting)
{
    while (nesting->odd_phases.count)
        nesting->phases[nesting->odd_phases.items[--nesting->odd_phases.count]] =
            (struct ppaml_phase_calls){0};
}

/* libotf2 empties the list with each event that it writes. */
static OTF2_AttributeList *mark(struct ppaml_nesting *nesting, enum ppaml_attribute which)
{
    OTF2_AttributeList_AddUint8(nesting->marks, which, 1);
    return nesting->marks;
}

static void leave(struct ppaml_nesting *nesting, uint32_t phase, OTF2_AttributeList *marks)
{
    ppaml_nesting_write_totals(nesting);
    OTF2_EvtWriter_Leave(nesting->events, marks, nesting->now, nesting->regions[phase]);
}

/* Ends the innermost call, when all are counted. */
static void pop(struct ppaml_nesting *nesting, OTF2_AttributeList *marks)
{
    const struct ppaml_open_call *call = nesting->uncounted = --nesting->top;
    nesting->phases[call->phase].hidden += call->hidden_below;
    nesting->phases[call->phase].open--;
    leave(nesting, call->phase, marks);
}

static void pop_unfinished(struct ppaml_nesting *nesting, bool mismatch)
{
    mark(nesting, PPAML_UNFINISHED);
    pop(nesting, mismatch ? mark(nesting, PPAML_MISMATCH) : nesting->marks);
}

size_t ppaml_nesting_abandon(struct ppaml_nesting *nesting, bool ended)
{
    size_t open = (size_t)(nesting->top - nesting->bottom);
    count_calls(nesting);
    while (nesting->top > nesting->bottom)
        pop_unfinished(nesting, ended && nesting->top[-1].continued);
    return open;
}

/* Ends this call, and lets those above it go on. */
static void stop_beneath(struct ppaml_nesting *nesting, struct ppaml_open_call *stopped)
{
    struct ppaml_open_call *innermost = nesting->top - 1;
    for (struct ppaml_open_call *call = innermost; call > stopped; call--)
        leave(nesting, call->phase, mark(nesting, PPAML_SUSPENDED));
    nesting->top = stopped + 1;
    pop(nesting, NULL);
    for (struct ppaml_open_call *call = stopped; call < innermost; call++) {
        *call = call[1];
        call->continued = true;
        ppaml_nesting_write_totals(nesting);
        OTF2_EvtWriter_Enter(nesting->events, mark(nesting, PPAML_CONTINUED), nesting->now,
                             nesting->regions[call->phase]);
    }
    nesting->top = nesting->uncounted = innermost;
}

void ppaml_nesting_stop_with_care(struct ppaml_nesting *nesting, uint32_t phase)
{
    count_calls(nesting);
    struct ppaml_phase_calls *calls = &nesting->phases[phase];
    if (calls->hidden) {
        calls->hidden--;
        return;
    }
    if (!calls->open) {
        if (!nesting->lacks_starts)
            list_as_odd(nesting, phase)->stray_stops++;
        return;
    }
    struct ppaml_open_call *stopped = nesting->top - 1;
    while (stopped->phase != phase)
        stopped--;
    if (nesting->top - 1 - stopped > REOPENED_MAX)
        while (nesting->top - 1 > stopped)
            pop_unfinished(nesting, true);
    stop_beneath(nesting, stopped);
}
