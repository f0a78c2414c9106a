#include "calls/totals/frames.h"

#include "base/pages.h"
#include "calls/totals/histogram.h"

/* ---- What every call does ---- */

struct ppaml_totals_phase *ppaml_frames_phase(struct ppaml_fold *fold, uint32_t number)
{
    struct ppaml_totals_phase *phase = ppaml_totals_phase(&fold->totals, number);
    if (phase)
        phase->load =
            PPAML_LOAD_UNIT +
            (number < fold->binding_loads.capacity ? fold->binding_loads.items[number] : 0);
    return phase;
}

/* False without memory. */
PPAML_INLINE bool open_frame(struct ppaml_totals *totals, struct ppaml_frame *frame,
                             struct ppaml_totals_phase *phase, uint32_t level, ppaml_time_sums now)
{
    const struct ppaml_totals_row *parent = frame[-1].rows[PPAML_VIEW_PATH];
    struct ppaml_totals_row *depth = *phase->next_depth, *path = phase->last_path,
                            *size = phase->unsized;
    if (PPAML_UNLIKELY(!depth) && !(depth = ppaml_totals_next_depth(totals, phase)))
        return false;
    if (phase->last_parent != parent || !path) {
        path = parent && parent->pooled ? phase->pooled[PPAML_VIEW_PATH] : NULL;
        if (!path && !(path = ppaml_totals_path(totals, phase, parent)))
            return false;
    }
    if (PPAML_UNLIKELY(!size) && !(size = ppaml_totals_size(totals, phase, 0)))
        return false;
    frame->start = now;
    frame->inner = (ppaml_time_sums){0};
    frame->before[PPAML_VIEW_DEPTH] = (frame->rows[PPAML_VIEW_DEPTH] = depth)->inclusive;
    frame->before[PPAML_VIEW_PATH] = (frame->rows[PPAML_VIEW_PATH] = path)->inclusive;
    frame->before[PPAML_VIEW_SIZE] = (frame->rows[PPAML_VIEW_SIZE] = size)->inclusive;
    frame->phase = phase;
    frame->outer_depth = phase->next_depth;
    frame->serial = 0;
    frame->number = phase->number;
    frame->flags = 0;
    phase->next_depth = &depth->deeper;
    if (PPAML_UNLIKELY(level > depth->level))
        depth->level = level;
    return true;
}

/* Gives the call's inclusive sums. */
PPAML_INLINE ppaml_time_sums add_sums(struct ppaml_frame *frame, ppaml_time_sums now)
{
    ppaml_time_sums inclusive = now - frame->start, exclusive = inclusive - frame->inner;
#pragma GCC unroll 3
    for (int view = 0; view < PPAML_VIEWS; view++) {
        frame->rows[view]->inclusive = frame->before[view] + inclusive;
        frame->rows[view]->exclusive += exclusive;
    }
    frame[-1].inner += inclusive;
    frame->phase->next_depth = frame->outer_depth;
    return inclusive;
}

static bool set_size(struct ppaml_fold *fold, struct ppaml_frame *frame, uint64_t size)
{
    struct ppaml_totals_row *row =
        ppaml_totals_size(&fold->totals, frame->phase, ppaml_size_class(size));
    if (!row)
        return false;
    frame->before[PPAML_VIEW_SIZE] = (frame->rows[PPAML_VIEW_SIZE] = row)->inclusive;
    frame->size = size;
    frame->flags |= PPAML_FOLD_SIZED;
    for (int view = 0; view < PPAML_VIEWS; view++) {
        row = frame->rows[view];
        row->sized_calls++;
        row->size_sum += (double)size;
        row->min_size = MIN(row->min_size, size);
        row->max_size = MAX(row->max_size, size);
    }
    return true;
}

/* ---- The timeline and the slowest calls ---- */

static size_t height_of(const struct ppaml_fold *fold, const struct ppaml_frame *frame)
{
    return (size_t)(frame - fold->frames.items);
}

