#include "analysis/otf2/own_file.h"

#include "base/error.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    AT_END = 1 /* beside 0 and negative errnos */
};

int ppaml_own_file_open(struct ppaml_own_file *file, const struct ppaml_trace *trace,
                        OTF2_LocationRef location)
{
    file->reader = NULL;
    int status = ppaml_part_find(&file->part, trace->path, location, "evt")
                     ?: ppaml_corrections_read(&file->corrections, NULL, trace->path, location);
    size_t offsets = status ? 0 : file->corrections.offset_count;
    if (status || file->corrections.has_mappings || (offsets && offsets != 2) ||
        trace->definitions->chunk_bytes != PPAML_EVT_CHUNK_BYTES)
        return status;
    int fd = open(file->part.path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return ppaml_fail_path(errno, "read", file->part.path);
    if (ppaml_evt_is_readable(fd) &&
        !(file->reader = ppaml_evt_reader_new(fd, PPAML_EVT_CHUNK_BYTES)))
        status = ppaml_fail_memory();
    if (!file->reader)
        close(fd);
    return status;
}

void ppaml_own_file_close(struct ppaml_own_file *file)
{
    close(file->reader->fd);
    free(file->reader);
}

PPAML_INLINE uint64_t corrected(const struct ppaml_own_file *file, uint64_t tick)
{
    return PPAML_UNLIKELY(file->corrections.offset_count)
               ? ppaml_time_corrected(file->corrections.offsets, tick)
               : tick;
}

static PPAML_NOINLINE void take_attributes(struct ppaml_evt_reader *reader,
                                           struct ppaml_events *events)
{
    for (size_t i = 0; i < reader->attribute_count; i++)
        ppaml_events_attribute(events, reader->attributes[i]);
    reader->attribute_count = 0;
}

static PPAML_NOINLINE int take_rare(const struct ppaml_own_file *file, struct ppaml_events *events,
                                    unsigned code, uint64_t tick)
{
    const struct ppaml_evt_reader *reader = file->reader;
    switch (code) {
    case PPAML_EVT_PARAMETER:
        return ppaml_events_parameter(events, tick, reader->reference, reader->value);
    case PPAML_EVT_FLUSH:
        return ppaml_events_flush(events, tick, corrected(file, reader->value));
    case PPAML_EVT_SWITCH:
        return ppaml_events_switch(events, tick, reader->value == OTF2_MEASUREMENT_OFF);
    case PPAML_EVT_END_OF_FILE:
        return AT_END;
    case PPAML_EVT_CORRUPT:
        return reader->failure ? ppaml_fail_path(reader->failure, "read", file->part.path)
                               : ppaml_fail_damaged(file->part.path, "is cut short or garbled");
    default:
        return code - PPAML_EVT_MESSAGE < PPAML_MESSAGE_KINDS
                   ? ppaml_events_message(events, tick, reader->message)
                   : 0;
    }
}

/* Most of a report is spent here. */
PPAML_INLINE int read_events(struct ppaml_own_file *file, struct ppaml_events *events,
                             uint64_t wanted, uint64_t *count, size_t metric_count)
{
    struct ppaml_evt_reader *reader = file->reader;
    uint64_t left = wanted;
    int status = 0;
    for (; left && !status; left--) {
        unsigned code = ppaml_evt_next(reader);
        uint64_t tick = corrected(file, reader->time);
        if (PPAML_UNLIKELY(reader->attribute_count))
            take_attributes(reader, events);
        if (code == PPAML_EVT_ENTER)
            status = ppaml_events_transition(events, tick, true, PPAML_REF_REGION,
                                             reader->reference, metric_count);
        else if (code == PPAML_EVT_LEAVE)
            status = ppaml_events_transition(events, tick, false, PPAML_REF_REGION,
                                             reader->reference, metric_count);
        else if (code == PPAML_EVT_METRIC)
            status = ppaml_events_metric(events, tick, reader->reference, reader->value_count,
                                         reader->types, reader->values);
        else
            status = take_rare(file, events, code, tick);
    }
    *count = wanted - left - (status != 0);
    return status == AT_END ? 0 : status;
}

/* With no counters, and with the usual two, the loops over metrics compile away. */
int ppaml_own_file_read(struct ppaml_own_file *file, struct ppaml_events *events, uint64_t wanted,
                        uint64_t *count)
{
    size_t metric_count = events->stack->metric_count;
    return metric_count == 1   ? read_events(file, events, wanted, count, 1)
           : metric_count == 3 ? read_events(file, events, wanted, count, 3)
                               : read_events(file, events, wanted, count, metric_count);
}
