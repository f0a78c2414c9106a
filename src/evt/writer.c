#include "evt/writer.h"

#include <otf2/OTF2_GeneralDefinitions.h>

enum {
    RECORD_BYTES_MAX = 48, /* but for a Metric or attributes */
    ATTRIBUTE_BYTES_MAX = 15,
    END_BYTES = 2,
    CLOCK_OFFSET = 6, /* a code of local definitions */
};

_Static_assert(PPAML_EVT_ATTRIBUTES_MAX *ATTRIBUTE_BYTES_MAX + 5 < PPAML_EVT_ESCAPE,
               "their length takes one byte");

/* ---- Chunks ---- */

static void begin_chunk(struct ppaml_evt_writer *writer)
{
    uint8_t *chunk = ppaml_outlet_chunk(&writer->outlet);
    chunk[0] = PPAML_EVT_CHUNK;
    chunk[1] = PPAML_EVT_LITTLE_ENDIAN;
    ppaml_put_word(chunk + 2, writer->events + 1);
    writer->at = chunk + PPAML_EVT_HEADER_BYTES;
    writer->end = chunk + PPAML_EVT_CHUNK_BYTES - END_BYTES;
    writer->time = UINT64_MAX;
}

/* Gives the bytes that it has. */
static size_t end_chunk(struct ppaml_evt_writer *writer)
{
    uint8_t *chunk = ppaml_outlet_chunk(&writer->outlet);
    ppaml_put_word(chunk + 10, writer->events);
    return (size_t)(writer->at - chunk);
}

int ppaml_evt_open(struct ppaml_evt_writer *writer, const char *path)
{
    writer->events = writer->attribute_count = 0;
    int failure = ppaml_outlet_open(&writer->outlet, path);
    if (!failure)
        begin_chunk(writer);
    return failure;
}

int ppaml_evt_close(struct ppaml_evt_writer *writer)
{
    *writer->at++ = PPAML_EVT_END_OF_FILE;
    *writer->at++ = PPAML_EVT_END_OF_BUFFER;
    return ppaml_outlet_close(&writer->outlet, end_chunk(writer));
}

/* ---- Records ---- */

/* Gives the place for its fields. */
static uint8_t *open_record(uint8_t *record, unsigned code)
{
    *record = (uint8_t)code;
    return record + 1 + ppaml_evt_has_length(code);
}

static uint8_t *close_record(uint8_t *record, uint8_t *end)
{
    if (ppaml_evt_has_length(*record))
        record[1] = (uint8_t)(end - record - 2);
    return end;
}

static uint8_t *put_32(uint8_t *at, uint32_t number)
{
    return ppaml_evt_put_number(at, number, UINT32_MAX);
}

static uint8_t *put_64(uint8_t *at, uint64_t number)
{
    return ppaml_evt_put_number(at, number, UINT64_MAX);
}

static uint8_t *put_attributes(uint8_t *record, const struct ppaml_evt_attribute *attribute,
                               size_t count)
{
    uint8_t *at = put_32(open_record(record, PPAML_EVT_ATTRIBUTES), (uint32_t)count);
    for (; count--; attribute++) {
        at = put_32(at, attribute->reference);
        *at++ = attribute->type;
        if (attribute->type == OTF2_TYPE_UINT8)
            *at++ = (uint8_t)attribute->value;
        else if (attribute->type == OTF2_TYPE_UINT64)
            at = put_64(at, attribute->value);
        else
            at = put_32(at, (uint32_t)attribute->value);
    }
    return close_record(record, at);
}

uint8_t *ppaml_evt_begin_slowly(struct ppaml_evt_writer *writer, uint64_t time, size_t bytes)
{
    size_t count = writer->attribute_count;
    bytes += count ? 7 + count * ATTRIBUTE_BYTES_MAX : 0;
    if (writer->end - writer->at < (ptrdiff_t)(PPAML_EVT_TIMESTAMP_BYTES + bytes)) {
        memset(writer->at, PPAML_EVT_END_OF_CHUNK, PPAML_EVT_CHUNK_BYTES - end_chunk(writer));
        ppaml_outlet_send(&writer->outlet);
        begin_chunk(writer);
    }
    writer->attribute_count = 0;
    uint8_t *at = ppaml_evt_begin(writer, time, bytes);
    return count ? put_attributes(at, writer->attributes, count) : at;
}

void ppaml_evt_flush(struct ppaml_evt_writer *writer, uint64_t time, uint64_t end_time)
{
    uint8_t *record = ppaml_evt_begin(writer, time, RECORD_BYTES_MAX);
    writer->at =
        close_record(record, ppaml_put_word(open_record(record, PPAML_EVT_FLUSH), end_time));
}

void ppaml_evt_switch(struct ppaml_evt_writer *writer, uint64_t time, uint8_t mode)
{
    uint8_t *record = ppaml_evt_begin(writer, time, RECORD_BYTES_MAX);
    uint8_t *at = open_record(record, PPAML_EVT_SWITCH);
    *at = mode;
    writer->at = close_record(record, at + 1);
}

void ppaml_evt_parameter(struct ppaml_evt_writer *writer, uint64_t time, uint32_t parameter,
                         uint64_t value)
{
    uint8_t *record = ppaml_evt_begin(writer, time, RECORD_BYTES_MAX);
    uint8_t *at = open_record(record, PPAML_EVT_PARAMETER);
    writer->at = close_record(record, put_64(put_32(at, parameter), value));
}

void ppaml_evt_message(struct ppaml_evt_writer *writer, uint64_t time,
                       const struct ppaml_message *message)
{
    enum ppaml_message_kind kind = message->kind;
    uint8_t *record = ppaml_evt_begin(writer, time, RECORD_BYTES_MAX);
    uint8_t *at = open_record(record, PPAML_EVT_MESSAGE + kind);
    if (kind == PPAML_MESSAGE_COLLECTIVE_END) {
        *at = (uint8_t)message->operation;
        at = put_64(put_32(put_32(at + 1, message->communicator), message->peer), message->bytes);
    } else if (ppaml_message_has_communicator(kind)) {
        at = put_32(put_32(put_32(at, message->peer), message->communicator), message->tag);
        at = put_64(at, message->bytes);
    }
    if (ppaml_evt_has_request(kind))
        at = put_64(at, message->request);
    writer->at = close_record(record, at);
}

int ppaml_evt_write_offsets(struct ppaml_evt_writer *writer, const char *path,
                            const struct ppaml_time_offset *offsets, size_t count)
{
    int failure = ppaml_evt_open(writer, path);
    for (size_t i = 0; i < count && !failure; i++) {
        uint8_t *at = ppaml_put_word(open_record(writer->at, CLOCK_OFFSET), offsets[i].time);
        /* A signed number has no short form for all ones. Its deviation, a double, is 0. */
        *at = sizeof(int64_t);
        at = ppaml_put_word(ppaml_put_word(at + 1, (uint64_t)offsets[i].offset), 0);
        writer->at = close_record(writer->at, at);
    }
    return failure ?: ppaml_evt_close(writer);
}
