#include "calls/totals/fold.h"

#include "base/pages.h"
#include "calls/totals/frames.h"
#include "calls/totals/section.h"
#include "calls/totals/span_totals.h"

#include <errno.h>

static uint64_t load_of(const struct ppaml_fold *fold, double ns)
{
    double load = PPAML_LOAD_UNIT * ns / fold->terms.facts.transition_ns;
    return fold->terms.facts.transition_ns > 0 && load > 0 ? (uint64_t)MIN(load + 0.5, INT32_MAX)
                                                           : 0;
}

static void take_own_time(struct ppaml_sink *sink, uint64_t began)
{
    ((struct ppaml_fold *)sink)->levels[PPAML_LEVEL_OWN_NS] += sink->now - began;
}

struct ppaml_fold *ppaml_fold_new(const struct ppaml_fold_terms *terms, struct ppaml_shelf *shelf,
                                  uint32_t lane)
{
    struct ppaml_fold *fold = ppaml_pages_take(sizeof *fold);
    if (!fold)
        return NULL;
    fold->terms = *terms;
    fold->timeline.counters = fold->width = terms->counters;
    fold->sink.enter = ppaml_frames_enter;
    fold->sink.leave = ppaml_frames_leave;
    fold->sink.own_time = take_own_time;
    fold->nesting.sink = &fold->sink;
    fold->assignment.zero_ticks = terms->facts.first.ticks;
    fold->assignment.ns_per_tick = 1e9 / (double)terms->facts.ticks_per_second;
    ppaml_decoder_init(&fold->decoder, terms->version, terms->phases, terms->counters);
    ppaml_gauges_init(&fold->gauges, &fold->decoder, &fold->sink, &fold->assignment);
    fold->size_load = load_of(fold, terms->further_costs.size_ns);
    fold->skip_load = load_of(fold, terms->further_costs.skip_ns);
    fold->timeline.shelf = shelf;
    fold->timeline.lane = lane;
    fold->timeline.followers = terms->followers;
    fold->timeline.totals = &fold->totals;
    fold->timeline.spans = &fold->spans;
    if (ppaml_frames_reserve(fold, 1))
        return fold;
    ppaml_fold_free(fold);
    return NULL;
}

void ppaml_fold_free(struct ppaml_fold *fold)
{
    if (!fold)
        return;
    ppaml_nesting_free(&fold->nesting);
    PPAML_PAGES_FREE(&fold->frames);
    PPAML_PAGES_FREE(&fold->details);
    PPAML_PAGES_FREE(&fold->binding_loads);
    ppaml_totals_free(&fold->totals);
    ppaml_totals_free(&fold->spans);
    ppaml_packing_free(&fold->sections);
    ppaml_packing_free(&fold->scratch);
    ppaml_timeline_free(&fold->timeline);
    ppaml_pages_give_back(fold, sizeof *fold);
}

void ppaml_fold_set_binding_cost(struct ppaml_fold *fold, uint32_t phase, double call_ns)
{
    if (phase == 0)
        fold->skip_load = load_of(fold, ppaml_skip_ns(&fold->terms.further_costs, call_ns));
    if (!PPAML_PAGES_RESERVE(&fold->binding_loads, phase + (size_t)1))
        return;
    fold->binding_loads.items[phase] = (uint32_t)load_of(fold, call_ns / 2);
    if (phase < fold->totals.by_phase.capacity && fold->totals.by_phase.items[phase])
        ppaml_frames_phase(fold, phase);
}

static bool lacks_memory(const struct ppaml_fold *fold)
{
    return fold->out_of_memory || fold->totals.out_of_memory || fold->spans.out_of_memory ||
           fold->nesting.out_of_memory || fold->sections.failed || fold->scratch.failed ||
           ppaml_timeline_failed(&fold->timeline);
}

/* ---- Threads ---- */

