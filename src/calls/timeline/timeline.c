#include "calls/timeline/timeline.h"

#include "base/pages.h"

#include <sys/param.h>

static size_t level_count(const struct ppaml_timeline *timeline)
{
    return PPAML_LEVEL_COUNTERS + timeline->totals->thread.counters;
}

void ppaml_timeline_free(struct ppaml_timeline *timeline)
{
    PPAML_PAGES_FREE(&timeline->held);
    PPAML_PAGES_FREE(&timeline->bids);
    ppaml_packing_free(&timeline->long_calls);
    ppaml_packing_free(&timeline->chunk);
}

uint64_t ppaml_timeline_add(struct ppaml_timeline *timeline,
                            const struct ppaml_timeline_event *event)
{
    struct ppaml_packing *chunk = &timeline->chunk;
    size_t levels = level_count(timeline);
    if (PPAML_UNLIKELY(!PPAML_PAGES_RESERVE(&chunk->bytes,
                                            chunk->bytes.count + ppaml_event_bytes_max(levels)))) {
        chunk->failed = true;
        return ++timeline->serial;
    }
    /* A rise of the tracer's own time takes about two events in the archive. */
    timeline->further_events +=
        (event->message ? PPAML_ARCHIVE_MESSAGE_EVENTS : 0) +
        (event->levels[PPAML_LEVEL_OWN_NS] != timeline->base.levels[PPAML_LEVEL_OWN_NS]) * 2U;
    for (size_t i = PPAML_LEVEL_COUNTERS + timeline->counters; i < levels; i++)
        timeline->further_events +=
            event->levels[i] != timeline->base.levels[i] ? PPAML_ARCHIVE_AMOUNT_EVENTS : 0;
    uint8_t *at = chunk->bytes.items + chunk->bytes.count;
    return ppaml_timeline_count(timeline, event,
                                ppaml_event_put(at, &timeline->base, event, levels));
}

size_t ppaml_timeline_plain_end(const struct ppaml_timeline *timeline, const uint64_t *levels)
{
    size_t count = level_count(timeline), next = ppaml_event_bytes_max(count);
    size_t room = MIN(timeline->chunk.bytes.capacity,
                      timeline->shelf->slot_bytes - sizeof(struct ppaml_chunk_header));
    bool are_new = memcmp(levels, timeline->base.levels, count * sizeof *levels) != 0;
    return are_new || room < next ? 0 : room - next;
}

/* ---- Long calls ---- */

static void pack_alone(struct ppaml_timeline *timeline, const struct ppaml_timeline_event *event,
                       uint64_t serial)
{
    uint8_t bytes[ppaml_event_bytes_max(level_count(timeline))];
    struct ppaml_event_base zero = {0};
    uint8_t *end = ppaml_event_put(bytes, &zero, event, level_count(timeline));
    ppaml_pack(&timeline->long_calls, serial);
    ppaml_pack_bytes(&timeline->long_calls, bytes, (size_t)(end - bytes));
}

void ppaml_timeline_keep_long_call(struct ppaml_timeline *timeline,
                                   const struct ppaml_timeline_event *start, uint64_t serial,
                                   const struct ppaml_timeline_event *stop)
{
    pack_alone(timeline, start, serial);
    pack_alone(timeline, stop, timeline->serial + 1);
}

bool ppaml_long_call_take(struct ppaml_packing *in, struct ppaml_long_call *call)
{
    for (size_t i = 0; i < PPAML_LENGTH(call->serials); i++) {
        call->serials[i] = ppaml_unpack(in);
        call->events[i] = ppaml_unpack_bytes(in);
    }
    return !in->failed;
}

