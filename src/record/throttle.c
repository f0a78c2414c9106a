#include "record/throttle.h"

#include "base/pages.h"

enum {
    FREQUENT_CALLS = 10000,
    SHORT_NS = 500,     /* on average, beside the cost of one transition */
    RESTING_BLOCKS = 8, /* from one that has no candidate to the next that is looked at */
};

#define NO_PHASE UINT32_MAX

/* The threads that share locations share slots too. */
void ppaml_throttle_begin_thread(struct ppaml_throttle *throttle, uint32_t index)
{
    if (throttle->thread < PPAML_OWN_LOCATIONS)
        throttle->thread = index;
}

void ppaml_throttle_end_thread(struct ppaml_throttle *throttle)
{
    PPAML_PAGES_FREE(&throttle->phases);
    *throttle = (struct ppaml_throttle){.thread = throttle->thread,
                                        .slots_used = throttle->slots_used,
                                        .next_block = throttle->next_block};
}

/* Once all are used, it is that of the phase on an earlier thread, or NULL. */
static struct ppaml_throttle_slot *take_slot(struct ppaml_throttle *throttle,
                                             struct ppaml_throttle_slot *slots, uint32_t phase)
{
    bool is_full = throttle->slots_used == PPAML_THROTTLE_SLOTS;
    for (size_t i = throttle->slots_used; i-- > 0;)
        if (slots[i].phase == phase && (is_full || slots[i].thread == throttle->thread))
            return &slots[i];
    if (is_full)
        return NULL;
    struct ppaml_throttle_slot *slot = &slots[throttle->slots_used++];
    slot->thread = throttle->thread;
    slot->phase = phase;
    return slot;
}

/* One block while it is looked at. */
struct review {
    struct ppaml_throttle *throttle;
    struct ppaml_throttle_slot *slots;
    uint64_t short_ticks;
    uint32_t innermost; /* the phase whose start was the latest transition, or NO_PHASE */
    uint64_t began;
    bool has_candidate;
};

static void take_leaf(struct review *review, uint32_t number, uint64_t ticks)
{
    struct ppaml_watched_phase *phase = &review->throttle->phases.items[number];
    if (phase->has_callees || phase->slot)
        return;
    review->has_candidate |= ticks < review->short_ticks;
    phase->ticks += ticks;
    if (++phase->calls < FREQUENT_CALLS)
        return;
    if (phase->ticks < FREQUENT_CALLS * review->short_ticks)
        phase->slot = take_slot(review->throttle, review->slots, number);
    review->throttle->has_throttled |= phase->slot != NULL;
    phase->ticks = phase->calls = 0;
}

static void take_record(struct review *review, const struct ppaml_decoder *decoder,
                        enum ppaml_record_kind kind)
{
    struct ppaml_throttle *throttle = review->throttle;
    bool is_callee = kind == PPAML_RECORD_START || kind == PPAML_RECORD_SKIPPED;
    if (is_callee && review->innermost != NO_PHASE)
        throttle->phases.items[review->innermost].has_callees = true;
    if (kind == PPAML_RECORD_START) {
        bool has_room = PPAML_PAGES_RESERVE(&throttle->phases, decoder->phase + (size_t)1);
        review->innermost = has_room ? decoder->phase : NO_PHASE;
        review->began = decoder->ticks;
    } else if (kind == PPAML_RECORD_STOP || kind == PPAML_RECORD_UNWIND) {
        if (review->innermost == decoder->phase)
            take_leaf(review, decoder->phase, decoder->ticks - review->began);
        review->innermost = NO_PHASE;
    } else if (kind == PPAML_RECORD_OWN || kind == PPAML_RECORD_THREAD_END) {
        review->innermost = NO_PHASE;
    }
}

void ppaml_throttle_review(struct ppaml_throttle *throttle, const struct ppaml_lane_writer *lane,
                           const struct ppaml_fold_terms *terms)
{
    uint32_t blocks = ppaml_state_blocks(lane->state);
    if (ppaml_state_used(lane->state) || blocks <= throttle->next_block)
        return;
    double ticks_a_ns = (double)terms->facts.ticks_per_second / 1e9;
    struct review review = {throttle, ppaml_lane_throttle_slots(lane),
                            (uint64_t)((SHORT_NS + terms->facts.transition_ns) * ticks_a_ns),
                            .innermost = NO_PHASE};
    struct ppaml_decoder decoder;
    ppaml_decoder_init(&decoder, terms->version, terms->phases, terms->counters);
    ppaml_decoder_feed(&decoder, lane->header->records, lane->last_block_bytes);
    for (enum ppaml_record_kind kind; (kind = ppaml_decode(&decoder)) < PPAML_BLOCK_END;)
        if (decoder.index >= throttle->thread)
            take_record(&review, &decoder, kind);
    throttle->next_block = blocks + (review.has_candidate ? 0 : RESTING_BLOCKS - 1);
}
