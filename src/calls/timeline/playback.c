#include "calls/timeline/playback.h"

#include "base/error.h"
#include "calls/nesting.h"
#include "calls/timeline/timeline.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* The start or stop of a long call. */
struct edge {
    uint64_t serial;
    const uint8_t *bytes;
    size_t size;
};

struct playback {
    struct ppaml_lane_job *job;
    struct ppaml_sink *sink;
    struct ppaml_nesting nesting;
    uint32_t *regions; /* by phase */
    uint32_t followers;
    PPAML_ARRAY(struct edge) edges; /* by serial */
    size_t next_edge;
    uint64_t serial; /* of the latest event */
    int status;

    struct ppaml_thread_place place;
    bool has_location, in_thread;
    bool has_first_totals;
    uint64_t first_totals[PPAML_SPOOL_COUNTERS_MAX]; /* of the location */

    /* Of the thread: */
    uint64_t section, own_ns, first_ns;
    uint64_t calls, shown_ns;
    uint64_t amounts[PPAML_AMOUNTS_MAX];
    bool is_off;
};

/* ---- Threads ---- */

static void turn(struct playback *playback, bool off)
{
    if (off != playback->is_off)
        playback->sink->pause(playback->sink, playback->is_off = off);
}

static void end_thread(struct playback *playback)
{
    if (!playback->in_thread)
        return;
    playback->in_thread = false;
    struct ppaml_finding_list *findings = &playback->job->findings;
    const struct ppaml_assignment *assignment = playback->job->assignment;
    ppaml_nesting_abandon(&playback->nesting, PPAML_TRAIT_UNCOUNTED);
    ppaml_nesting_forget_odd_regions(&playback->nesting);
    uint64_t events = 0;
    int status = playback->sink->end_thread(playback->sink, &events);
    playback->status = playback->status ?: status;
    ppaml_findings_add(findings, PPAML_FOUND_THREAD, playback->place.index,
                       playback->place.location);
    ppaml_findings_add(findings, PPAML_FOUND_EVENTS, 0, events);
    ppaml_findings_add(findings, PPAML_FOUND_TIME, 0,
                       ppaml_assignment_corrected(assignment, playback->first_ns));
    ppaml_findings_add(findings, PPAML_FOUND_TIME, 0,
                       ppaml_assignment_corrected(assignment, playback->sink->now));
    ppaml_findings_add(findings, PPAML_FOUND_SHOWN_CALLS, 0, playback->calls);
    ppaml_findings_add(findings, PPAML_FOUND_SHOWN_NS, 0, playback->shown_ns);
}

static void end_location(struct playback *playback)
{
    end_thread(playback);
    int status = playback->has_location ? playback->sink->end_location(playback->sink) : 0;
    playback->status = playback->status ?: status;
    playback->has_location = false;
}

static uint64_t total_of(const struct playback *playback, const struct ppaml_timeline_event *event,
                         size_t counter)
{
    uint64_t time =
        playback->followers >> counter & 1 ? event->ns - event->levels[PPAML_LEVEL_OWN_NS] : 0;
    return event->levels[PPAML_LEVEL_COUNTERS + counter] + time;
}

static const uint64_t *amounts_of(const struct playback *playback,
                                  const struct ppaml_timeline_event *event)
{
    return event->levels + PPAML_LEVEL_COUNTERS + playback->job->process->counters.count;
}

static uint64_t time_of(const struct playback *playback, uint64_t ns)
{
    return ppaml_assignment_from_nominal(playback->job->assignment, &playback->job->process->facts,
                                         ns);
}

/* False if the event is of no thread that can come next. */
static bool move_to_thread(struct playback *playback, const struct ppaml_timeline_event *event)
{
    const struct ppaml_lane_job *job = playback->job;
    struct ppaml_sink *sink = playback->sink;
    uint64_t section = event->levels[PPAML_LEVEL_STATE] / PPAML_STATE_SECTION;
    if (playback->in_thread && section <= playback->section)
        return section == playback->section;
    if (section >= job->sections.count)
        return false;
    end_thread(playback);
    struct ppaml_section_place place = job->sections.items[section];
    uint64_t location = job->assignment->first_location + place.location;
    playback->place.index = place.index;
    if (!playback->has_location || location != playback->place.location) {
        end_location(playback);
        if (playback->status || (job->begun && atomic_exchange(&job->begun[place.location], true)))
            return false;
        playback->place.location = location;
        playback->has_location = true;
        sink->now = 0;
        playback->has_first_totals = false;
        memset(sink->totals, 0, job->process->counters.count * sizeof *sink->totals);
        playback->status = sink->begin_location(sink, &playback->place);
    }
    if (playback->status)
        return false;
    playback->in_thread = true;
    playback->section = section;
    playback->own_ns = event->levels[PPAML_LEVEL_OWN_NS];
    playback->first_ns = sink->now = MAX(sink->now, time_of(playback, event->ns));
    playback->calls = playback->shown_ns = 0;
    playback->is_off = false;
    memcpy(playback->amounts, amounts_of(playback, event), sizeof playback->amounts);
    playback->status = sink->begin_thread(sink, &playback->place);
    return !playback->status;
}

