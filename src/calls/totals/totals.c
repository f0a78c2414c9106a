#include "calls/totals/totals.h"

#include "base/pages.h"

#include <stdalign.h>
#include <sys/param.h>

/* ---- Memory that never moves ---- */

enum {
    CACHE_LINE = 64
};

struct ppaml_arena_block {
    struct ppaml_arena_block *previous;
    size_t size, used;
    alignas(CACHE_LINE) char bytes[];
};

/* Zeroed, and at the start of a cache line. */
static void *allocate(struct ppaml_totals *totals, size_t size)
{
    enum {
        BLOCK_MIN = 16 * 1024,
        BLOCK_MAX = 256 * 1024
    };
    struct ppaml_arena_block *block = totals->arena;
    size = roundup(size, CACHE_LINE);
    if (!block || sizeof *block + block->used + size > block->size) {
        size_t block_size = block ? MIN(2 * block->size, BLOCK_MAX) : BLOCK_MIN;
        if (!(block = ppaml_pages_take(block_size))) {
            totals->out_of_memory = true;
            return NULL;
        }
        *block = (struct ppaml_arena_block){totals->arena, block_size, 0};
        totals->arena = block;
    }
    block->used += size;
    return memset(block->bytes + block->used - size, 0, size);
}

static void drop_block(struct ppaml_totals *totals)
{
    struct ppaml_arena_block *block = totals->arena;
    totals->arena = block->previous;
    ppaml_pages_give_back(block, block->size);
}

/* ---- The index: paths, sizes and carries ---- */

struct ppaml_totals_slot {
    uint64_t key; /* 0: free */
    uint64_t value;
};

enum {
    CARRY = PPAML_VIEWS
};

static uint64_t key_of(unsigned kind, uint64_t high, uint32_t low)
{
    return (uint64_t)kind << 60 | high * ((uint64_t)1 << 32) | low;
}

static struct ppaml_totals_slot *slot_of(const struct ppaml_totals *totals, uint64_t key)
{
    for (size_t at = (key ^ key >> 29) * 0x9e3779b97f4a7c15 >> 32;; at++) {
        struct ppaml_totals_slot *slot = &totals->index.items[at & (totals->index.capacity - 1)];
        if (slot->key == key || !slot->key)
            return slot;
    }
}

/* 0 if it has none. */
static uint64_t look_up(const struct ppaml_totals *totals, uint64_t key)
{
    return totals->index.count ? slot_of(totals, key)->value : 0;
}

static bool grow_index(struct ppaml_totals *totals)
{
    __typeof__(totals->index) old = totals->index;
    size_t capacity = MAX(2 * old.capacity, 256);
    struct ppaml_totals_slot *slots = ppaml_pages_take(capacity * sizeof *slots);
    if (!slots)
        return false;
    totals->index.items = slots;
    totals->index.capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.items[i].key)
            *slot_of(totals, old.items[i].key) = old.items[i];
    PPAML_PAGES_FREE(&old);
    return true;
}

static void store(struct ppaml_totals *totals, uint64_t key, uint64_t value)
{
    if (2 * totals->index.count >= totals->index.capacity && !grow_index(totals)) {
        totals->out_of_memory = true;
        return;
    }
    struct ppaml_totals_slot *slot = slot_of(totals, key);
    totals->index.count += !slot->key;
    *slot = (struct ppaml_totals_slot){key, value};
}

static struct ppaml_totals_row *find_row(const struct ppaml_totals *totals, enum ppaml_view view,
                                         uint64_t key, uint32_t phase)
{
    uint64_t found = look_up(totals, key_of(view, key, phase));
    return found ? totals->rows.items[found - 1] : NULL;
}

/* ---- The whole ---- */

void ppaml_totals_clear(struct ppaml_totals *totals)
{
    for (; totals->phases; totals->phases = totals->phases->next)
        totals->by_phase.items[totals->phases->number] = NULL;
    while (totals->arena && totals->arena->previous)
        drop_block(totals);
    if (totals->arena)
        totals->arena->used = 0;
    if (totals->index.count)
        memset(totals->index.items, 0, totals->index.capacity * sizeof *totals->index.items);
    totals->index.count = totals->rows.count = totals->bins.count = totals->left_open.count = 0;
    totals->name.bytes.count = totals->counters_absent.bytes.count = 0;
    totals->thread = (struct ppaml_totals_thread){0};
    totals->has_carries = false;
    memset(totals->view_rows, 0, sizeof totals->view_rows);
}

