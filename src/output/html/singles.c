#include "output/html/singles.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_BYTES = 32 << 20, /* more than compresses into a page */
    RECENT_CHUNKS = 64,    /* these may yet prove to be near a slow call */
    REACH = 3,             /* chunks that are kept inside each end of a long one */
    KIND_FOLLOWS = 1,
    KIND_HAS_MORE = 2,
    KIND_ROW_SHIFT = 2
};

/* The chunks in which a phase's slowest calls began and ended, longest first. */
struct ppaml_slow_places {
    struct slow_place {
        double ns;
        uint64_t first, last;
    } calls[PPAML_PAGE_SLOWEST];
};

static size_t bytes_of(const struct ppaml_chunk *chunk)
{
    size_t bytes = sizeof *chunk;
    for (size_t i = 0; i < PPAML_CHUNK_COLUMNS; i++)
        bytes += chunk->columns[i].count;
    return bytes;
}

static void free_chunk(struct ppaml_chunk *chunk)
{
    for (size_t i = 0; i < PPAML_CHUNK_COLUMNS; i++)
        free(chunk->columns[i].items);
}

void ppaml_chunks_free(struct ppaml_chunks *chunks)
{
    for (size_t i = 0; i < chunks->count; i++)
        free_chunk(&chunks->items[i]);
    free(chunks->items);
}

/* ---- Packing ---- */

PPAML_INLINE void put(struct ppaml_chunk *chunk, size_t column, uint64_t number)
{
    uint8_t *bytes = chunk->columns[column].items;
    chunk->columns[column].count =
        (size_t)(ppaml_put_packed(bytes + chunk->columns[column].count, number) - bytes);
}

/* 0 is absent. */
PPAML_INLINE uint64_t figure(double value)
{
    return fabs(value) < 0x1p61 ? ppaml_zigzag((int64_t)value) + 1 : 0;
}

PPAML_INLINE bool pack(struct ppaml_chunk *chunk, const struct ppaml_call *call, size_t row,
                       size_t metric_count)
{
    for (size_t i = 0; i < PPAML_CHUNK_COLUMNS; i++)
        if (!PPAML_RESERVE(&chunk->columns[i],
                           chunk->columns[i].count + PPAML_PACKED_MAX * (4 + metric_count)))
            return false;
    int64_t span = call->end_ns - call->start_ns;
    double own_ns = (double)span - call->costs[PPAML_TIME].inclusive;
    bool follows = call->start_ns >= chunk->latest_ns, has_more = call->flags || own_ns != 0;
    put(chunk, PPAML_CHUNK_KINDS,
        row << KIND_ROW_SHIFT | (follows ? KIND_FOLLOWS : 0) | (has_more ? KIND_HAS_MORE : 0));
    if (has_more) {
        put(chunk, PPAML_CHUNK_KINDS, call->flags);
        put(chunk, PPAML_CHUNK_KINDS, figure(own_ns));
    }
    put(chunk, PPAML_CHUNK_PHASES, call->phase);
    if (call->flags & PPAML_CALL_SIZED)
        put(chunk, PPAML_CHUNK_COUNTS, call->size);
    put(chunk, PPAML_CHUNK_TIMES,
        follows ? (uint64_t)(call->start_ns - chunk->latest_ns)
                : ppaml_zigzag(call->end_ns - chunk->latest_ns));
    put(chunk, PPAML_CHUNK_TIMES, (uint64_t)span);
    for (size_t i = PPAML_FIRST_COUNTER; i < metric_count; i++)
        put(chunk, PPAML_CHUNK_COUNTS, figure(call->costs[i].inclusive));
    chunk->latest_ns = call->end_ns;
    chunk->calls++;
    return true;
}

/* ---- Choosing ---- */

static void raise_worth(struct ppaml_chunks *held, uint64_t from, uint64_t to, double worth)
{
    size_t low = 0;
    for (size_t high = held->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (held->items[middle].serial < from)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < held->count && held->items[low].serial <= to; low++)
        held->items[low].worth = fmax(held->items[low].worth, worth);
}

/* A thread's end stays infinitely worthy. */
static void appraise(struct ppaml_singles_packer *packer)
{
    struct ppaml_chunks *held = &packer->held;
    for (size_t i = 0; i < held->count; i++)
        held->items[i].worth = isinf(held->items[i].worth) ? INFINITY : 0;
    for (size_t phase = 0; packer->slow && phase < packer->singles->trace->phases.count; phase++) {
        for (size_t rank = 0; rank < PPAML_PAGE_SLOWEST && packer->slow[phase].calls[rank].ns > 0;
             rank++) {
            struct slow_place call = packer->slow[phase].calls[rank];
            /* Every phase's slowest comes before any phase's second. */
            double worth = (double)(PPAML_PAGE_SLOWEST - rank) * 100 + log2(call.ns + 1);
            raise_worth(held, call.last, call.last, worth + 1000);
            raise_worth(held, call.first, call.first, worth + 1000);
            raise_worth(held, call.first - 1, MIN(call.first + REACH, call.last), worth);
            raise_worth(held, MAX(call.first + REACH, call.last) - REACH, call.last + 1, worth);
        }
    }
}

static int worthiest_first(const void *left, const void *right)
{
    const struct ppaml_chunk *a = left, *b = right;
    return (a->worth < b->worth) - (a->worth > b->worth) ?: (a->to_ns < b->to_ns) - (a->to_ns > b->to_ns) ?: (a->thread > b->thread) - (a->thread < b->thread);
}

