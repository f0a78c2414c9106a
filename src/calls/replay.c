#include "calls/replay.h"

#include "base/error.h"
#include "calls/gauges.h"
#include "calls/nesting.h"
#include "calls/timeline/playback.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    CORRUPT = 1,              /* beside 0 and negative errnos */
    PLAIN_BEFORE_A_BATCH = 4, /* among sizes or counts, batches would be too short to pay */
};

struct thread {
    uint64_t calls, unfinished;
    bool is_open;
};

struct ppaml_replay {
    struct ppaml_decoder decoder;
    struct ppaml_nesting nesting;
    struct ppaml_gauges gauges;
    struct ppaml_sink *sink;
    PPAML_ARRAY(uint32_t) regions; /* by phase of `regions_of` */
    const struct ppaml_spooled_process *regions_of;

    struct ppaml_lane_job *job;
    struct ppaml_thread_place place;
    bool has_location;
    struct thread thread;
    struct ppaml_finding_list name; /* only the thread's latest, as it may take one for each task */
    struct ppaml_plain_transition plain[256];
};

struct ppaml_replay *ppaml_replay_new(void)
{
    return calloc(1, sizeof(struct ppaml_replay));
}

void ppaml_replay_free(struct ppaml_replay *replay)
{
    if (!replay)
        return;
    ppaml_nesting_free(&replay->nesting);
    free(replay->regions.items);
    free(replay);
}

/* ---- Threads ---- */

static void found(struct ppaml_replay *replay, enum ppaml_finding_kind kind, uint32_t index,
                  uint64_t value)
{
    if (value || kind == PPAML_FOUND_TIME || kind == PPAML_FOUND_THREAD)
        ppaml_findings_add(&replay->job->findings, kind, index, value);
}

static void note_thread(struct ppaml_replay *replay, uint64_t events)
{
    const struct thread *thread = &replay->thread;
    const struct ppaml_nesting *nesting = &replay->nesting;
    const struct ppaml_assignment *assignment = replay->place.assignment;
    found(replay, PPAML_FOUND_EVENTS, 0, events);
    if (events) {
        found(replay, PPAML_FOUND_TIME, 0,
              ppaml_assignment_corrected(assignment, replay->gauges.first_ns));
        found(replay, PPAML_FOUND_TIME, 0,
              ppaml_assignment_corrected(assignment, replay->sink->now));
    }
    ppaml_findings_move(&replay->job->findings, &replay->name);
    replay->job->shown_transitions += 2 * thread->calls - thread->unfinished;
    if (assignment->is_summed) {
        /* The rest comes from its totals. */
        found(replay, PPAML_FOUND_SHOWN_CALLS, 0, thread->calls);
        found(replay, PPAML_FOUND_SHOWN_NS, 0, replay->sink->now - replay->gauges.first_ns);
        return;
    }
    found(replay, PPAML_FOUND_UNFINISHED, 0, thread->unfinished);
    found(replay, PPAML_FOUND_OWN_NS, 0, replay->gauges.own_ns);
    for (uint32_t i = 0; i < replay->place.process->counters.count; i++)
        found(replay, PPAML_FOUND_OWN_COUNT, i, replay->gauges.counters[i].own);
    for (size_t i = 0; i < nesting->odd_regions.count; i++) {
        uint32_t region = nesting->odd_regions.items[i];
        found(replay, PPAML_FOUND_STRAY_STOPS, region, nesting->tallies.items[region].stray_stops);
    }
}

/* `traits` are for its open calls. */
static int end_thread(struct ppaml_replay *replay, unsigned traits)
{
    if (!replay->thread.is_open)
        return 0;
    replay->thread.is_open = false;
    replay->thread.unfinished += ppaml_nesting_abandon(&replay->nesting, traits);
    uint64_t events = 0;
    int status = replay->sink->end_thread(replay->sink, &events);
    note_thread(replay, events);
    ppaml_nesting_forget_odd_regions(&replay->nesting);
    return status;
}

static int end_location(struct ppaml_replay *replay)
{
    bool had_location = replay->has_location;
    replay->has_location = false;
    return had_location ? replay->sink->end_location(replay->sink) : 0;
}

/* Threads past PPAML_OWN_LOCATIONS stay in the location of the lane's thread before them. */
static int move_to_location(struct ppaml_replay *replay, uint64_t index)
{
    const struct ppaml_lane_job *job = replay->job;
    if (index >= job->process->header.threads ||
        (replay->has_location && index <= replay->place.index))
        return CORRUPT;
    replay->place.index = (uint32_t)index;
    if (index >= PPAML_OWN_LOCATIONS && replay->has_location)
        return 0;
    uint64_t location = index < PPAML_OWN_LOCATIONS ? index : job->extent->location;
    if (location >= job->assignment->locations ||
        (job->begun && atomic_exchange(&job->begun[location], true)))
        return CORRUPT;
    int status = end_location(replay);
    if (status)
        return status;
    replay->place.location = job->assignment->first_location + location;
    replay->has_location = true;
    replay->sink->now = 0;
    memset(replay->sink->totals, 0, sizeof replay->sink->totals);
    return replay->sink->begin_location(replay->sink, &replay->place);
}