/* ---- Events ---- */

/* A span's end reads no counter, and the thread may have slept since the last reading. */
static void follow_counters(struct playback *playback, const struct ppaml_timeline_event *event)
{
    struct ppaml_sink *sink = playback->sink;
    size_t counters = playback->job->process->counters.count;
    sink->counters = event->levels[PPAML_LEVEL_STATE] & PPAML_STATE_COUNTING ? counters : 0;
    if (event->kind == PPAML_EVENT_SPAN)
        return;
    for (size_t i = 0; i < counters && !playback->has_first_totals; i++)
        playback->first_totals[i] = total_of(playback, event, i);
    playback->has_first_totals = true;
    for (size_t i = 0; i < sink->counters; i++)
        sink->totals[i] =
            MAX(sink->totals[i], total_of(playback, event, i) - playback->first_totals[i]);
}

/* The tracer's own time is shown as if it had all come just after the previous event. */
static void advance(struct playback *playback, const struct ppaml_timeline_event *event)
{
    struct ppaml_sink *sink = playback->sink;
    uint64_t began = sink->now, now = MAX(began, time_of(playback, event->ns));
    uint64_t own_ns = event->levels[PPAML_LEVEL_OWN_NS];
    for (uint32_t i = 0; i < playback->job->process->amounts.count; i++) {
        uint64_t total = amounts_of(playback, event)[i];
        if (total != playback->amounts[i])
            sink->amount(sink, i, total - playback->amounts[i]);
        playback->amounts[i] = total;
    }
    if (own_ns > playback->own_ns) {
        sink->now +=
            MIN(time_of(playback, own_ns) - time_of(playback, playback->own_ns), now - began);
        sink->own_time(sink, began);
        playback->own_ns = own_ns;
    }
    playback->shown_ns += playback->is_off ? 0 : now - began;
    sink->now = now;
    follow_counters(playback, event);
}

static void take_transition(struct playback *playback, const struct ppaml_timeline_event *event)
{
    const unsigned known = PPAML_TRAIT_MISMATCH | PPAML_TRAIT_END_KNOWN | PPAML_TRAIT_UNCOUNTED;
    uint32_t region = playback->regions[event->phase];
    if (event->kind == PPAML_EVENT_START) {
        playback->calls++;
        ppaml_nesting_start(&playback->nesting, region);
        if (event->has_detail)
            playback->sink->size(playback->sink, event->detail);
    } else if (event->has_detail) {
        ppaml_nesting_abandon_innermost(&playback->nesting, (unsigned)event->detail & known);
    } else {
        ppaml_nesting_stop(&playback->nesting, region);
    }
}

static void take_span(struct playback *playback, const struct ppaml_timeline_event *event)
{
    uint64_t end_ns = time_of(playback, event->ns),
             start_ns = time_of(playback, event->ns - MIN(event->detail, event->ns));
    ppaml_spans_add(&playback->job->spans,
                    (struct ppaml_span_record){
                        MIN(start_ns, end_ns), end_ns, {0}, playback->regions[event->phase], true});
}

/* Between chunks that were not next to each other, the measurement is off. */
static void take_event(struct playback *playback, const struct ppaml_timeline_event *event,
                       uint64_t serial, bool in_chunk)
{
    if (playback->in_thread && (serial != playback->serial + 1 || !in_chunk))
        turn(playback, true);
    playback->serial = serial;
    if (playback->status || !move_to_thread(playback, event))
        return;
    advance(playback, event);
    turn(playback, !in_chunk || event->levels[PPAML_LEVEL_STATE] & PPAML_STATE_PAUSED);
    const struct ppaml_spooled_process *process = playback->job->process;
    if (event->kind <= PPAML_EVENT_STOP && event->phase < process->phases)
        take_transition(playback, event);
    else if (event->kind == PPAML_EVENT_SPAN && event->phase < process->phases)
        take_span(playback, event);
    else if (event->kind == PPAML_EVENT_VALUE && event->phase < process->values.count)
        playback->sink->value(playback->sink, event->phase, ppaml_real_of(event->detail));
    else if (event->kind == PPAML_EVENT_MESSAGE && ppaml_process_knows(process, event->message))
        playback->sink->message(playback->sink, event->message);
    else if (event->kind == PPAML_EVENT_JOIN &&
             event->phase < process->counters.count + process->amounts.count)
        playback->sink->join(playback->sink, event->phase, event->detail);
}

