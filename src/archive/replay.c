#include "archive/replay.h"

#include "archive/nesting.h"
#include "base/error.h"

#include <stdio.h>
#include <sys/param.h>

/* A counter's value is `base`, plus the time if it follows the clock. */
struct counter {
    uint64_t reading; /* the latest that was really read */
    uint64_t base, time_mask;
    uint64_t value; /* never falls */
    uint64_t own;
};

struct thread {
    uint64_t location, ticks, first_ns, own_ns, unfinished;
    uint32_t fresh_readings, clock_followers; /* masks of counters */
    bool attached; /* its first stretch of the tracer's own time is over */
    struct counter counters[PPAML_SPOOL_COUNTERS_MAX];
};

struct replay {
    struct ppaml_replay_context *context;
    struct ppaml_lane_job *job;
    struct ppaml_nesting nesting; /* its `events` is NULL between threads */
    struct thread thread;
    struct ppaml_finding_list name; /* only the thread's latest, as it may take one for each task */
};

enum {
    CORRUPT = 1, /* beside 0 and negative errnos */
    SIZE_PARAMETER = 0
};

static void found(struct replay *replay, enum ppaml_finding_kind kind, uint32_t index,
                  uint64_t value)
{
    if (value || kind == PPAML_FOUND_TIME)
        ppaml_findings_add(&replay->job->findings, kind, replay->thread.location, index, value);
}

/* Brings the counters in `mask` up to the nesting's time. */
PPAML_INLINE void update_totals(struct replay *replay, uint32_t mask)
{
    for (; mask; mask &= mask - 1) {
        int i = __builtin_ctz(mask);
        struct counter *counter = &replay->thread.counters[i];
        uint64_t value = counter->base + (replay->nesting.now & counter->time_mask);
        counter->value = MAX(counter->value, value);
        replay->nesting.totals[i].unsigned_int = counter->value - counter->own;
    }
}

static void advance(struct replay *replay, uint64_t ticks)
{
    struct thread *thread = &replay->thread;
    thread->ticks += ticks;
    uint64_t now = ppaml_assignment_ns(replay->job->assignment, thread->ticks);
    replay->nesting.now = now = MAX(now, replay->nesting.now);
    for (uint32_t fresh = thread->fresh_readings; fresh; fresh &= fresh - 1) {
        struct counter *counter = &thread->counters[__builtin_ctz(fresh)];
        counter->base = counter->reading - (now & counter->time_mask);
    }
    update_totals(replay, thread->fresh_readings | thread->clock_followers);
    thread->fresh_readings = 0;
}

static void take_own_time(struct replay *replay, uint64_t ticks)
{
    struct thread *thread = &replay->thread;
    struct ppaml_nesting *nesting = &replay->nesting;
    uint64_t began = nesting->now;
    OTF2_MetricValue before[PPAML_SPOOL_COUNTERS_MAX];
    memcpy(before, nesting->totals, sizeof before);
    advance(replay, ticks);
    for (size_t i = 0; i < nesting->counters; i++)
        thread->counters[i].own += nesting->totals[i].unsigned_int - before[i].unsigned_int;
    memcpy(nesting->totals, before, sizeof before);
    thread->own_ns += nesting->now - began;
    if (thread->attached)
        OTF2_EvtWriter_BufferFlush(nesting->events, NULL, began, nesting->now);
    else
        thread->first_ns = nesting->now;
    thread->attached = true;
}