static int begin_thread(struct ppaml_replay *replay, bool rejoins)
{
    const struct ppaml_decoder *decoder = &replay->decoder;
    const struct ppaml_process_header *header = &replay->place.process->header;
    int status =
        end_thread(replay, PPAML_TRAIT_UNCOUNTED) ?: move_to_location(replay, decoder->index);
    if (status)
        return status;
    replay->job->threads += !replay->place.assignment->is_summed;
    found(replay, PPAML_FOUND_THREAD, replay->place.index, replay->place.location);
    found(replay, PPAML_FOUND_TID, 0, decoder->tid);
    replay->thread = (struct thread){.is_open = true};
    ppaml_gauges_begin_thread(&replay->gauges, ppaml_process_followers(replay->place.process),
                              rejoins);
    /* The thread that forked may stop calls that its parent started. */
    replay->nesting.lacks_starts =
        rejoins || (ppaml_process_was_forked(header) && decoder->tid == header->pid);
    return replay->sink->begin_thread(replay->sink, &replay->place);
}

/* ---- Records ---- */

PPAML_INLINE void take_transition(struct ppaml_replay *replay, enum ppaml_record_kind kind)
{
    uint32_t region = replay->regions.items[replay->decoder.phase];
    if (kind == PPAML_RECORD_STOP) {
        ppaml_nesting_stop(&replay->nesting, region);
    } else {
        replay->thread.calls++;
        ppaml_nesting_start(&replay->nesting, region);
    }
}

static void take_span(struct ppaml_replay *replay, bool has_ended)
{
    const struct ppaml_decoder *decoder = &replay->decoder;
    uint64_t end_ns = ppaml_assignment_ns(replay->place.assignment, decoder->span.ended);
    uint64_t start_ns = ppaml_assignment_ns(replay->place.assignment, decoder->span.began);
    ppaml_spans_add(&replay->job->spans,
                    (struct ppaml_span_record){MIN(start_ns, end_ns),
                                               end_ns,
                                               {decoder->span.id},
                                               replay->regions.items[decoder->phase],
                                               has_ended});
}

/* What a thread records beside its calls. */
static int take_extra(struct ppaml_replay *replay, enum ppaml_record_kind kind)
{
    const struct ppaml_decoder *decoder = &replay->decoder;
    const struct ppaml_spooled_process *process = replay->place.process;
    switch (kind) {
    case PPAML_RECORD_MOMENT:
        ppaml_gauges_advance(&replay->gauges);
        return 0;
    case PPAML_RECORD_AMOUNT:
        if (decoder->phase >= process->amounts.count)
            return CORRUPT;
        replay->sink->amount(replay->sink, decoder->phase, decoder->value);
        return 0;
    case PPAML_RECORD_VALUE:
        if (decoder->phase >= process->values.count)
            return CORRUPT;
        ppaml_gauges_advance(&replay->gauges);
        replay->sink->value(replay->sink, decoder->phase, ppaml_real_of(decoder->value));
        return 0;
    case PPAML_RECORD_MESSAGE:
        if (!ppaml_process_knows(process, &decoder->message))
            return CORRUPT;
        replay->sink->message(replay->sink, &decoder->message);
        return 0;
    case PPAML_RECORD_JOINED:
        if (decoder->phase >= process->counters.count + process->amounts.count)
            return CORRUPT;
        replay->sink->join(replay->sink, decoder->phase, decoder->value);
        return 0;
    case PPAML_RECORD_SPAN_BEGIN:
    case PPAML_RECORD_SPAN_END:
        take_span(replay, kind == PPAML_RECORD_SPAN_END);
        return 0;
    default:
        return kind == PPAML_BLOCK_END ? 0 : CORRUPT;
    }
}