/* The place of the first held chunk that ends after this serial. */
static size_t first_reaching(const struct ppaml_timeline *timeline, uint64_t serial)
{
    size_t low = 0, high = timeline->held.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (timeline->held.items[middle].end_serial > serial)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static struct ppaml_chunk *held_chunk(const struct ppaml_timeline *timeline, size_t at)
{
    const struct ppaml_held_chunk *held = &timeline->held.items[at];
    return ppaml_shelf_find(timeline->shelf, held->entry, timeline->lane, held->first_serial);
}

/* The shelf is locked. */
static void forget_gone_chunks(struct ppaml_timeline *timeline)
{
    size_t kept = 0;
    for (size_t i = 0; i < timeline->held.count; i++)
        if (held_chunk(timeline, i))
            timeline->held.items[kept++] = timeline->held.items[i];
    timeline->held.count = kept;
}

void ppaml_timeline_disown(struct ppaml_timeline *timeline)
{
    for (size_t i = 0; i < timeline->held.count; i++)
        ppaml_shelf_disown(timeline->shelf, held_chunk(timeline, i));
    timeline->held.count = 0;
}

static size_t sweepable_bytes(const struct ppaml_timeline *timeline)
{
    return timeline->long_calls.bytes.count + timeline->held.count * sizeof *timeline->held.items;
}

void ppaml_timeline_sweep(struct ppaml_timeline *timeline)
{
    ppaml_shelf_lock(timeline->shelf);
    forget_gone_chunks(timeline);
    ppaml_shelf_unlock(timeline->shelf);
    uint8_t *bytes = timeline->long_calls.bytes.items;
    struct ppaml_packing in = ppaml_packing_reader(bytes, timeline->long_calls.bytes.count);
    struct ppaml_long_call call;
    size_t kept = 0;
    for (const uint8_t *start = in.at; ppaml_long_call_take(&in, &call); start = in.at) {
        size_t at = first_reaching(timeline, call.serials[0]);
        if (ppaml_timeline_is_shelved(timeline, call.serials[1]) &&
            (at == timeline->held.count || timeline->held.items[at].first_serial > call.serials[1]))
            continue;
        memmove(bytes + kept, start, (size_t)(in.at - start));
        kept += (size_t)(in.at - start);
    }
    timeline->long_calls.bytes.count = kept;
    timeline->bytes_after_sweep = sweepable_bytes(timeline);
}

/* ---- Worth ---- */

/* A slow call is worth its time, and the less the more calls of its phase were slower. */
static struct ppaml_bid bid_of(const struct ppaml_slow_call *call, size_t rank)
{
    return (struct ppaml_bid){call->first_serial, call->last_serial,
                              (float)call->ns / (float)(rank + 1), NULL, call->ns};
}

void ppaml_timeline_note_slow(struct ppaml_timeline *timeline, const struct ppaml_slow_call *call,
                              size_t rank, const struct ppaml_totals_phase *phase)
{
    struct ppaml_bid bid = bid_of(call, rank);
    bid.phase = phase;
    if (PPAML_PAGES_RESERVE(&timeline->bids, timeline->bids.count + 1))
        timeline->bids.items[timeline->bids.count++] = bid;
}

/* The chunks in which the call begins and ends get its worth. Those within it and next to it share
 * it. */
static void grant(const struct ppaml_timeline *timeline, struct ppaml_bid bid)
{
    enum {
        CHUNKS_MAX = 4096
    };
    const struct ppaml_held_chunk *held = timeline->held.items;
    size_t first = first_reaching(timeline, bid.first_serial - 1);
    size_t last = first_reaching(timeline, bid.last_serial + 1);
    for (size_t at = first ? first - 1 : 0; at < timeline->held.count && at <= last + 1; at++) {
        if (at == first + CHUNKS_MAX && at + 1 < last)
            at = last - 1;
        uint64_t begin = held[at].first_serial, end = held[at].end_serial, events = end - begin;
        bool has_end = bid.first_serial - begin < events || bid.last_serial - begin < events;
        bool is_near = end + events / 2 > bid.first_serial && begin < bid.last_serial + events / 2;
        float share = has_end ? 1
                      : is_near
                          ? (float)events / (float)(bid.last_serial - bid.first_serial + 2 * events)
                          : 0;
        struct ppaml_chunk *chunk = held_chunk(timeline, at);
        if (chunk)
            chunk->worth = MAX(chunk->worth, bid.worth * share);
    }
}

static void grant_slowest(const struct ppaml_timeline *timeline, const struct ppaml_totals *totals)
{
    for (const struct ppaml_totals_phase *phase = totals->phases; phase; phase = phase->next)
        for (size_t rank = 0; rank < phase->slow_count; rank++)
            if (phase->slowest[rank].first_serial)
                grant(timeline, bid_of(&phase->slowest[rank], rank));
}

static void appraise(struct ppaml_timeline *timeline)
{
    ppaml_shelf_lock(timeline->shelf);
    forget_gone_chunks(timeline);
    for (size_t i = 0; i < timeline->held.count; i++)
        if (timeline->held.items[i].first_serial > timeline->thread_serial)
            held_chunk(timeline, i)->worth = 0;
    grant_slowest(timeline, timeline->totals);
    grant_slowest(timeline, timeline->spans);
    ppaml_shelf_unlock(timeline->shelf);
    timeline->appraised_serial = timeline->serial;
}

/* A bid is granted twice, since the chunk after a call may be its neighbour. Bids that slower
 * calls have outdone are withdrawn only now and then, as that takes all the phases. */
static void grant_new_bids(struct ppaml_timeline *timeline, uint64_t serial_before_chunk)
{
    enum {
        EVENTS_A_ROW = 64
    };
    if (!timeline->bids.count)
        return;
    size_t kept = 0;
    ppaml_shelf_lock(timeline->shelf);
    for (size_t i = 0; i < timeline->bids.count; i++) {
        struct ppaml_bid bid = timeline->bids.items[i];
        /* As a deep recursion returns, each call is the slowest yet. */
        if (bid.phase && bid.ns < bid.phase->slow_ns)
            continue;
        grant(timeline, bid);
        if (bid.last_serial > serial_before_chunk)
            timeline->bids.items[kept++] = bid;
    }
    ppaml_shelf_unlock(timeline->shelf);
    timeline->bids.count = kept;
    if (timeline->serial - timeline->appraised_serial >
        EVENTS_A_ROW * (timeline->totals->rows.count + timeline->held.count))
        appraise(timeline);
}

/* ---- Chunks ---- */

/* What libotf2 takes, at most, for an Enter or Leave and its Metric. */
static uint64_t event_cost(const struct ppaml_timeline *timeline)
{
    const uint64_t *levels = timeline->base.levels;
    uint32_t counters = timeline->counters;
    uint64_t bytes = PPAML_ARCHIVE_EVENT_BYTES + (counters ? PPAML_ARCHIVE_METRIC_BYTES : 0);
    for (uint32_t i = 0; i < counters; i++) {
        uint64_t time =
            timeline->followers >> i & 1 ? timeline->base.ns - levels[PPAML_LEVEL_OWN_NS] : 0;
        bytes +=
            PPAML_ARCHIVE_VALUE_BYTES +
            (uint64_t)(71 - __builtin_clzll((levels[PPAML_LEVEL_COUNTERS + i] + time) | 1)) / 8;
    }
    return bytes;
}

static void hold(struct ppaml_timeline *timeline, struct ppaml_chunk chunk, const uint8_t *bytes)
{
    if (!PPAML_PAGES_RESERVE(&timeline->held, timeline->held.count + 1)) {
        timeline->chunk.failed = true;
        return;
    }
    int64_t entry = timeline->is_refused ? -1 : ppaml_shelf_put(timeline->shelf, chunk, bytes);
    uint64_t first = chunk.header.first_serial;
    if (entry >= 0)
        timeline->held.items[timeline->held.count++] =
            (struct ppaml_held_chunk){first, first + chunk.header.events, (uint32_t)entry};
    else if (timeline->is_refused || timeline->shelf->refusal)
        timeline->dropped += chunk.header.events;
}

void ppaml_timeline_shelve(struct ppaml_timeline *timeline)
{
    enum {
        /* A call that reaches out of the chunk brings an event from there, with a size and some own
         * time. The measurement is turned on before the chunk and off after it. */
        EVENTS_OF_LONG_CALL = 4,
        SWITCHES = 2,
        SWEEP_BYTES_MIN = 16384
    };
    uint64_t events = timeline->serial - timeline->chunk_serial;
    if (!events)
        return;
    uint64_t further = timeline->further_events + SWITCHES +
                       EVENTS_OF_LONG_CALL * (timeline->open_before + timeline->open);
    struct ppaml_chunk chunk = {.header = {.lane = timeline->lane,
                                           .first_serial = timeline->chunk_serial + 1,
                                           .size = (uint32_t)timeline->chunk.bytes.count,
                                           .events = (uint32_t)events},
                                .cost = timeline->shelf->slot_bytes +
                                        (events + further) * event_cost(timeline),
                                .last_ns = timeline->base.ns};
    hold(timeline, chunk, timeline->chunk.bytes.items);
    timeline->chunk_serial = timeline->serial;
    timeline->open_before = timeline->open;
    timeline->chunk.bytes.count = timeline->further_events = 0;
    timeline->base = (struct ppaml_event_base){0};
    grant_new_bids(timeline, timeline->serial - events);
    if (sweepable_bytes(timeline) > 2 * timeline->bytes_after_sweep + SWEEP_BYTES_MIN)
        ppaml_timeline_sweep(timeline);
}

void ppaml_timeline_end_thread(struct ppaml_timeline *timeline)
{
    ppaml_timeline_shelve(timeline);
    appraise(timeline);
    for (size_t i = 0; i < timeline->bids.count; i++)
        timeline->bids.items[i].phase = NULL; /* the thread's totals are about to go */
    timeline->thread_serial = timeline->serial;
}

/* ---- The ledger ---- */

static void pack_chunk(struct ppaml_packing *ledger, struct ppaml_chunk *chunk, uint32_t slot_bytes)
{
    PPAML_PACK(ledger, chunk->header.first_serial);
    PPAML_PACK(ledger, chunk->header.events);
    chunk->header.size = (uint32_t)ppaml_pack_below(ledger, chunk->header.size, slot_bytes);
    PPAML_PACK(ledger, chunk->slot);
    chunk->cost = ppaml_pack_below(ledger, chunk->cost, UINT64_C(1) << 48);
    PPAML_PACK(ledger, chunk->last_ns);
    chunk->worth = (float)ppaml_pack_real(ledger, chunk->worth);
}

static void pack_held(struct ppaml_packing *ledger, struct ppaml_timeline *timeline, int fd)
{
    struct ppaml_shelf *shelf = timeline->shelf;
    if (!ledger->reads) {
        ppaml_shelf_lock(shelf);
        forget_gone_chunks(timeline);
        ppaml_pack(ledger, timeline->held.count);
        for (size_t i = 0; i < timeline->held.count; i++)
            pack_chunk(ledger, held_chunk(timeline, i), shelf->slot_bytes);
        ppaml_shelf_unlock(shelf);
        return;
    }
    for (size_t count = ppaml_pack_count(ledger, 0); count && !ledger->failed; count--) {
        struct ppaml_chunk chunk = {.header.lane = timeline->lane};
        pack_chunk(ledger, &chunk, shelf->slot_bytes);
        if (!ledger->failed && ppaml_chunk_read(fd, shelf->slot_bytes, &chunk, NULL))
            hold(timeline, chunk, NULL);
        else if (ppaml_slot_is_empty(fd, shelf->slot_bytes, chunk.slot))
            timeline->lost += chunk.header.events;
    }
}

void ppaml_timeline_pack(struct ppaml_packing *ledger, struct ppaml_timeline *timeline, int fd)
{
    uint64_t *const fields[] = {&timeline->serial,         &timeline->open,
                                &timeline->thread_serial,  &timeline->dropped,
                                &timeline->chunk_serial,   &timeline->open_before,
                                &timeline->further_events, &timeline->base.ns};
    for (size_t i = 0; i < PPAML_LENGTH(fields); i++)
        PPAML_PACK(ledger, *fields[i]);
    for (size_t i = 0; i < level_count(timeline); i++)
        PPAML_PACK_SIGNED(ledger, timeline->base.levels[i]);
    ppaml_pack_part(ledger, &timeline->chunk);
    ppaml_pack_part(ledger, &timeline->long_calls);
    pack_held(ledger, timeline, fd);
    /* Once refused, it takes no more in a reader either. */
    timeline->is_refused = timeline->dropped != 0;
}