void ppaml_totals_free(struct ppaml_totals *totals)
{
    while (totals->arena)
        drop_block(totals);
    ppaml_packing_free(&totals->name);
    ppaml_packing_free(&totals->counters_absent);
    PPAML_PAGES_FREE(&totals->left_open);
    PPAML_PAGES_FREE(&totals->by_phase);
    PPAML_PAGES_FREE(&totals->rows);
    PPAML_PAGES_FREE(&totals->bins);
    PPAML_PAGES_FREE(&totals->index);
    *totals = (struct ppaml_totals){0};
}

/* ---- Phases and rows ---- */

struct ppaml_totals_phase *ppaml_totals_phase(struct ppaml_totals *totals, uint32_t number)
{
    if (!PPAML_PAGES_RESERVE(&totals->by_phase, number + (size_t)1)) {
        totals->out_of_memory = true;
        return NULL;
    }
    struct ppaml_totals_phase *phase = totals->by_phase.items[number];
    if (phase || !(phase = allocate(totals, sizeof *phase)))
        return phase;
    phase->number = number;
    phase->next_depth = &phase->first_depth;
    phase->next = totals->phases;
    return totals->phases = totals->by_phase.items[number] = phase;
}

/* Where the row for the next depth goes. */
static struct ppaml_totals_row **end_of_depths(struct ppaml_totals_phase *phase, uint64_t *depth)
{
    struct ppaml_totals_row **end = &phase->first_depth;
    for (*depth = 1; *end && !(*end)->pooled && *depth <= PPAML_DEPTH_MAX; end = &(*end)->deeper)
        ++*depth;
    return end;
}

struct ppaml_totals_row *ppaml_totals_add_row(struct ppaml_totals *totals,
                                              struct ppaml_totals_phase *phase,
                                              enum ppaml_view view, uint64_t key, bool pooled)
{
    struct ppaml_totals_row *row = allocate(totals, sizeof *row);
    if (!row || !PPAML_PAGES_RESERVE(&totals->rows, totals->rows.count + 1)) {
        totals->out_of_memory = true;
        return NULL;
    }
    row->min_ns = row->min_size = UINT64_MAX;
    row->view = view;
    row->number = (uint32_t)totals->rows.count;
    row->phase = phase->number;
    row->key = key;
    row->pooled = pooled;
    totals->rows.items[totals->rows.count++] = row;
    if (pooled)
        phase->pooled[view] = row;
    if (view == PPAML_VIEW_DEPTH) {
        uint64_t depth;
        *end_of_depths(phase, &depth) = row;
        row->deeper = pooled ? row : NULL;
        totals->view_rows[view] += key > 1;
    } else if (view == PPAML_VIEW_SIZE && !key && !pooled) {
        phase->unsized = row;
    } else if (!pooled) {
        store(totals, key_of(view, key, phase->number), row->number + 1);
        totals->view_rows[view]++;
    }
    return row;
}

static struct ppaml_totals_row *pooled_row(struct ppaml_totals *totals,
                                           struct ppaml_totals_phase *phase, enum ppaml_view view)
{
    return phase->pooled[view] ?: ppaml_totals_add_row(totals, phase, view, 0, true);
}

static struct ppaml_totals_row *add_or_pool(struct ppaml_totals *totals,
                                            struct ppaml_totals_phase *phase, enum ppaml_view view,
                                            uint64_t key)
{
    return totals->view_rows[view] < PPAML_VIEW_ROWS_MAX
               ? ppaml_totals_add_row(totals, phase, view, key, false)
               : pooled_row(totals, phase, view);
}

struct ppaml_totals_row *ppaml_totals_next_depth(struct ppaml_totals *totals,
                                                 struct ppaml_totals_phase *phase)
{
    if (*phase->next_depth)
        return *phase->next_depth;
    uint64_t depth;
    end_of_depths(phase, &depth);
    return depth == 1 ? ppaml_totals_add_row(totals, phase, PPAML_VIEW_DEPTH, 1, false)
           : depth <= PPAML_DEPTH_MAX ? add_or_pool(totals, phase, PPAML_VIEW_DEPTH, depth)
                                      : pooled_row(totals, phase, PPAML_VIEW_DEPTH);
}

