#include "evt/reader.h"

#include <errno.h>
#include <otf2/OTF2_GeneralDefinitions.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MARGIN = 128, /* a record is checked only once its fields are taken */
    NO_EVENT = PPAML_EVT_CORRUPT + 1,
};

struct ppaml_evt_reader *ppaml_evt_reader_new(int fd, size_t chunk_bytes)
{
    struct ppaml_evt_reader *reader = malloc(sizeof *reader + chunk_bytes + MARGIN);
    if (!reader)
        return NULL;
    memset(reader, 0, sizeof *reader + MARGIN);
    reader->at = reader->end = reader->chunk;
    reader->fd = fd;
    reader->chunk_bytes = chunk_bytes;
    return reader;
}

static bool begins_chunk(const uint8_t *bytes)
{
    return bytes[0] == PPAML_EVT_CHUNK && bytes[1] == PPAML_EVT_LITTLE_ENDIAN;
}

bool ppaml_evt_is_readable(int fd)
{
    uint8_t start[2];
    return pread(fd, start, sizeof start, 0) == sizeof start && begins_chunk(start);
}

static unsigned load_chunk(struct ppaml_evt_reader *reader)
{
    size_t size = 0;
    for (ssize_t got = 1; got && size < reader->chunk_bytes; size += (size_t)got) {
        got = TEMP_FAILURE_RETRY(pread(reader->fd, reader->chunk + size, reader->chunk_bytes - size,
                                       (off_t)(reader->bytes + size)));
        if (got < 0) {
            reader->failure = errno;
            return PPAML_EVT_CORRUPT;
        }
    }
    memset(reader->chunk + size, 0, MARGIN);
    reader->bytes += size;
    reader->at = reader->chunk + PPAML_EVT_HEADER_BYTES;
    reader->end = reader->chunk + size;
    return size > PPAML_EVT_HEADER_BYTES && begins_chunk(reader->chunk) ? NO_EVENT
                                                                        : PPAML_EVT_CORRUPT;
}

/* The fields of one record. */
struct fields {
    const uint8_t *at, *end;
};

static uint64_t take_number(struct fields *fields, unsigned bytes)
{
    uint64_t number;
    fields->at = ppaml_evt_take_number(fields->at, &number, bytes, fields->end);
    return number;
}

static uint32_t take_32(struct fields *fields)
{
    return (uint32_t)take_number(fields, sizeof(uint32_t));
}

static uint64_t take_64(struct fields *fields)
{
    return take_number(fields, sizeof(uint64_t));
}

static uint64_t take_bytes(struct fields *fields, unsigned count)
{
    uint64_t word = ppaml_word_at(fields->at);
    fields->at += count;
    return word & UINT64_MAX >> (64 - 8 * count);
}

static uint64_t take_value(struct fields *fields, uint8_t type)
{
    switch (type) {
    case OTF2_TYPE_UINT8:
    case OTF2_TYPE_INT8:
        return take_bytes(fields, 1);
    case OTF2_TYPE_UINT16:
    case OTF2_TYPE_INT16:
        return take_bytes(fields, 2);
    case OTF2_TYPE_FLOAT:
        return take_bytes(fields, 4);
    case OTF2_TYPE_DOUBLE:
        return take_bytes(fields, 8);
    case OTF2_TYPE_UINT64:
    case OTF2_TYPE_INT64:
    case OTF2_TYPE_LOCATION:
        return take_64(fields);
    default:
        return take_32(fields);
    }
}

static void take_attributes(struct ppaml_evt_reader *reader, struct fields *fields)
{
    uint32_t count = take_32(fields);
    struct ppaml_evt_attribute *attribute = reader->attributes;
    for (; count-- && fields->at <= fields->end &&
           attribute < reader->attributes + PPAML_EVT_FIELDS_MAX;
         attribute++) {
        attribute->reference = take_32(fields);
        attribute->type = (uint8_t)take_bytes(fields, 1);
        attribute->value = take_value(fields, attribute->type);
    }
    reader->attribute_count = (size_t)(attribute - reader->attributes);
}

static void take_message(struct ppaml_message *message, enum ppaml_message_kind kind,
                         struct fields *fields)
{
    *message = (struct ppaml_message){.kind = kind};
    if (kind == PPAML_MESSAGE_COLLECTIVE_END) {
        message->operation = (uint32_t)take_bytes(fields, 1);
        message->communicator = take_32(fields);
        message->peer = take_32(fields);
        message->bytes = take_64(fields);
    } else if (ppaml_message_has_communicator(kind)) {
        message->peer = take_32(fields);
        message->communicator = take_32(fields);
        message->tag = take_32(fields);
        message->bytes = take_64(fields);
    }
    if (ppaml_evt_has_request(kind))
        message->request = take_64(fields);
}

static void take_fields(struct ppaml_evt_reader *reader, unsigned code, struct fields *fields)
{
    if (code == PPAML_EVT_ATTRIBUTES) {
        take_attributes(reader, fields);
    } else if (code == PPAML_EVT_ENTER || code == PPAML_EVT_LEAVE) {
        reader->reference = take_32(fields);
    } else if (code == PPAML_EVT_METRIC) {
        fields->at = ppaml_evt_take_metric(reader, fields->at, fields->end);
    } else if (code == PPAML_EVT_PARAMETER) {
        reader->reference = take_32(fields);
        reader->value = take_64(fields);
    } else if (code == PPAML_EVT_FLUSH || code == PPAML_EVT_SWITCH) {
        reader->value = take_bytes(fields, code == PPAML_EVT_FLUSH ? 8 : 1);
    } else if (code - PPAML_EVT_MESSAGE < PPAML_MESSAGE_KINDS) {
        take_message(&reader->message, (enum ppaml_message_kind)(code - PPAML_EVT_MESSAGE), fields);
    } else if (!ppaml_evt_has_length(code)) {
        take_64(fields);
    }
}

/* A later OTF2 may add fields at a record's end. */
static bool take_record(struct ppaml_evt_reader *reader, unsigned code)
{
    struct fields fields = {reader->at + 1, reader->end};
    if (ppaml_evt_has_length(code)) {
        uint64_t length = take_bytes(&fields, 1);
        length = length == PPAML_EVT_ESCAPE ? take_bytes(&fields, 8) : length;
        if (fields.at > fields.end || length > (uint64_t)(fields.end - fields.at))
            return false;
        fields.end = fields.at + length;
    }
    take_fields(reader, code, &fields);
    reader->at = ppaml_evt_has_length(code) ? fields.end : fields.at;
    return fields.at <= fields.end;
}

static unsigned take_any(struct ppaml_evt_reader *reader)
{
    unsigned code = *reader->at;
    if (reader->at > reader->end)
        return PPAML_EVT_CORRUPT;
    if (code == PPAML_EVT_END_OF_CHUNK)
        return load_chunk(reader);
    if (code == PPAML_EVT_END_OF_FILE)
        return code;
    if (code == PPAML_EVT_TIMESTAMP) {
        reader->time = ppaml_word_at(reader->at + 1);
        reader->at += PPAML_EVT_TIMESTAMP_BYTES;
        return NO_EVENT;
    }
    if ((code < PPAML_EVT_FLUSH && code != PPAML_EVT_ATTRIBUTES) || !take_record(reader, code))
        return PPAML_EVT_CORRUPT;
    return code == PPAML_EVT_ATTRIBUTES ? NO_EVENT : code;
}

unsigned ppaml_evt_next_slowly(struct ppaml_evt_reader *reader)
{
    unsigned code;
    while ((code = take_any(reader)) == NO_EVENT)
        continue;
    return code;
}
