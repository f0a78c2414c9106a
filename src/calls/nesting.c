#include "calls/nesting.h"

#include "base/pages.h"

void ppaml_nesting_free(struct ppaml_nesting *nesting)
{
    ppaml_pages_give_back(nesting->bottom,
                          (size_t)(nesting->ceiling - nesting->bottom) * sizeof *nesting->bottom);
    PPAML_PAGES_FREE(&nesting->tallies);
    PPAML_PAGES_FREE(&nesting->odd_regions);
}

bool ppaml_nesting_grow(struct ppaml_nesting *nesting)
{
    size_t depth = (size_t)(nesting->top - nesting->bottom), capacity = depth;
    ptrdiff_t tallied = nesting->untallied - nesting->bottom;
    nesting->bottom = ppaml_pages_grow(nesting->bottom, &capacity, depth + 1, sizeof *nesting->top);
    nesting->out_of_memory |= capacity == depth;
    if (capacity == depth)
        return false;
    nesting->untallied = nesting->bottom + tallied;
    nesting->top = nesting->bottom + depth;
    nesting->ceiling = nesting->bottom + capacity;
    return true;
}

static bool reserve_tally(struct ppaml_nesting *nesting, uint32_t region)
{
    bool reserved = PPAML_PAGES_RESERVE(&nesting->tallies, region + (size_t)1);
    nesting->out_of_memory |= !reserved;
    return reserved;
}

/* False without memory. */
static bool tally_calls(struct ppaml_nesting *nesting)
{
    for (; nesting->untallied < nesting->top; nesting->untallied++) {
        if (!reserve_tally(nesting, nesting->untallied->region))
            return false;
        struct ppaml_region_tally *tally = &nesting->tallies.items[nesting->untallied->region];
        nesting->untallied->continued = false;
        nesting->untallied->hidden_below = tally->hidden;
        tally->hidden = 0;
        tally->open++;
    }
    return true;
}

static struct ppaml_region_tally *list_as_odd(struct ppaml_nesting *nesting, uint32_t region)
{
    struct ppaml_region_tally *tally = &nesting->tallies.items[region];
    if (!tally->listed) {
        if (PPAML_PAGES_RESERVE(&nesting->odd_regions, nesting->odd_regions.count + 1))
            nesting->odd_regions.items[nesting->odd_regions.count++] = region;
        else
            nesting->out_of_memory = true;
        tally->listed = true;
    }
    return tally;
}

void ppaml_nesting_hide(struct ppaml_nesting *nesting, uint32_t region, uint64_t calls)
{
    if (tally_calls(nesting) && reserve_tally(nesting, region))
        list_as_odd(nesting, region)->hidden += calls;
}

void ppaml_nesting_forget_odd_regions(struct ppaml_nesting *nesting)
{
    while (nesting->odd_regions.count)
        nesting->tallies.items[nesting->odd_regions.items[--nesting->odd_regions.count]] =
            (struct ppaml_region_tally){0};
}

/* Ends the innermost call, when all are tallied. */
static void pop(struct ppaml_nesting *nesting, unsigned traits)
{
    const struct ppaml_open_call *call = nesting->untallied = --nesting->top;
    nesting->tallies.items[call->region].hidden += call->hidden_below;
    nesting->tallies.items[call->region].open--;
    nesting->sink->leave(nesting->sink, call->region, traits);
}

size_t ppaml_nesting_abandon(struct ppaml_nesting *nesting, unsigned traits)
{
    size_t open = (size_t)(nesting->top - nesting->bottom);
    if (!tally_calls(nesting))
        return 0;
    while (nesting->top > nesting->bottom) {
        bool mismatch = !traits && nesting->top[-1].continued;
        pop(nesting, PPAML_TRAIT_UNFINISHED | (mismatch ? PPAML_TRAIT_MISMATCH : traits));
    }
    return open;
}

void ppaml_nesting_abandon_innermost(struct ppaml_nesting *nesting, unsigned traits)
{
    if (nesting->top > nesting->bottom && tally_calls(nesting))
        pop(nesting, PPAML_TRAIT_UNFINISHED | traits);
}

/* Ends this call, and lets those above it go on. */
static void stop_beneath(struct ppaml_nesting *nesting, struct ppaml_open_call *stopped)
{
    struct ppaml_sink *sink = nesting->sink;
    struct ppaml_open_call *innermost = nesting->top - 1;
    for (struct ppaml_open_call *call = innermost; call > stopped; call--)
        sink->leave(sink, call->region, PPAML_TRAIT_SUSPENDED);
    nesting->top = stopped + 1;
    pop(nesting, 0);
    for (struct ppaml_open_call *call = stopped; call < innermost; call++) {
        *call = call[1];
        call->continued = true;
        sink->enter(sink, call->region, PPAML_TRAIT_CONTINUED);
    }
    nesting->top = nesting->untallied = innermost;
}

void ppaml_nesting_stop_with_care(struct ppaml_nesting *nesting, uint32_t region)
{
    if (!tally_calls(nesting) || !reserve_tally(nesting, region))
        return;
    struct ppaml_region_tally *tally = &nesting->tallies.items[region];
    if (tally->hidden) {
        tally->hidden--;
        return;
    }
    if (!tally->open) {
        if (!nesting->lacks_starts)
            list_as_odd(nesting, region)->stray_stops++;
        return;
    }
    struct ppaml_open_call *stopped = nesting->top - 1;
    while (stopped->region != region)
        stopped--;
    if (nesting->top - 1 - stopped > PPAML_MOST_SUSPENDED)
        while (nesting->top - 1 > stopped)
            pop(nesting, PPAML_TRAIT_UNFINISHED | PPAML_TRAIT_MISMATCH);
    stop_beneath(nesting, stopped);
}

void ppaml_nesting_unwind(struct ppaml_nesting *nesting, uint32_t region)
{
    if (!tally_calls(nesting) || !reserve_tally(nesting, region))
        return;
    const struct ppaml_region_tally *tally = &nesting->tallies.items[region];
    while (tally->open && !tally->hidden && nesting->top[-1].region != region)
        pop(nesting, 0);
    ppaml_nesting_stop_with_care(nesting, region);
}

void ppaml_nesting_pack(struct ppaml_packing *packing, struct ppaml_nesting *nesting,
                        uint64_t regions)
{
    packing->failed |= !tally_calls(nesting);
    PPAML_PACK(packing, nesting->lacks_starts);
    for (struct ppaml_open_call *call = nesting->bottom; call < nesting->top; call++) {
        PPAML_PACK(packing, call->continued);
        PPAML_PACK(packing, call->hidden_below);
    }
    size_t count = ppaml_pack_count(packing, nesting->odd_regions.count);
    for (size_t i = 0; i < count && !packing->failed; i++) {
        uint32_t region = (uint32_t)ppaml_pack_below(
            packing, packing->reads ? 0 : nesting->odd_regions.items[i], regions);
        if ((packing->failed |= !reserve_tally(nesting, region)))
            break;
        struct ppaml_region_tally *tally = list_as_odd(nesting, region);
        PPAML_PACK(packing, tally->hidden);
        PPAML_PACK(packing, tally->stray_stops);
    }
}