static PPAML_NOINLINE int take_record(struct ppaml_replay *replay, enum ppaml_record_kind kind)
{
    const struct ppaml_decoder *decoder = &replay->decoder;
    struct ppaml_sink *sink = replay->sink;
    switch (kind) {
    case PPAML_RECORD_START:
    case PPAML_RECORD_STOP:
        ppaml_gauges_advance(&replay->gauges);
        take_transition(replay, kind);
        return 0;
    case PPAML_RECORD_UNWIND:
        ppaml_gauges_advance(&replay->gauges);
        ppaml_nesting_unwind(&replay->nesting, replay->regions.items[decoder->phase]);
        return 0;
    case PPAML_RECORD_SIZE:
        sink->size(sink, decoder->value);
        return 0;
    case PPAML_RECORD_OWN:
        ppaml_gauges_take_own_time(&replay->gauges);
        return 0;
    case PPAML_RECORD_PAUSE:
    case PPAML_RECORD_RESUME:
        ppaml_gauges_advance(&replay->gauges);
        sink->pause(sink, kind == PPAML_RECORD_PAUSE);
        return 0;
    case PPAML_RECORD_HIDDEN:
        ppaml_nesting_hide(&replay->nesting, replay->regions.items[decoder->phase], decoder->value);
        return 0;
    case PPAML_RECORD_SKIPPED:
        sink->skip(sink, decoder->value);
        return 0;
    case PPAML_RECORD_GAP:
        replay->thread.unfinished += ppaml_nesting_abandon(&replay->nesting, PPAML_TRAIT_UNCOUNTED);
        replay->nesting.lacks_starts = true;
        return 0;
    case PPAML_RECORD_THREAD_BEGIN:
    case PPAML_RECORD_THREAD_REJOIN:
        return begin_thread(replay, kind == PPAML_RECORD_THREAD_REJOIN);
    case PPAML_RECORD_THREAD_END:
        ppaml_gauges_advance(&replay->gauges);
        return end_thread(replay, 0);
    case PPAML_RECORD_THREAD_NAME:
        replay->name.bytes.count = 0;
        ppaml_findings_add_text(&replay->name, PPAML_FOUND_NAME, decoder->text, decoder->value);
        return 0;
    case PPAML_RECORD_NO_COUNTERS:
        ppaml_gauges_lose_counters(&replay->gauges);
        ppaml_findings_add_text(&replay->job->findings, PPAML_FOUND_NO_COUNTERS, decoder->text,
                                decoder->value);
        return 0;
    default:
        return take_extra(replay, kind);
    }
}

/* Decodes brief transitions for as long as they nest properly, and gives their end. Most of a
 * replay is spent here, and no branch asks whether one is a start or a stop. */
static struct ppaml_plain_transition *decode_plain(struct ppaml_replay *replay,
                                                   struct ppaml_plain_transition *next,
                                                   const struct ppaml_plain_transition *end)
{
    struct ppaml_decoder decoder; /* only these fields, so that it stays in registers */
    const uint8_t *at = replay->decoder.at;
    decoder.end = replay->decoder.end;
    decoder.short_end = replay->decoder.short_end;
    decoder.phases = replay->decoder.phases;
    const uint32_t *regions = replay->regions.items;
    const uint64_t stretch_ns = replay->gauges.stretch_ns, scale = replay->gauges.scale;
    uint64_t ticks = replay->decoder.ticks - replay->gauges.stretch_ticks;
    struct ppaml_open_call *top = replay->nesting.top, *floor = replay->nesting.untallied;
    end = next + MIN(end - next, replay->nesting.ceiling - top);
    for (; next < end && at < decoder.end && ppaml_code_is_brief(&decoder, *at); next++) {
        decoder.at = at;
        decoder.ticks = ticks;
        uint32_t is_stop = (*at & PPAML_CODE_STOP_BIT) != 0;
        if (PPAML_UNLIKELY(ppaml_decode_brief(&decoder) == PPAML_BLOCK_CORRUPT ||
                           decoder.ticks >= PPAML_STRETCH_TICKS))
            break;
        uint32_t region = top->region = regions[decoder.phase];
        struct ppaml_open_call *call = top - is_stop;
        if (PPAML_UNLIKELY(call < floor || call->region != region))
            break;
        top = call + (is_stop ^ 1);
        at = decoder.at;
        ticks = decoder.ticks;
        *next = (struct ppaml_plain_transition){stretch_ns + (ticks * scale >> PPAML_SCALE_BITS),
                                                region, is_stop};
    }
    replay->nesting.top = top;
    replay->decoder.at = at;
    replay->decoder.ticks = replay->gauges.stretch_ticks + ticks;
    return next;
}

/* False if the next record is not plain. */
static bool take_plain(struct ppaml_replay *replay)
{
    struct ppaml_plain_transition *first = replay->plain;
    if (!replay->sink->plain || !replay->nesting.top || !ppaml_gauges_are_steady(&replay->gauges))
        return false;
    const struct ppaml_open_call *top = replay->nesting.top;
    ptrdiff_t count = decode_plain(replay, first, first + PPAML_LENGTH(replay->plain)) - first;
    if (!count)
        return false;
    replay->thread.calls += (uint64_t)(count + (replay->nesting.top - top)) / 2;
    replay->sink->plain(replay->sink, first, (size_t)count, replay->gauges.followers);
    ppaml_gauges_advance_briefly(&replay->gauges);
    return true;
}