PPAML_INLINE struct ppaml_timeline_event start_of(const struct ppaml_fold *fold,
                                                  const struct ppaml_frame *frame)
{
    size_t height = height_of(fold, frame);
    const uint64_t *levels =
        height <= fold->detailed ? ppaml_detail_at(fold, height)->words : fold->levels;
    return (struct ppaml_timeline_event){PPAML_EVENT_START,
                                         frame->number,
                                         frame->flags & PPAML_FOLD_SIZED,
                                         frame->size,
                                         frame->start[PPAML_NS] + levels[PPAML_LEVEL_OWN_NS],
                                         levels,
                                         NULL};
}

/* A start waits until its call, or one inside it, has proved long enough. */
void ppaml_frames_show(struct ppaml_fold *fold, size_t height)
{
    struct ppaml_frame *last = fold->frames.items + height, *frame = last;
    while (frame > fold->frames.items && !frame->serial)
        frame--;
    while (frame++ < last) {
        struct ppaml_timeline_event start = start_of(fold, frame);
        ppaml_timeline_make_room(&fold->timeline);
        frame->serial = ppaml_timeline_add(&fold->timeline, &start);
    }
}

/* `height` is that of the innermost call, which may be above the frame. */
static PPAML_NOINLINE void show_call(struct ppaml_fold *fold, const struct ppaml_frame *frame,
                                     size_t height, uint64_t end_ns, unsigned traits)
{
    struct ppaml_timeline *timeline = &fold->timeline;
    ppaml_frames_show(fold, height);
    ppaml_timeline_make_room(timeline);
    struct ppaml_timeline_event stop = {PPAML_EVENT_STOP,
                                        frame->number,
                                        traits != 0,
                                        traits,
                                        end_ns + fold->levels[PPAML_LEVEL_OWN_NS],
                                        fold->levels,
                                        NULL};
    if (PPAML_UNLIKELY(ppaml_timeline_is_shelved(timeline, frame->serial))) {
        struct ppaml_timeline_event start = start_of(fold, frame);
        ppaml_timeline_keep_long_call(timeline, &start, frame->serial, &stop);
    }
    ppaml_timeline_add(timeline, &stop);
}

static PPAML_COLD void note_slow(struct ppaml_fold *fold, const struct ppaml_frame *frame,
                                 uint64_t ns, unsigned traits)
{
    size_t height = height_of(fold, frame);
    struct ppaml_slow_call call = {
        .ns = ns,
        .exclusive_ns = ns - frame->inner[PPAML_NS],
        .start_ns = start_of(fold, frame).ns,
        .size = frame->flags & PPAML_FOLD_SIZED ? frame->size : 0,
        .flags = frame->flags | traits << PPAML_FOLD_TRAITS_SHIFT,
        .level =
            (uint32_t)(height <= fold->detailed ? ppaml_detail_at(fold, height)->level : height),
        .depth = (uint32_t)frame->rows[PPAML_VIEW_DEPTH]->key,
        .path = frame->rows[PPAML_VIEW_PATH]->number,
        .first_serial = frame->serial,
        .last_serial = frame->serial ? fold->timeline.serial : 0};
    size_t rank = ppaml_totals_note_slow(&fold->totals, frame->phase, &call);
    if (frame->serial)
        ppaml_timeline_note_slow(&fold->timeline, &call, rank, frame->phase);
}

/* ---- Plain records: most of a fold is spent here ---- */

/* With many rows, most bins are not in the cache. So a bin is fetched when its call ends, and
 * counted some calls later. */
enum {
    DUE_BINS_MAX = 32 * PPAML_VIEWS
};

PPAML_INLINE void count_due(struct ppaml_totals *totals, const uint32_t *due, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ppaml_totals_add_at(totals, due[i], 1);
}

/* Gives the new number of due bins. */
PPAML_INLINE size_t count_soon(struct ppaml_totals *totals, const struct ppaml_frame *frame,
                               uint64_t ns, uint32_t *due, size_t count)
{
    if (PPAML_UNLIKELY(count == DUE_BINS_MAX)) {
        count_due(totals, due, count);
        count = 0;
    }
    uint32_t bin = ppaml_totals_bin(ns);
#pragma GCC unroll 3
    for (int view = 0; view < PPAML_VIEWS; view++) {
        ppaml_totals_widen_range(frame->rows[view], ns);
        uint32_t place = due[count++] = ppaml_totals_place(totals, frame->rows[view], bin);
        __builtin_prefetch(&totals->bins.items[place], 1);
    }
    return count;
}