static void note_summary(struct replay *replay)
{
    const struct thread *thread = &replay->thread;
    const struct ppaml_nesting *nesting = &replay->nesting;
    const struct ppaml_assignment *assignment = replay->job->assignment;
    uint64_t events = 0;
    OTF2_EvtWriter_GetNumberOfEvents(nesting->events, &events);
    found(replay, PPAML_FOUND_EVENTS, 0, events);
    if (events) {
        found(replay, PPAML_FOUND_TIME, 0,
              ppaml_assignment_corrected(assignment, thread->first_ns));
        found(replay, PPAML_FOUND_TIME, 0, ppaml_assignment_corrected(assignment, nesting->now));
    }
    ppaml_findings_move(&replay->job->findings, &replay->name);
    found(replay, PPAML_FOUND_UNFINISHED, 0, thread->unfinished);
    found(replay, PPAML_FOUND_OWN_NS, 0, thread->own_ns);
    for (uint32_t i = 0; i < replay->job->process->counters.count; i++)
        found(replay, PPAML_FOUND_OWN_COUNT, i, thread->counters[i].own);
    for (size_t i = 0; i < nesting->odd_phases.count; i++) {
        uint32_t phase = nesting->odd_phases.items[i];
        found(replay, PPAML_FOUND_STRAY_STOPS, nesting->regions[phase],
              nesting->phases[phase].stray_stops);
    }
}

static int end_thread(struct replay *replay, bool by_itself)
{
    struct ppaml_nesting *nesting = &replay->nesting;
    const struct ppaml_assignment *assignment = replay->job->assignment;
    OTF2_EvtWriter *events = nesting->events;
    if (!events)
        return 0;
    replay->thread.unfinished += ppaml_nesting_abandon(nesting, by_itself);
    note_summary(replay);
    ppaml_nesting_forget_odd_phases(nesting);
    nesting->events = NULL;
    return ppaml_writer_close_location(replay->context->writer, events,
                                       assignment->has_offsets ? assignment->offsets : NULL);
}

static int begin_thread(struct replay *replay, const uint8_t **at)
{
    const struct ppaml_lane_job *job = replay->job;
    const struct ppaml_spooled_process *process = job->process;
    uint64_t index = ppaml_take_number(at), tid = ppaml_take_number(at);
    int status = end_thread(replay, false);
    if (status)
        return status;
    if (index >= job->assignment->locations || atomic_exchange(&job->written[index], true))
        return CORRUPT;

    struct thread *thread = &replay->thread;
    *thread = (struct thread){.location = job->assignment->first_location + index,
                              .ticks = ppaml_take_halves(at)};
    for (size_t i = 0; i < process->counters.count; i++) {
        if (process->counters.items[i].facts.follows_clock) {
            thread->counters[i].time_mask = UINT64_MAX;
            thread->clock_followers |= UINT32_C(1) << i;
        }
    }
    found(replay, PPAML_FOUND_TID, 0, tid);

    struct ppaml_nesting *nesting = &replay->nesting;
    nesting->now = thread->first_ns = ppaml_assignment_ns(job->assignment, thread->ticks);
    nesting->counters = (uint8_t)process->counters.count;
    memset(nesting->totals, 0, sizeof nesting->totals);
    /* The thread that forked may stop calls that its parent started. */
    nesting->lacks_starts =
        process->header.birth == PPAML_BORN_BY_FORK && tid == process->header.pid;
    nesting->events = ppaml_writer_open_location(replay->context->writer, thread->location);
    return ppaml_writer_status(replay->context->writer);
}

static int take_counts(struct replay *replay, const uint8_t **at)
{
    uint64_t mask = ppaml_take_number(at);
    if (mask >> replay->nesting.counters)
        return CORRUPT;
    replay->thread.fresh_readings |= (uint32_t)mask;
    for (; mask; mask &= mask - 1)
        replay->thread.counters[__builtin_ctzll(mask)].reading += ppaml_take_number(at);
    return 0;
}

static int take_text(struct replay *replay, struct ppaml_finding_list *findings,
                     enum ppaml_finding_kind kind, const uint8_t **at, const uint8_t *end)
{
    uint64_t length = ppaml_take_number(at);
    if (*at > end || length > (uint64_t)(end - *at) || length > PPAML_NAME_MAX)
        return CORRUPT;
    ppaml_findings_add_text(findings, kind, replay->thread.location, (const char *)*at, length);
    *at += length;
    return 0;
}