static int take_block(struct ppaml_replay *replay, const uint8_t *records, size_t size)
{
    struct ppaml_decoder *decoder = &replay->decoder;
    ppaml_decoder_feed(decoder, records, size);
    for (size_t in_a_row = 0; decoder->at < decoder->end;) {
        if (PPAML_LIKELY(ppaml_code_is_brief(decoder, *decoder->at))) {
            if (in_a_row++ >= PLAIN_BEFORE_A_BATCH && take_plain(replay))
                continue;
            enum ppaml_record_kind kind = ppaml_decode_brief(decoder);
            if (PPAML_UNLIKELY(kind == PPAML_BLOCK_CORRUPT))
                return CORRUPT;
            ppaml_gauges_advance_briefly(&replay->gauges);
            take_transition(replay, kind);
            continue;
        }
        in_a_row = 0;
        int status = take_record(replay, ppaml_decode_long(decoder));
        if (status)
            return status;
    }
    return 0;
}

static int check(struct ppaml_replay *replay)
{
    if (replay->nesting.out_of_memory || replay->job->findings.out_of_memory)
        return ppaml_fail_memory();
    return replay->sink->check(replay->sink);
}

/* Gives 0 if it came to the lane's end or to damage in a file. */
static int take_blocks(struct ppaml_replay *replay, struct ppaml_lane_reader *reader,
                       struct ppaml_work *work)
{
    const struct ppaml_lane_folding *folding = &reader->extent->folding;
    int status = 0;
    while ((!folding->is_folded || reader->next_block < folding->timeline_blocks) &&
           (status = ppaml_lane_reader_next(reader)) > 0) {
        status = take_block(replay, reader->records, reader->size);
        if (status < 0 || (status = check(replay) ?: status))
            break;
        if (!ppaml_work_advance(work, reader->size))
            return ppaml_fail(ECANCELED, "another part of the work failed");
    }
    return status;
}

/* Calls that are open at a lane's end last as long as the process. Gives their traits. */
static unsigned wait_for_process(struct ppaml_replay *replay)
{
    const struct ppaml_spooled_process *process = replay->place.process;
    if (replay->nesting.top > replay->nesting.bottom)
        replay->sink->now = MAX(
            replay->sink->now, ppaml_assignment_ns(replay->place.assignment, process->lived_until));
    return PPAML_TRAIT_UNCOUNTED | (process->end_is_known ? PPAML_TRAIT_END_KNOWN : 0);
}

static int begin_lane(struct ppaml_replay *replay, struct ppaml_lane_job *job,
                      struct ppaml_sink *sink)
{
    replay->job = job;
    replay->nesting.sink = replay->sink = sink;
    replay->decoder = ppaml_process_decoder(job->process);
    replay->place = (struct ppaml_thread_place){job->process, job->assignment, 0, 0};
    ppaml_gauges_init(&replay->gauges, &replay->decoder, sink, job->assignment);
    if (replay->regions_of == job->process)
        return 0;
    if (!PPAML_RESERVE(&replay->regions, job->process->phases + 1))
        return ppaml_fail_memory();
    ppaml_assignment_list_regions(job->assignment, job->process, replay->regions.items);
    replay->regions_of = job->process;
    return 0;
}

int ppaml_replay_lane(struct ppaml_replay *replay, struct ppaml_lane_job *job,
                      struct ppaml_sink *sink, struct ppaml_work *work)
{
    if (job->extent->folding.is_folded && !job->extent->folding.timeline_blocks)
        return ppaml_timeline_play(job, sink);
    struct ppaml_lane_reader reader;
    ppaml_lane_reader_open(&reader, job->extent);
    int status = begin_lane(replay, job, sink) ?: take_blocks(replay, &reader, work);
    bool came_to_end = !status && !reader.was_stopped && !job->extent->folding.is_folded;
    if (status == CORRUPT && !reader.damage[0])
        snprintf(reader.damage, sizeof reader.damage, "%.100s has a corrupt record",
                 basename(job->process->stem));
    int ended = end_thread(replay, came_to_end ? wait_for_process(replay) : PPAML_TRAIT_UNCOUNTED);
    ended = end_location(replay) ?: ended;
    job->is_damaged |= reader.damage[0] != 0;
    if (reader.damage[0])
        ppaml_findings_add_text(&job->findings, PPAML_FOUND_DAMAGE, reader.damage,
                                strlen(reader.damage));
    ppaml_lane_reader_close(&reader);
    return ended ?: status < 0 ? status : check(replay);
}