/* Those from `end` on are left for later. */
static void take_edges(struct playback *playback, uint64_t end)
{
    for (; playback->next_edge < playback->edges.count; playback->next_edge++) {
        const struct edge *edge = &playback->edges.items[playback->next_edge];
        if (edge->serial >= end)
            break;
        struct ppaml_packing in = ppaml_packing_reader(edge->bytes, edge->size);
        struct ppaml_event_base base = {0};
        struct ppaml_timeline_event event;
        if (edge->serial > playback->serial && ppaml_event_take(&in, &base, &event))
            take_event(playback, &event, edge->serial, false);
    }
}

static void take_chunk(struct playback *playback, const struct ppaml_chunk *chunk,
                       const uint8_t *bytes)
{
    struct ppaml_packing in = ppaml_packing_reader(bytes, chunk->header.size);
    struct ppaml_event_base base = {0};
    struct ppaml_timeline_event event;
    take_edges(playback, chunk->header.first_serial);
    for (uint64_t serial = chunk->header.first_serial; ppaml_event_take(&in, &base, &event);
         serial++)
        take_event(playback, &event, serial, true);
    if (playback->has_location)
        playback->status = playback->status ?: playback->sink->check(playback->sink);
}

/* ---- Long calls ---- */

static bool covers_a_chunk(const struct ppaml_kept_timeline *kept,
                           const struct ppaml_long_call *call)
{
    size_t low = 0, high = kept->chunks.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const struct ppaml_chunk_header *header = &kept->chunks.items[middle].header;
        if (header->first_serial + header->events > call->serials[0])
            high = middle;
        else
            low = middle + 1;
    }
    return low < kept->chunks.count &&
           kept->chunks.items[low].header.first_serial <= call->serials[1];
}

static int earlier_first(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static bool list_edges(struct playback *playback)
{
    const struct ppaml_kept_timeline *kept = &playback->job->kept;
    struct ppaml_packing in =
        ppaml_packing_reader(kept->long_calls.bytes.items, kept->long_calls.bytes.count);
    for (struct ppaml_long_call call; ppaml_long_call_take(&in, &call);) {
        for (size_t i = 0; i < PPAML_LENGTH(call.serials) && covers_a_chunk(kept, &call); i++) {
            struct edge edge = {call.serials[i], call.events[i].at,
                                (size_t)(call.events[i].end - call.events[i].at)};
            if (!PPAML_APPEND(&playback->edges, edge))
                return false;
        }
    }
    if (playback->edges.count)
        qsort(playback->edges.items, playback->edges.count, sizeof *playback->edges.items,
              earlier_first);
    return true;
}

static void play(struct playback *playback, uint8_t *slot)
{
    const struct ppaml_lane_job *job = playback->job;
    int fd = ppaml_process_open_shelf(job->process);
    for (size_t i = 0; i < job->kept.chunks.count && !playback->status; i++) {
        const struct ppaml_chunk *chunk = &job->kept.chunks.items[i];
        if (chunk->bytes || ppaml_chunk_read(fd, job->process->keep.slot_bytes, chunk, slot))
            take_chunk(playback, chunk, chunk->bytes ?: slot);
    }
    if (fd >= 0)
        close(fd);
    take_edges(playback, UINT64_MAX);
    if (playback->in_thread && playback->serial < job->kept.events)
        turn(playback, true);
    end_location(playback);
}

int ppaml_timeline_play(struct ppaml_lane_job *job, struct ppaml_sink *sink)
{
    const struct ppaml_spooled_process *process = job->process;
    if (!job->kept.chunks.count)
        return 0;
    struct playback playback = {.job = job,
                                .sink = sink,
                                .nesting = {.sink = sink, .lacks_starts = true},
                                .regions = malloc((process->phases + 1) * sizeof *playback.regions),
                                .followers = ppaml_process_followers(process),
                                .place = {process, job->assignment, 0, 0}};
    uint8_t *slot = malloc(process->keep.slot_bytes);
    bool has_memory = playback.regions && slot && list_edges(&playback);
    if (has_memory) {
        ppaml_assignment_list_regions(job->assignment, process, playback.regions);
        play(&playback, slot);
    }
    ppaml_nesting_free(&playback.nesting);
    free(playback.regions);
    free(playback.edges.items);
    free(slot);
    return has_memory && !playback.nesting.out_of_memory ? playback.status : ppaml_fail_memory();
}
