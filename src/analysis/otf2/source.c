#include "analysis/otf2/source.h"

#include "analysis/otf2/anchor.h"
#include "analysis/otf2/callbacks.h"
#include "analysis/otf2/markers.h"
#include "analysis/otf2/origin.h"
#include "analysis/otf2/own_file.h"
#include "base/error.h"
#include "base/workers.h"

#include <stdlib.h>
#include <sys/param.h>

struct archive_source {
    struct ppaml_source source;
    const struct ppaml_trace *trace;
    OTF2_EvtReaderCallbacks *callbacks;
    PPAML_ARRAY(uint32_t) first_threads; /* by stream, and one more for the end */
};

/* One stream while it is read. */
struct reading {
    struct ppaml_events events;
    struct ppaml_own_file own;
    struct ppaml_event_file file; /* unless the other has a reader */
    struct ppaml_work *work;
    uint64_t events_read; /* of the whole location */
};

static int read_some(struct reading *reading, uint64_t wanted, uint64_t *count)
{
    if (reading->own.reader)
        return ppaml_own_file_read(&reading->own, &reading->events, wanted, count);
    OTF2_ErrorCode code = OTF2_EvtReader_ReadEvents(reading->file.records, wanted, count);
    return reading->events.status
               ?: ppaml_part_check(&reading->file.part, code, reading->events_read += *count);
}

static int read_thread(struct reading *reading, uint32_t index, bool is_last)
{
    const struct ppaml_trace *trace = reading->events.trace;
    const struct ppaml_thread_info *thread = &trace->threads.items[index];
    const struct ppaml_part *part = reading->own.reader ? &reading->own.part : &reading->file.part;
    int status = ppaml_events_begin_thread(&reading->events, index, part);
    uint64_t total = 0, limit = is_last ? UINT64_MAX : thread->declared_events, reported = 0;
    for (bool more = limit > 0; status == 0 && more;) {
        uint64_t wanted = MIN(PPAML_RECORDS_AT_ONCE, limit - total), count = 0;
        status = read_some(reading, wanted, &count);
        total += count;
        more = count == wanted && total < limit;
        double share = more ? fmin((double)total / (double)MAX(thread->declared_events, 1), 1) : 1;
        uint64_t bytes = (uint64_t)(share * (double)thread->event_bytes);
        if (!ppaml_work_advance(reading->work, bytes - reported))
            status = -ECANCELED;
        reported = bytes;
    }
    /* Other writers' declared counts are often wrong. */
    if (status == 0 && trace->ours && total != thread->declared_events)
        status = ppaml_fail_damaged(part->path, "does not hold the events that were written to it");
    return status ?: ppaml_events_end_thread(&reading->events, total);
}

static int read_location(struct ppaml_source *source, size_t stream, struct ppaml_stack *stack,
                         struct ppaml_work *work)
{
    const struct archive_source *archive = (struct archive_source *)source;
    const struct ppaml_trace *trace = archive->trace;
    uint32_t thread = archive->first_threads.items[stream];
    uint32_t end = archive->first_threads.items[stream + 1];
    if (source->stream_bytes.items[stream] == 0)
        return 0;
    struct reading reading = {.work = work};
    uint64_t location = trace->threads.items[thread].location;
    int status = trace->ours ? ppaml_own_file_open(&reading.own, trace, location) : 0;
    if (!status && !reading.own.reader)
        status = ppaml_event_file_open(&reading.file, trace->path, location);
    if (status)
        return status;
    status = ppaml_events_init(&reading.events, stack);
    if (!reading.own.reader)
        OTF2_EvtReader_SetCallbacks(reading.file.records, archive->callbacks, &reading.events);
    for (; thread < end && status == 0; thread++)
        status = read_thread(&reading, thread, thread + 1 == end);
    ppaml_events_free(&reading.events);
    if (reading.own.reader)
        ppaml_own_file_close(&reading.own);
    else
        ppaml_event_file_close(&reading.file);
    return status;
}

/* Finds most damage at once, and not after minutes of reading. */
static int add_stream(struct archive_source *archive, struct ppaml_thread_info *first,
                      struct ppaml_thread_info *end)
{
    const struct ppaml_trace *trace = archive->trace;
    uint64_t events = end[-1].events_before + end[-1].declared_events;
    struct ppaml_part part;
    int status = ppaml_part_find(&part, trace->path, first->location, "evt");
    if (status == -ENOENT)
        status = events ? ppaml_fail_damaged(part.path, "is missing") : 0;
    if (status)
        return status;
    first->event_bytes = part.bytes;
    for (struct ppaml_thread_info *thread = first + 1; thread < end; thread++) {
        double share = (double)thread->declared_events / (double)MAX(events, 1);
        thread->event_bytes =
            MIN((uint64_t)(fmin(share, 1) * (double)part.bytes), first->event_bytes);
        first->event_bytes -= thread->event_bytes;
    }
    return PPAML_APPEND(&archive->source.stream_bytes, part.bytes) &&
                   PPAML_APPEND(&archive->first_threads, (uint32_t)(end - trace->threads.items))
               ? 0
               : ppaml_fail_memory();
}

static int list_streams(struct archive_source *archive, struct ppaml_trace *trace)
{
    int status = PPAML_APPEND(&archive->first_threads, 0) ? 0 : ppaml_fail_memory();
    struct ppaml_thread_info *threads = trace->threads.items;
    for (size_t first = 0, end = 1; end <= trace->threads.count && status == 0; end++) {
        if (end < trace->threads.count && threads[end].location == threads[first].location)
            continue;
        status = add_stream(archive, &threads[first], &threads[end]);
        first = end;
    }
    return status;
}

static uint32_t phase_of_region(const struct ppaml_trace *trace, uint64_t region)
{
    return ppaml_resolve(trace, PPAML_REF_REGION, region);
}

static void free_source(struct ppaml_source *source)
{
    struct archive_source *archive = (struct archive_source *)source;
    ppaml_definitions_free(archive->trace->definitions);
    if (archive->callbacks)
        OTF2_EvtReaderCallbacks_Delete(archive->callbacks);
    free(archive->first_threads.items);
    free(archive);
}

static int describe(struct archive_source *archive, struct ppaml_trace *trace, const char *path)
{
    OTF2_Reader *reader = NULL;
    ppaml_reader_catch_errors();
    int status = ppaml_anchor_find(path, trace->path) ?: ppaml_reader_open(trace->path, &reader);
    if (status)
        return status;
    status = ppaml_anchor_read(trace, reader) ?: ppaml_definitions_read(trace, reader) ?: ppaml_markers_read(trace, reader) ?: ppaml_anchor_read_summary(trace, reader);
    OTF2_Reader_Close(reader);
    if (status == 0)
        status = list_streams(archive, trace);
    if (status == 0 && !trace->ours)
        status = ppaml_origin_move_near_calls(trace);
    if (status == 0 && !(archive->callbacks = ppaml_events_callbacks(trace)))
        status = ppaml_fail_memory();
    return status;
}

int ppaml_trace_open_archive(struct ppaml_trace *trace, const char *path)
{
    struct archive_source *archive = calloc(1, sizeof *archive);
    if (!archive)
        return ppaml_fail_memory();
    archive->source = (struct ppaml_source){.read = read_location,
                                            .phase_of_region = phase_of_region,
                                            .owns_file = ppaml_anchor_owns_file,
                                            .free = free_source};
    archive->trace = trace;
    int status = ppaml_trace_init(trace, &archive->source) ?: describe(archive, trace, path);
    if (status)
        ppaml_trace_close(trace);
    return status;
}