void ppaml_chunks_sort(struct ppaml_chunks *chunks)
{
    if (chunks->count)
        qsort(chunks->items, chunks->count, sizeof *chunks->items, worthiest_first);
}

static int by_serial(const void *left, const void *right)
{
    const struct ppaml_chunk *a = left, *b = right;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static void count_bytes(struct ppaml_singles_packer *packer, size_t change)
{
    packer->bytes += change;
    packer->singles->bytes += change;
}

static void drop_last(struct ppaml_singles_packer *packer)
{
    struct ppaml_chunk *chunk = &packer->held.items[--packer->held.count];
    count_bytes(packer, -bytes_of(chunk));
    free_chunk(chunk);
}

static void drop_half(struct ppaml_singles_packer *packer)
{
    appraise(packer);
    raise_worth(&packer->held, MAX(packer->open.serial, RECENT_CHUNKS) - RECENT_CHUNKS, UINT64_MAX,
                1e9);
    ppaml_chunks_sort(&packer->held);
    for (size_t half = packer->bytes / 2; packer->bytes > half;)
        drop_last(packer);
    qsort(packer->held.items, packer->held.count, sizeof *packer->held.items, by_serial);
}

static PPAML_COLD void note_slow(struct slow_place *calls, struct slow_place call)
{
    size_t at = PPAML_PAGE_SLOWEST - 1;
    for (; at && calls[at - 1].ns < call.ns; at--)
        calls[at] = calls[at - 1];
    calls[at] = call;
}

/* ---- A thread's calls ---- */

void ppaml_singles_begin_thread(struct ppaml_singles_packer *packer, uint32_t thread)
{
    /* The gap keeps it from being its predecessor's neighbour. */
    packer->open = (struct ppaml_chunk){thread, .serial = packer->open.serial + 2};
}

static PPAML_COLD int close_chunk(struct ppaml_singles_packer *packer)
{
    struct ppaml_chunk closed = packer->open;
    closed.own_calls = closed.calls;
    if (!PPAML_APPEND(&packer->held, closed))
        return ppaml_fail_memory();
    count_bytes(packer, bytes_of(&closed));
    packer->open = (struct ppaml_chunk){closed.thread, .serial = closed.serial + 1, closed.to_ns,
                                        closed.to_ns, closed.to_ns};
    if (packer->singles->bytes > MOST_BYTES && packer->bytes > MOST_BYTES / 16)
        drop_half(packer);
    return 0;
}

static PPAML_COLD int add_to_earlier(struct ppaml_singles_packer *packer,
                                     const struct ppaml_call *call, size_t row,
                                     uint64_t first_serial)
{
    for (size_t i = packer->held.count; i-- > 0 && packer->held.items[i].serial >= first_serial;) {
        struct ppaml_chunk *chunk = &packer->held.items[i];
        size_t before = bytes_of(chunk);
        if (!pack(chunk, call, row, packer->singles->trace->metrics.count))
            return ppaml_fail_memory();
        count_bytes(packer, bytes_of(chunk) - before);
    }
    return 0;
}

int ppaml_singles_add(struct ppaml_singles_packer *packer, const struct ppaml_call *call,
                      size_t row, uint64_t first_serial)
{
    const struct ppaml_trace *trace = packer->singles->trace;
    struct ppaml_chunk *chunk = &packer->open;
    if (chunk->calls == packer->singles->chunk_calls && close_chunk(packer))
        return -ENOMEM;
    if ((!packer->slow && !(packer->slow = calloc(trace->phases.count, sizeof *packer->slow))) ||
        !pack(chunk, call, row, trace->metrics.count))
        return ppaml_fail_memory();
    chunk->to_ns = MAX(chunk->to_ns, call->end_ns);
    struct slow_place *slowest = packer->slow[call->phase].calls;
    if (call->costs[PPAML_TIME].inclusive > slowest[PPAML_PAGE_SLOWEST - 1].ns)
        note_slow(slowest, (struct slow_place){call->costs[PPAML_TIME].inclusive, first_serial,
                                               chunk->serial});
    return first_serial < chunk->serial ? add_to_earlier(packer, call, row, first_serial) : 0;
}

int ppaml_singles_end_thread(struct ppaml_singles_packer *packer, bool needed)
{
    uint32_t thread = packer->open.thread;
    uint64_t last = packer->open.serial;
    bool is_short = packer->open.calls < packer->singles->chunk_calls / 2;
    packer->open.worth = INFINITY;
    int status = packer->open.calls ? close_chunk(packer) : 0;
    raise_worth(&packer->held, last - is_short, last, INFINITY);
    while (!needed && packer->held.count &&
           packer->held.items[packer->held.count - 1].thread == thread)
        drop_last(packer);
    return status;
}

int ppaml_singles_merge(struct ppaml_singles_packer *packer)
{
    struct ppaml_chunks *all = &packer->singles->chunks;
    int status = PPAML_RESERVE(all, all->count + packer->held.count + 1) ? 0 : ppaml_fail_memory();
    appraise(packer);
    while (!status && packer->held.count)
        all->items[all->count++] = packer->held.items[--packer->held.count];
    ppaml_chunks_free(&packer->held);
    free_chunk(&packer->open);
    free(packer->slow);
    return status;
}