static int take_transition(struct replay *replay, unsigned code, const uint8_t **at,
                           const uint8_t *end)
{
    struct ppaml_nesting *nesting = &replay->nesting;
    uint64_t ticks = ppaml_take_number(at), phase = ppaml_take_number(at);
    uint64_t size = code == PPAML_RECORD_SIZED_START ? ppaml_take_halves(at) : 0;
    if (*at > end || phase >= replay->job->process->phases.count)
        return CORRUPT;
    advance(replay, ticks);
    if (code == PPAML_RECORD_STOP)
        ppaml_nesting_stop(nesting, (uint32_t)phase, true);
    else
        ppaml_nesting_start(nesting, (uint32_t)phase, true);
    if (code == PPAML_RECORD_SIZED_START)
        OTF2_EvtWriter_ParameterUnsignedInt(nesting->events, NULL, nesting->now, SIZE_PARAMETER,
                                            size);
    return 0;
}

static int take_long_record(struct replay *replay, const uint8_t **at, const uint8_t *end)
{
    struct ppaml_nesting *nesting = &replay->nesting;
    unsigned code = *(*at)++;
    if (code == PPAML_RECORD_THREAD_BEGIN)
        return begin_thread(replay, at);
    if (!nesting->events)
        return CORRUPT;
    uint64_t phase;
    switch (code) {
    case PPAML_RECORD_START:
    case PPAML_RECORD_STOP:
    case PPAML_RECORD_SIZED_START:
        return take_transition(replay, code, at, end);
    case PPAML_RECORD_COUNTS:
        return take_counts(replay, at);
    case PPAML_RECORD_OWN:
        take_own_time(replay, ppaml_take_number(at));
        return 0;
    case PPAML_RECORD_PAUSE:
    case PPAML_RECORD_RESUME:
        advance(replay, ppaml_take_number(at));
        OTF2_EvtWriter_MeasurementOnOff(nesting->events, NULL, nesting->now,
                                        code == PPAML_RECORD_PAUSE ? OTF2_MEASUREMENT_OFF
                                                                   : OTF2_MEASUREMENT_ON);
        return 0;
    case PPAML_RECORD_THREAD_END:
        advance(replay, ppaml_take_number(at));
        return end_thread(replay, true);
    case PPAML_RECORD_THREAD_NAME:
        replay->name.bytes.count = 0;
        return take_text(replay, &replay->name, PPAML_FOUND_NAME, at, end);
    case PPAML_RECORD_NO_COUNTERS:
        nesting->counters = replay->thread.clock_followers = 0;
        return take_text(replay, &replay->job->findings, PPAML_FOUND_NO_COUNTERS, at, end);
    case PPAML_RECORD_HIDDEN:
        if ((phase = ppaml_take_number(at)) >= replay->job->process->phases.count)
            return CORRUPT;
        ppaml_nesting_hide(nesting, (uint32_t)phase, ppaml_take_number(at));
        return 0;
    case PPAML_RECORD_GAP:
        replay->thread.unfinished += ppaml_nesting_abandon(nesting, false);
        nesting->lacks_starts = true;
        return 0;
    default:
        return CORRUPT;
    }
}

/* Most of a finish is spent here. Gives the first record that it did not take. Over a short span,
 * one integer multiplication converts ticks to within a nanosecond, in a third of the time. */