static void note_left_open(struct ppaml_fold *fold)
{
    enum {
        MOST = 1024
    };
    struct ppaml_totals *totals = &fold->totals;
    size_t count = MIN(fold->height, MOST);
    totals->left_open.count = count && PPAML_PAGES_RESERVE(&totals->left_open, count) ? count : 0;
    for (size_t i = 0; i < totals->left_open.count; i++) {
        const struct ppaml_frame *frame = &fold->frames.items[fold->height - i];
        totals->left_open.items[i] = (struct ppaml_open_phase){
            frame->number, (ppaml_fold_now(fold) - frame->start)[PPAML_NS]};
    }
}

/* `traits` are for its open calls. */
static void end_thread(struct ppaml_fold *fold, unsigned traits)
{
    if (!fold->in_thread)
        return;
    fold->in_thread = false;
    struct ppaml_nesting *nesting = &fold->nesting;
    if (traits)
        note_left_open(fold);
    ppaml_nesting_abandon(nesting, traits);
    for (size_t i = 0; i < nesting->odd_regions.count; i++) {
        uint32_t number = nesting->odd_regions.items[i];
        struct ppaml_totals_phase *phase = ppaml_frames_phase(fold, number);
        if (phase)
            phase->stray_stops += nesting->tallies.items[number].stray_stops;
    }
    ppaml_nesting_forget_odd_regions(nesting);
    struct ppaml_totals_thread *thread = &fold->totals.thread;
    if (thread->threads == 1)
        thread->first_ns = fold->gauges.first_ns;
    thread->last_ns = fold->sink.now;
    thread->own_ns += fold->gauges.own_ns;
    for (size_t i = 0; i < fold->terms.counters; i++)
        thread->own_counts[i] += fold->gauges.counters[i].own;
}

static void end_section(struct ppaml_fold *fold)
{
    if (!fold->totals.thread.threads)
        return;
    if (fold->timeline.shelf)
        ppaml_timeline_end_thread(&fold->timeline);
    fold->scratch.bytes.count = 0;
    ppaml_section_write(&fold->scratch, &fold->totals, NULL);
    ppaml_pack_part(&fold->sections, &fold->scratch);
    ppaml_totals_clear(&fold->totals);
    fold->levels[PPAML_LEVEL_STATE] += PPAML_STATE_SECTION;
}

static void set_state(struct ppaml_fold *fold, uint64_t bit, bool on)
{
    fold->levels[PPAML_LEVEL_STATE] = (fold->levels[PPAML_LEVEL_STATE] & ~bit) | (on ? bit : 0);
}

static void set_text(struct ppaml_packing *text, const char *bytes, size_t size)
{
    text->bytes.count = 0;
    ppaml_pack_raw(text, bytes, size);
}

/* Threads past PPAML_OWN_LOCATIONS share one section a lane. False if the record is corrupt. */
static bool begin_thread(struct ppaml_fold *fold, bool rejoins)
{
    static const char lost[] = "the record of why is lost";
    const struct ppaml_decoder *decoder = &fold->decoder;
    struct ppaml_totals_thread *thread = &fold->totals.thread;
    if (rejoins && fold->in_thread && decoder->index == fold->thread_index)
        return true; /* the first block after a ledger */
    if (decoder->index > UINT32_MAX || (thread->threads && decoder->index <= fold->thread_index))
        return false;
    end_thread(fold, PPAML_TRAIT_UNCOUNTED);
    if (thread->index < PPAML_OWN_LOCATIONS)
        end_section(fold);
    if (!thread->threads++) {
        thread->index = decoder->index;
        thread->tid = decoder->tid;
        thread->counters = fold->width;
        thread->followers = fold->terms.followers;
    }
    fold->in_thread = true;
    fold->thread_index = decoder->index;
    ppaml_gauges_begin_thread(&fold->gauges, fold->terms.followers, rejoins);
    if (fold->sink.counters < fold->terms.counters)
        set_text(&fold->totals.counters_absent, lost, strlen(lost));
    set_state(fold, PPAML_STATE_PAUSED, false);
    set_state(fold, PPAML_STATE_COUNTING, fold->sink.counters != 0);
    /* The thread that forked may stop calls that its parent started. */
    fold->nesting.lacks_starts = rejoins || decoder->tid == fold->terms.forked_tid;
    return true;
}