/* For a call that began in this run of plain records, once its size is known. If this leaves its
 * start waiting, its stop will show it. */
PPAML_INLINE void show_plain_start(struct ppaml_fold *fold, struct ppaml_frame *frame,
                                   size_t plain_end)
{
    if (PPAML_LIKELY(fold->timeline.chunk.bytes.count < plain_end &&
                     !fold->terms.keep.min_duration_ns &&
                     (frame[-1].serial || frame - 1 == fold->frames.items)))
        frame->serial = ppaml_timeline_add_plain(
            &fold->timeline,
            &(struct ppaml_timeline_event){
                PPAML_EVENT_START, frame->number, frame->flags & PPAML_FOLD_SIZED, frame->size,
                .ns = frame->start[PPAML_NS] + fold->levels[PPAML_LEVEL_OWN_NS]});
}

/* Gives the new `plain_end`. */
PPAML_INLINE size_t show_plain_stop(struct ppaml_fold *fold, const struct ppaml_frame *frame,
                                    uint64_t end_ns, size_t plain_end)
{
    struct ppaml_timeline *timeline = &fold->timeline;
    if (PPAML_LIKELY(timeline->chunk.bytes.count < plain_end &&
                     !ppaml_timeline_is_shelved(timeline, frame->serial))) {
        ppaml_timeline_add_plain(timeline, &(struct ppaml_timeline_event){
                                               PPAML_EVENT_STOP, frame->number,
                                               .ns = end_ns + fold->levels[PPAML_LEVEL_OWN_NS]});
        return plain_end;
    }
    show_call(fold, frame, height_of(fold, frame), end_ns, 0);
    return ppaml_timeline_plain_end(timeline, fold->levels);
}

PPAML_INLINE void take_plain(struct ppaml_fold *fold, bool has_timeline)
{
    struct ppaml_totals *totals = &fold->totals;
    struct ppaml_decoder decoder; /* only these fields, so that it stays in registers */
    const uint8_t *at = fold->decoder.at;
    decoder.end = fold->decoder.end;
    decoder.short_end = fold->decoder.short_end;
    decoder.phases = MIN(fold->decoder.phases, totals->by_phase.capacity);
    struct ppaml_frame *top = fold->frames.items + fold->height;
    const struct ppaml_frame *floor = fold->frames.items + fold->detailed;
    uint64_t ticks = fold->decoder.ticks - fold->gauges.stretch_ticks, load = fold->load;
    uint64_t zero_ns = fold->gauges.stretch_ns - fold->levels[PPAML_LEVEL_OWN_NS];
    uint32_t level = (uint32_t)fold->height;
    uint32_t due[DUE_BINS_MAX];
    size_t due_count = 0;
    size_t plain_end = has_timeline ? ppaml_timeline_plain_end(&fold->timeline, fold->levels) : 0;
    while (at < decoder.end) {
        decoder.at = at;
        decoder.ticks = ticks;
        if (PPAML_UNLIKELY(!ppaml_code_is_brief(&decoder, *at))) {
            if (*at != PPAML_CODE_SIZE && ppaml_decode_skipped(&decoder)) {
                load += decoder.value * fold->skip_load;
            } else if (*at == PPAML_CODE_SIZE && top != floor && !top->flags &&
                       ppaml_decode_size(&decoder) && set_size(fold, top, decoder.value)) {
                load += fold->size_load;
                if (has_timeline && !top->serial)
                    show_plain_start(fold, top, plain_end);
            } else {
                break;
            }
            at = decoder.at;
            continue;
        }
        enum ppaml_record_kind kind = ppaml_decode_brief(&decoder);
        if (PPAML_UNLIKELY(kind == PPAML_BLOCK_CORRUPT || decoder.ticks >= PPAML_STRETCH_TICKS))
            break;
        uint64_t now_ns = zero_ns + (decoder.ticks * fold->gauges.scale >> PPAML_SCALE_BITS);
        if (kind == PPAML_RECORD_START) {
            struct ppaml_totals_phase *phase = totals->by_phase.items[decoder.phase];
            if (PPAML_UNLIKELY(!phase || level + 1 >= fold->frames.capacity ||
                               !open_frame(totals, top + 1, phase, level + 1,
                                           (ppaml_time_sums){now_ns, load + phase->load})))
                break;
            load += phase->load;
            top++;
            level++;
            if (has_timeline && decoder.at < decoder.end &&
                ppaml_code_is_brief(&decoder, *decoder.at))
                show_plain_start(fold, top, plain_end);
        } else {
            if (PPAML_UNLIKELY(top == floor || top->number != decoder.phase))
                break;
            load += top->phase->load;
            uint64_t ns = now_ns - top->start[PPAML_NS];
            add_sums(top, (ppaml_time_sums){now_ns, load});
            due_count = count_soon(totals, top, ns, due, due_count);
            if (has_timeline && (top->serial || ns >= fold->terms.keep.min_duration_ns))
                plain_end = show_plain_stop(fold, top, now_ns, plain_end);
            if (PPAML_UNLIKELY(ns > top->phase->slow_ns))
                note_slow(fold, top, ns, 0);
            top--;
            level--;
        }
        at = decoder.at;
        ticks = decoder.ticks;
    }
    count_due(totals, due, due_count);
    fold->height = level;
    fold->load = load;
    fold->decoder.at = at;
    if (fold->decoder.ticks != fold->gauges.stretch_ticks + ticks) {
        fold->decoder.ticks = fold->gauges.stretch_ticks + ticks;
        ppaml_gauges_advance_briefly(&fold->gauges);
    }
}