PPAML_INLINE const uint8_t *take_short_span(struct replay *replay, const uint8_t *at,
                                            const uint8_t *end, bool may_count)
{
    enum {
        FRACTION_BITS = 28,
        SPAN_TICKS = 1 << 26,
        NS_PER_TICK_MAX = 256 /* or the product would overflow */
    };
    struct ppaml_nesting *nesting = &replay->nesting;
    uint32_t phases = (uint32_t)MIN(replay->job->process->phases.count, PPAML_SHORT_PHASES);
    double ns_per_tick = MIN(replay->job->assignment->ns_per_tick, NS_PER_TICK_MAX);
    uint64_t scale = (uint64_t)(ns_per_tick * (1 << FRACTION_BITS)), ticks = 0;
    advance(replay, 0);
    uint64_t began = nesting->now;
    for (const uint8_t *last = end - 1; at < last;) {
        uint32_t tag = at[0], phase = tag >> PPAML_SHORT_PHASE_SHIFT;
        if (PPAML_UNLIKELY(phase >= phases))
            break;
        if (PPAML_UNLIKELY(tag & PPAML_SHORT_WIDE) && (at + 2 >= last || ticks >= SPAN_TICKS))
            break;
        ticks += ppaml_take_short(&at);
        nesting->now = began + (ticks * scale >> FRACTION_BITS);
        if (may_count)
            update_totals(replay, replay->thread.clock_followers);
        if (tag & PPAML_SHORT_STOP)
            ppaml_nesting_stop(nesting, phase, may_count);
        else
            ppaml_nesting_start(nesting, phase, may_count);
    }
    replay->thread.ticks += ticks;
    return at;
}

static PPAML_NOINLINE const uint8_t *take_short_records(struct replay *replay, const uint8_t *at,
                                                        const uint8_t *end)
{
    return replay->nesting.counters ? take_short_span(replay, at, end, true)
                                    : take_short_span(replay, at, end, false);
}

static int take_block(struct replay *replay, const uint8_t *at, size_t size)
{
    const uint8_t *end = at + size;
    int status = 0;
    while (!status && at < end) {
        const uint8_t *before = at;
        if (*at >= PPAML_RECORD_START)
            status = take_long_record(replay, &at, end);
        else if (!replay->nesting.events || (at = take_short_records(replay, at, end)) == before)
            status = CORRUPT;
    }
    if (replay->nesting.out_of_memory || replay->job->findings.out_of_memory)
        return ppaml_fail_memory();
    if (status >= 0 && ppaml_writer_status(replay->context->writer))
        return ppaml_writer_status(replay->context->writer);
    return status ? status : at > end ? CORRUPT : 0;
}

static void note_damage(struct replay *replay, const char *path, const char *damage)
{
    char text[256];
    snprintf(text, sizeof text, "%.100s %s", basename(path), damage);
    ppaml_findings_add_text(&replay->job->findings, PPAML_FOUND_DAMAGE, 0, text, strlen(text));
}

static int take_blocks(struct replay *replay)
{
    struct ppaml_replay_context *context = replay->context;
    const struct ppaml_spooled_process *process = replay->job->process;
    struct ppaml_lane_reader reader;
    ppaml_lane_reader_open(&reader, process->stem, replay->job->extent);
    int status = 0;
    while (!status && !context->failed && (status = ppaml_lane_reader_next(&reader)) > 0) {
        status = take_block(replay, reader.records, reader.size);
        uint64_t done = atomic_fetch_add(&context->done_bytes, reader.size) + reader.size;
        if (context->progress)
            context->progress(context->progress_context, done, context->total_bytes);
    }
    if (status == CORRUPT)
        note_damage(replay, process->stem, "has a corrupt record");
    else if (reader.damage)
        note_damage(replay, reader.path, reader.damage);
    else if (replay->nesting.top > replay->nesting.bottom) /* they last as the process does */
        replay->nesting.now = MAX(replay->nesting.now, ppaml_assignment_ns(replay->job->assignment,
                                                                           process->lived_until));
    ppaml_lane_reader_close(&reader);
    return MIN(status, 0);
}

int ppaml_replay_lane(struct ppaml_replay_context *context, struct ppaml_lane_job *job)
{
    struct replay replay = {.context = context, .job = job};
    int status = 0;
    if (!ppaml_nesting_init(&replay.nesting, job->assignment->regions, job->process->phases.count))
        status = ppaml_fail_memory();
    replay.nesting.metric_class = job->assignment->metric_class;
    if (!status)
        status = take_blocks(&replay);
    int ended = end_thread(&replay, false);
    ppaml_nesting_free(&replay.nesting);
    if (job->findings.out_of_memory)
        return ppaml_fail_memory();
    return ended ? ended : status;
}