/* ---- Records ---- */

static void advance(struct ppaml_fold *fold, bool briefly)
{
    if (briefly)
        ppaml_gauges_advance_briefly(&fold->gauges);
    else
        ppaml_gauges_advance(&fold->gauges);
    ppaml_frames_follow_counters(fold);
}

/* Puts an event that is no transition on the timeline, after the starts of the calls around it.
 * Gives its serial, or 0. */
static uint64_t show(struct ppaml_fold *fold, struct ppaml_timeline_event event)
{
    if (!fold->timeline.shelf)
        return 0;
    ppaml_frames_show(fold, fold->height);
    ppaml_timeline_make_room(&fold->timeline);
    event.levels = fold->levels;
    return ppaml_timeline_add(&fold->timeline, &event);
}

static void take_pause(struct ppaml_fold *fold, bool paused)
{
    if (fold->timeline.shelf)
        ppaml_frames_show(fold, fold->height);
    set_state(fold, PPAML_STATE_PAUSED, paused);
    show(fold, (struct ppaml_timeline_event){.kind = PPAML_EVENT_MOMENT, .ns = fold->sink.now});
}

static void end_span(struct ppaml_fold *fold)
{
    const struct ppaml_decoder *decoder = &fold->decoder;
    uint64_t end_ns = ppaml_assignment_ns(&fold->assignment, decoder->span.ended);
    struct ppaml_slow_call span = {
        .start_ns = MIN(ppaml_assignment_ns(&fold->assignment, decoder->span.began), end_ns)};
    span.ns = end_ns - span.start_ns;
    if (span.ns >= fold->terms.keep.min_duration_ns)
        span.first_serial = span.last_serial =
            show(fold, (struct ppaml_timeline_event){PPAML_EVENT_SPAN, decoder->phase, true,
                                                     span.ns, .ns = end_ns});
    size_t rank = ppaml_span_totals_end(&fold->spans, decoder->phase, span);
    if (rank < PPAML_SLOWEST && span.first_serial)
        ppaml_timeline_note_slow(&fold->timeline, &span, rank, NULL);
}

/* What a thread records beside its calls. False if it is corrupt. */
static bool take_extra(struct ppaml_fold *fold, enum ppaml_record_kind kind)
{
    const struct ppaml_decoder *decoder = &fold->decoder;
    switch (kind) {
    case PPAML_RECORD_MOMENT:
        advance(fold, false);
        return true;
    case PPAML_RECORD_AMOUNT:
        ppaml_frames_add_amount(fold, decoder->phase, decoder->value);
        return true;
    case PPAML_RECORD_VALUE:
        advance(fold, false);
        show(fold, (struct ppaml_timeline_event){PPAML_EVENT_VALUE, decoder->phase, true,
                                                 decoder->value, .ns = fold->sink.now});
        return true;
    case PPAML_RECORD_MESSAGE:
        show(fold, (struct ppaml_timeline_event){PPAML_EVENT_MESSAGE, .ns = fold->sink.now,
                                                 .message = &decoder->message});
        return true;
    case PPAML_RECORD_JOINED:
        ppaml_frames_join(fold, decoder->phase, decoder->value);
        show(fold, (struct ppaml_timeline_event){PPAML_EVENT_JOIN, decoder->phase, true,
                                                 decoder->value, .ns = fold->sink.now});
        return true;
    case PPAML_RECORD_SPAN_BEGIN:
        ppaml_span_totals_begin(&fold->spans, decoder->phase);
        return true;
    case PPAML_RECORD_SPAN_END:
        end_span(fold);
        return true;
    default:
        return kind == PPAML_BLOCK_END;
    }
}