void ppaml_frames_take_plain(struct ppaml_fold *fold)
{
    if (fold->timeline.shelf)
        take_plain(fold, true);
    else
        take_plain(fold, false);
}

/* ---- All other records ---- */

static uint64_t *exclusive_counts(const struct ppaml_fold *fold, size_t height)
{
    return ppaml_detail_at(fold, height)->words + PPAML_LEVEL_COUNTERS + fold->width;
}

static uint64_t *counts_before(const struct ppaml_fold *fold, size_t height, int view)
{
    return exclusive_counts(fold, height) + (size_t)(1 + view) * fold->width;
}

bool ppaml_frames_reserve(struct ppaml_fold *fold, size_t height)
{
    fold->out_of_memory |=
        !PPAML_PAGES_RESERVE(&fold->frames, height + 1) ||
        !PPAML_PAGES_RESERVE(&fold->details, (height + 1) * ppaml_detail_bytes(fold));
    return !fold->out_of_memory;
}

static void note_counts_before(struct ppaml_fold *fold, size_t height, int view)
{
    const struct ppaml_totals_row *row = fold->frames.items[height].rows[view];
    uint64_t *before = counts_before(fold, height, view);
    for (size_t i = 0; i < fold->width; i++)
        before[i] = i < row->counters ? row->counts[i].inclusive : 0;
}

/* No level has changed since the call started. */
static void detail_next(struct ppaml_fold *fold)
{
    size_t height = ++fold->detailed;
    struct ppaml_frame_detail *detail = ppaml_detail_at(fold, height);
    detail->credited = (ppaml_time_sums){0};
    detail->level = height;
    memcpy(detail->words, fold->levels,
           (PPAML_LEVEL_COUNTERS + fold->width) * sizeof *fold->levels);
    memset(exclusive_counts(fold, height), 0, fold->width * sizeof(uint64_t));
    for (int view = 0; view < PPAML_VIEWS; view++)
        note_counts_before(fold, height, view);
}

bool ppaml_frames_detail(struct ppaml_fold *fold)
{
    if (!ppaml_frames_reserve(fold, fold->height + 1))
        return false;
    while (fold->detailed < fold->height) {
        detail_next(fold);
        if (!ppaml_nesting_push(&fold->nesting, fold->frames.items[fold->detailed].number))
            return false;
    }
    return true;
}

