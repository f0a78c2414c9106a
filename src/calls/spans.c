#include "calls/spans.h"

#include "base/error.h"

#include <stdlib.h>
#include <sys/param.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void ppaml_spans_add(struct ppaml_spans *spans, struct ppaml_span_record span)
{
    /* Most spans end soon, and on the thread that began them. */
    enum {
        NEARBY = 16
    };
    for (size_t i = spans->count; span.has_ended && span.id && i && i + NEARBY > spans->count;
         i--) {
        if (spans->items[i - 1].id == span.id && !spans->items[i - 1].has_ended) {
            spans->items[i - 1] = span;
            return;
        }
    }
    spans->out_of_memory |= !spans->are_unwanted && !PPAML_APPEND(spans, span);
}

void ppaml_spans_move(struct ppaml_spans *spans, struct ppaml_spans *from)
{
    if (from->count > spans->count) {
        struct ppaml_spans fewer = *spans;
        *spans = *from;
        *from = fewer;
    }
    spans->out_of_memory |= from->out_of_memory;
    for (size_t i = 0; i < from->count; i++)
        spans->out_of_memory |= !PPAML_APPEND(spans, from->items[i]);
    free(from->items);
    *from = (struct ppaml_spans){0};
}

static int by_id(const void *left, const void *right)
{
    const struct ppaml_span_record *a = left, *b = right;
    return COMPARE(a->id, b->id) ?: COMPARE(b->has_ended, a->has_ended);
}

static int by_start(const void *left, const void *right)
{
    const struct ppaml_span_record *a = left, *b = right;
    return COMPARE(a->start_ns, b->start_ns) ?: COMPARE(a->end_ns, b->end_ns);
}

static int by_track(const void *left, const void *right)
{
    const struct ppaml_span_record *a = left, *b = right;
    return COMPARE(a->track, b->track) ?: by_start(left, right);
}

/* A span that never ended lasts as long as its process. Where a lane was folded, its end may only
 * be missing, and the totals count it. */
static void pair(struct ppaml_spans *spans, uint64_t last_ns, bool may_lack_ends)
{
    qsort(spans->items, spans->count, sizeof *spans->items, by_id);
    size_t kept = 0;
    for (size_t i = 0; i < spans->count; i++) {
        last_ns = MAX(last_ns, spans->items[i].end_ns);
        if (spans->items[i].has_ended ||
            (!may_lack_ends && (!kept || spans->items[kept - 1].id != spans->items[i].id)))
            spans->items[kept++] = spans->items[i];
    }
    spans->count = kept;
    for (size_t i = 0; i < kept; i++)
        if (!spans->items[i].has_ended)
            spans->items[i].end_ns = last_ns;
}

/* A tree over the tracks, in which each node has the earliest end below it. */
static void assign_tracks(struct ppaml_spans *spans, uint64_t *free_from, size_t leaves)
{
    for (size_t node = 2 * leaves - 1; node; node--)
        free_from[node] = node >= leaves + PPAML_SPAN_TRACKS ? UINT64_MAX
                          : node >= leaves                   ? 0
                                           : MIN(free_from[2 * node], free_from[2 * node + 1]);
    for (struct ppaml_span_record *span = spans->items; span < spans->items + spans->count;
         span++) {
        span->track = PPAML_SPAN_TRACKS;
        if (free_from[1] > span->start_ns)
            continue;
        size_t node = 1;
        while (node < leaves)
            node = 2 * node + (free_from[2 * node] > span->start_ns);
        span->track = node - leaves;
        for (free_from[node] = span->end_ns; node /= 2;)
            free_from[node] = MIN(free_from[2 * node], free_from[2 * node + 1]);
    }
}

void ppaml_spans_arrange(struct ppaml_spans *spans, const struct ppaml_spooled_process *process,
                         const struct ppaml_assignment *assignment)
{
    enum {
        LEAVES = 1024
    };
    uint64_t *free_from = spans->count ? calloc(2 * (size_t)LEAVES, sizeof *free_from) : NULL;
    spans->out_of_memory |= spans->count && !free_from;
    if (!free_from)
        return;
    bool is_folded = false;
    for (size_t i = 0; i < process->lanes.count; i++)
        is_folded |= process->lanes.items[i].folding.is_folded;
    pair(spans, ppaml_assignment_ns(assignment, process->lived_until), is_folded);
    qsort(spans->items, spans->count, sizeof *spans->items, by_start);
    assign_tracks(spans, free_from, LEAVES);
    qsort(spans->items, spans->count, sizeof *spans->items, by_track);
    free(free_from);
}

static void give_span(const struct ppaml_span_record *span, unsigned traits_if_open,
                      struct ppaml_sink *sink)
{
    unsigned traits = span->has_ended ? 0 : traits_if_open;
    sink->now = span->start_ns;
    if (span->track == PPAML_SPAN_TRACKS) {
        sink->lone_span(sink, span->region, span->end_ns - span->start_ns, traits);
        return;
    }
    sink->enter(sink, span->region, 0);
    sink->now = span->end_ns;
    sink->leave(sink, span->region, traits);
}

static int give_track(const struct ppaml_span_record *first, const struct ppaml_span_record *end,
                      const struct ppaml_thread_place *place, struct ppaml_sink *sink,
                      struct ppaml_finding_list *findings)
{
    bool end_is_known = place->process->header.sealed || place->process->end_is_known;
    unsigned traits =
        PPAML_TRAIT_UNFINISHED | PPAML_TRAIT_UNCOUNTED | (end_is_known ? PPAML_TRAIT_END_KNOWN : 0);
    uint64_t last_ns = 0, events = 0, unfinished = 0;
    sink->counters = 0;
    sink->now = first->start_ns;
    int status = sink->begin_location(sink, place);
    if (!status) {
        status = sink->begin_thread(sink, place);
        for (const struct ppaml_span_record *span = first; span < end && !status; span++) {
            give_span(span, traits, sink);
            last_ns = MAX(last_ns, span->end_ns);
            unfinished += !span->has_ended;
            status = sink->check(sink);
        }
        status = sink->end_thread(sink, &events) ?: status;
    }
    ppaml_findings_add(findings, PPAML_FOUND_THREAD, place->index, place->location);
    ppaml_findings_add(findings, PPAML_FOUND_EVENTS, 0, events);
    ppaml_findings_add(findings, PPAML_FOUND_TIME, 0,
                       ppaml_assignment_corrected(place->assignment, first->start_ns));
    ppaml_findings_add(findings, PPAML_FOUND_TIME, 0,
                       ppaml_assignment_corrected(place->assignment, last_ns));
    if (place->assignment->is_summed)
        ppaml_findings_add(findings, PPAML_FOUND_SHOWN_CALLS, 0, (uint64_t)(end - first));
    else
        ppaml_findings_add(findings, PPAML_FOUND_UNFINISHED, 0, unfinished);
    return sink->end_location(sink) ?: status;
}

int ppaml_spans_give(const struct ppaml_spans *spans, struct ppaml_thread_place place,
                     struct ppaml_sink *sink, struct ppaml_finding_list *findings)
{
    int status = spans->out_of_memory ? ppaml_fail_memory() : 0;
    for (size_t first = 0, end = 1; end <= spans->count && !status; end++) {
        if (end < spans->count && spans->items[end].track == spans->items[first].track)
            continue;
        place.index = (uint32_t)spans->items[first].track;
        place.location = ppaml_track_location(place.assignment->process, place.index);
        status = give_track(spans->items + first, spans->items + end, &place, sink, findings);
        first = end;
    }
    return status;
}