/* A phase that is already on the path goes back to its row. */
static struct ppaml_totals_row *extend_path(struct ppaml_totals *totals,
                                            struct ppaml_totals_phase *phase, uint64_t key)
{
    for (uint64_t above = key; above; above = totals->rows.items[above - 1]->key) {
        if (totals->rows.items[above - 1]->phase != phase->number)
            continue;
        if (totals->index.count < 4 * (size_t)PPAML_VIEW_ROWS_MAX)
            store(totals, key_of(PPAML_VIEW_PATH, key, phase->number), above);
        return totals->rows.items[above - 1];
    }
    return add_or_pool(totals, phase, PPAML_VIEW_PATH, key);
}

struct ppaml_totals_row *ppaml_totals_path(struct ppaml_totals *totals,
                                           struct ppaml_totals_phase *phase,
                                           const struct ppaml_totals_row *parent)
{
    if (parent && parent->pooled)
        return pooled_row(totals, phase, PPAML_VIEW_PATH);
    uint64_t key = parent ? parent->number + 1 : 0;
    phase->last_parent = parent;
    return phase->last_path = find_row(totals, PPAML_VIEW_PATH, key, phase->number)
                                  ?: extend_path(totals, phase, key);
}

struct ppaml_totals_row *ppaml_totals_size(struct ppaml_totals *totals,
                                           struct ppaml_totals_phase *phase, uint64_t size_class)
{
    if (!size_class)
        return phase->unsized ?: ppaml_totals_add_row(totals, phase, PPAML_VIEW_SIZE, 0, false);
    return find_row(totals, PPAML_VIEW_SIZE, size_class, phase->number)
               ?: add_or_pool(totals, phase, PPAML_VIEW_SIZE, size_class);
}

struct ppaml_count_sums *ppaml_totals_counts(struct ppaml_totals *totals,
                                             struct ppaml_totals_row *row)
{
    if (row->counters >= totals->thread.counters)
        return row->counts;
    struct ppaml_count_sums *counts = allocate(totals, totals->thread.counters * sizeof *counts);
    if (!counts)
        return NULL;
    if (row->counters)
        memcpy(counts, row->counts, row->counters * sizeof *counts);
    row->counters = totals->thread.counters;
    return row->counts = counts;
}

/* ---- The slowest calls ---- */

struct ppaml_slow_call *ppaml_totals_slowest(struct ppaml_totals *totals,
                                             struct ppaml_totals_phase *phase)
{
    if (!phase->slowest)
        phase->slowest = allocate(totals, PPAML_SLOWEST * sizeof *phase->slowest);
    return phase->slowest;
}

size_t ppaml_totals_note_slow(struct ppaml_totals *totals, struct ppaml_totals_phase *phase,
                              const struct ppaml_slow_call *call)
{
    struct ppaml_slow_call *slowest = ppaml_totals_slowest(totals, phase);
    if (!slowest)
        return 0;
    phase->slow_count += phase->slow_count < PPAML_SLOWEST;
    size_t at = phase->slow_count - 1;
    for (; at && slowest[at - 1].ns < call->ns; at--)
        slowest[at] = slowest[at - 1];
    slowest[at] = *call;
    phase->slow_ns = slowest[PPAML_SLOWEST - 1].ns;
    return at;
}

/* ---- Room for histograms ---- */

uint32_t ppaml_totals_add_octave(struct ppaml_totals *totals, struct ppaml_totals_row *row,
                                 uint32_t octave)
{
    size_t start = MAX(totals->bins.count, PPAML_OCTAVE_BINS);
    if (!PPAML_PAGES_RESERVE(&totals->bins, start + PPAML_OCTAVE_BINS)) {
        totals->out_of_memory = true;
        return 0;
    }
    memset(totals->bins.items + start, 0, PPAML_OCTAVE_BINS * sizeof *totals->bins.items);
    totals->bins.count = start + PPAML_OCTAVE_BINS;
    return row->octaves[octave] = (uint32_t)start;
}

/* One call stays, so a bin that reads 0 has no carry. */
void ppaml_totals_carry(struct ppaml_totals *totals, uint32_t place, uint64_t calls)
{
    uint64_t key = key_of(CARRY, 0, place);
    store(totals, key, look_up(totals, key) + calls - 1);
    totals->has_carries = true;
    totals->bins.items[place] = 1;
}

uint64_t ppaml_totals_carried(const struct ppaml_totals *totals, uint32_t place)
{
    return look_up(totals, key_of(CARRY, 0, place));
}