void ppaml_frames_follow_counters(struct ppaml_fold *fold)
{
    uint64_t *exclusive = exclusive_counts(fold, fold->height),
             *levels = fold->levels + PPAML_LEVEL_COUNTERS;
    uint64_t ns = ppaml_fold_now(fold)[PPAML_NS];
    for (size_t i = 0; i < fold->sink.counters; i++) {
        uint64_t level = fold->sink.totals[i] - (fold->terms.followers >> i & 1 ? ns : 0);
        exclusive[i] += level - levels[i];
        levels[i] = level;
    }
}

/* Gives each list of counts in the details more places, which are 0. All move up, so the last goes
 * first. */
static bool widen(struct ppaml_fold *fold, uint32_t width)
{
    enum {
        LISTS = 2 + PPAML_VIEWS
    };
    size_t narrow = fold->width, narrow_bytes = ppaml_detail_bytes(fold);
    fold->totals.thread.counters = fold->width = width;
    if (!ppaml_frames_reserve(fold, fold->height + 1))
        return false;
    for (size_t height = fold->height + 1; height-- > 0;) {
        const struct ppaml_frame_detail *from =
            (void *)(fold->details.items + height * narrow_bytes);
        struct ppaml_frame_detail *to = ppaml_detail_at(fold, height);
        for (size_t list = LISTS; list-- > 0;) {
            uint64_t *counts = to->words + PPAML_LEVEL_COUNTERS + list * width;
            memmove(counts, from->words + PPAML_LEVEL_COUNTERS + list * narrow,
                    narrow * sizeof *counts);
            memset(counts + narrow, 0, (width - narrow) * sizeof *counts);
        }
        memmove(to, from, offsetof(struct ppaml_frame_detail, words[PPAML_LEVEL_COUNTERS]));
    }
    return true;
}

void ppaml_frames_add_amount(struct ppaml_fold *fold, uint32_t number, uint64_t rise)
{
    uint32_t place = fold->terms.counters + number;
    if (place >= fold->width && !widen(fold, place + 1))
        return;
    fold->levels[PPAML_LEVEL_COUNTERS + place] += rise;
    exclusive_counts(fold, fold->height)[place] += rise;
}

void ppaml_frames_join(struct ppaml_fold *fold, uint32_t counter, uint64_t count)
{
    if (counter >= fold->width && !widen(fold, counter + 1))
        return;
    for (size_t height = 1; height <= fold->height; height++)
        for (int view = 0; view < PPAML_VIEWS; view++)
            counts_before(fold, height, view)[counter] += count;
}

void ppaml_frames_enter(struct ppaml_sink *sink, uint32_t number, unsigned traits)
{
    struct ppaml_fold *fold = (struct ppaml_fold *)sink;
    if (traits) {
        fold->suspended--;
        return;
    }
    struct ppaml_totals_phase *phase = ppaml_frames_phase(fold, number);
    size_t height = fold->height + 1;
    fold->load += phase ? phase->load : 0;
    if (phase && open_frame(&fold->totals, &fold->frames.items[height], phase, (uint32_t)height,
                            ppaml_fold_now(fold))) {
        fold->height = height;
        detail_next(fold);
    }
}

void ppaml_frames_set_size(struct ppaml_fold *fold, uint64_t size)
{
    struct ppaml_frame *frame = &fold->frames.items[fold->height];
    if (fold->height && !frame->flags && set_size(fold, frame, size)) {
        note_counts_before(fold, fold->height, PPAML_VIEW_SIZE);
        fold->load += fold->size_load;
    }
}

static void add_counts(struct ppaml_fold *fold, size_t height)
{
    const uint64_t *start = ppaml_detail_at(fold, height)->words + PPAML_LEVEL_COUNTERS;
    const uint64_t *now = fold->levels + PPAML_LEVEL_COUNTERS,
                   *exclusive = exclusive_counts(fold, height);
    for (int view = 0; view < PPAML_VIEWS && fold->width; view++) {
        struct ppaml_count_sums *counts =
            ppaml_totals_counts(&fold->totals, fold->frames.items[height].rows[view]);
        const uint64_t *before = counts_before(fold, height, view);
        for (size_t i = 0; counts && i < fold->width; i++) {
            counts[i].inclusive = before[i] + now[i] - start[i];
            counts[i].exclusive += exclusive[i];
        }
    }
}