/* False if it is corrupt. */
static bool take_record(struct ppaml_fold *fold)
{
    struct ppaml_decoder *decoder = &fold->decoder;
    bool is_brief = ppaml_code_is_brief(decoder, *decoder->at);
    enum ppaml_record_kind kind = ppaml_decode(decoder);
    switch (kind) {
    case PPAML_RECORD_START:
        advance(fold, is_brief);
        ppaml_nesting_start(&fold->nesting, decoder->phase);
        break;
    case PPAML_RECORD_STOP:
        advance(fold, is_brief);
        ppaml_nesting_stop(&fold->nesting, decoder->phase);
        break;
    case PPAML_RECORD_UNWIND:
        advance(fold, false);
        ppaml_nesting_unwind(&fold->nesting, decoder->phase);
        break;
    case PPAML_RECORD_SIZE:
        ppaml_frames_set_size(fold, decoder->value);
        break;
    case PPAML_RECORD_OWN:
        ppaml_gauges_take_own_time(&fold->gauges);
        ppaml_frames_follow_counters(fold);
        break;
    case PPAML_RECORD_PAUSE:
    case PPAML_RECORD_RESUME:
        advance(fold, false);
        take_pause(fold, kind == PPAML_RECORD_PAUSE);
        break;
    case PPAML_RECORD_HIDDEN:
        ppaml_nesting_hide(&fold->nesting, decoder->phase, decoder->value);
        break;
    case PPAML_RECORD_SKIPPED:
        fold->load += decoder->value * fold->skip_load;
        break;
    case PPAML_RECORD_GAP:
        ppaml_nesting_abandon(&fold->nesting, PPAML_TRAIT_UNCOUNTED);
        fold->nesting.lacks_starts = true;
        break;
    case PPAML_RECORD_THREAD_BEGIN:
    case PPAML_RECORD_THREAD_REJOIN:
        if (!begin_thread(fold, kind == PPAML_RECORD_THREAD_REJOIN))
            return false;
        ppaml_frames_follow_counters(fold);
        break;
    case PPAML_RECORD_THREAD_END:
        advance(fold, false);
        end_thread(fold, 0);
        break;
    case PPAML_RECORD_THREAD_NAME:
        set_text(&fold->totals.name, decoder->text, decoder->value);
        break;
    case PPAML_RECORD_NO_COUNTERS:
        ppaml_gauges_lose_counters(&fold->gauges);
        set_state(fold, PPAML_STATE_COUNTING, false);
        set_text(&fold->totals.counters_absent, decoder->text, decoder->value);
        break;
    default:
        return take_extra(fold, kind);
    }
    return true;
}

int ppaml_fold_take(struct ppaml_fold *fold, const uint8_t *records, size_t size)
{
    struct ppaml_decoder *decoder = &fold->decoder;
    ppaml_decoder_feed(decoder, records, size);
    while (!lacks_memory(fold)) {
        if (decoder->at < decoder->end && ppaml_code_is_brief(decoder, *decoder->at) &&
            ppaml_gauges_are_steady(&fold->gauges))
            ppaml_frames_take_plain(fold);
        if (!ppaml_frames_detail(fold))
            break;
        if (decoder->at >= decoder->end)
            return lacks_memory(fold) ? -ENOMEM : 0;
        if (!take_record(fold))
            return -EBADMSG;
    }
    return -ENOMEM;
}

bool ppaml_fold_end(struct ppaml_fold *fold, uint64_t ticks, unsigned traits)
{
    if (lacks_memory(fold))
        return false;
    uint64_t ns = ppaml_assignment_ns(&fold->assignment, ticks);
    if (fold->height && ns > fold->sink.now) {
        fold->sink.now = ns;
        ppaml_frames_follow_counters(fold);
    }
    end_thread(fold, traits);
    end_section(fold);
    return !lacks_memory(fold);
}