/* The counts stay as they are, with those of the finished calls inside it. Call it before its time
 * is added. */
static void leave_out_of_counts(struct ppaml_fold *fold, const struct ppaml_frame *frame,
                                uint64_t ns)
{
    for (int view = 0; view < PPAML_VIEWS; view++) {
        struct ppaml_totals_row *row = frame->rows[view];
        uint64_t rise = frame->before[view][PPAML_NS] + ns - row->inclusive[PPAML_NS];
        row->uncounted++;
        row->uncounted_ns += rise;
        struct ppaml_count_sums *counts = ppaml_totals_counts(&fold->totals, row);
        for (uint32_t rest = fold->terms.followers; counts && rest; rest &= rest - 1) {
            counts[__builtin_ctz(rest)].inclusive -= rise;
            counts[__builtin_ctz(rest)].exclusive -= ns - frame->inner[PPAML_NS];
        }
    }
}

static void count_unfinished(const struct ppaml_frame *frame, uint64_t ns, unsigned traits)
{
    frame->phase->mismatches += traits & PPAML_TRAIT_MISMATCH || frame->flags & PPAML_FOLD_OVERLAPS;
    for (int view = 0; view < PPAML_VIEWS; view++) {
        struct ppaml_totals_row *row = frame->rows[view];
        row->unfinished++;
        row->open_ended +=
            (traits & (PPAML_TRAIT_UNCOUNTED | PPAML_TRAIT_END_KNOWN)) == PPAML_TRAIT_UNCOUNTED;
        row->longest_unfinished_ns = MAX(row->longest_unfinished_ns, ns);
    }
}

static void end_call(struct ppaml_fold *fold, size_t height, unsigned traits)
{
    struct ppaml_frame *frame = &fold->frames.items[height];
    fold->load += traits ? 0 : frame->phase->load;
    ppaml_time_sums now = ppaml_fold_now(fold);
    uint64_t ns = now[PPAML_NS] - frame->start[PPAML_NS];
    if (height < fold->height) {
        /* The call above it goes on. What that has taken so far was inside this one. */
        struct ppaml_frame_detail *above = ppaml_detail_at(fold, height + 1);
        frame->inner += now - frame[1].start - above->credited;
        above->credited = now - frame[1].start;
    }
    if (traits & PPAML_TRAIT_UNCOUNTED)
        leave_out_of_counts(fold, frame, ns);
    else
        add_counts(fold, height);
    add_sums(frame, now);
    frame[-1].inner -= ppaml_detail_at(fold, height)->credited;
    if (traits) {
        count_unfinished(frame, ns, traits);
    } else {
        for (int view = 0; view < PPAML_VIEWS; view++)
            ppaml_totals_count_call(&fold->totals, frame->rows[view], ns);
        frame->phase->overlaps += (frame->flags & PPAML_FOLD_OVERLAPS) != 0;
    }
    if (fold->timeline.shelf &&
        (ns >= fold->terms.keep.min_duration_ns || frame->serial || traits || fold->suspended)) {
        show_call(fold, frame, fold->height, now[PPAML_NS], traits);
        fold->timeline.further_events +=
            4 * fold->suspended; /* each is left and entered, with a trait */
    }
    if (ns > frame->phase->slow_ns)
        note_slow(fold, frame, ns, traits);
}

void ppaml_frames_leave(struct ppaml_sink *sink, uint32_t number, unsigned traits)
{
    struct ppaml_fold *fold = (struct ppaml_fold *)sink;
    (void)number;
    if (fold->height <= fold->suspended)
        return; /* only after a want of memory */
    size_t height = fold->height - fold->suspended;
    struct ppaml_frame *frame = &fold->frames.items[height];
    if (traits & PPAML_TRAIT_SUSPENDED) {
        frame->flags |= PPAML_FOLD_OVERLAPS;
        fold->suspended++;
        return;
    }
    end_call(fold, height, traits);
    memmove(frame, frame + 1, fold->suspended * sizeof *frame);
    memmove(ppaml_detail_at(fold, height), ppaml_detail_at(fold, height + 1),
            fold->suspended * ppaml_detail_bytes(fold));
    fold->detailed = --fold->height;
}
