/* Prints events, a line each, in one form whoever has them:
 *
 * codec write FOLDER SEED EVENTS SPARE_CORE: draws them, and has our encoder write location 0.
 * codec libotf2|ours FOLDER LOCATION: has that decoder read them. Ours applies no clock offsets.
 * codec offsets FOLDER TIME OFFSET TIME OFFSET: writes those, and prints location 0's times as we
 * correct them. */
#include "evt/reader.h"
#include "evt/writer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void print_attribute(struct ppaml_evt_attribute attribute)
{
    printf("[%u %u %" PRIu64 "] ", attribute.reference, attribute.type, attribute.value);
}

static OTF2_CallbackCode print_plain(unsigned code, uint64_t time, uint32_t reference,
                                     uint64_t value)
{
    printf("%u %u %" PRIu64 " @%" PRIu64 "\n", code, reference, value, time);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode print_metric(uint64_t time, uint32_t class, size_t count,
                                      const uint8_t *types, const uint64_t *values)
{
    for (size_t i = 0; i < count; i++)
        printf("%u:%" PRIu64 " ", types[i], values[i]);
    return print_plain(PPAML_EVT_METRIC, time, class, count);
}

static OTF2_CallbackCode print_message(uint64_t time, struct ppaml_message message)
{
    printf("%u %u %" PRIu64 " ", message.peer, message.tag, message.bytes);
    return print_plain(PPAML_EVT_MESSAGE + message.kind, time, message.communicator,
                       message.request);
}

/* ---- Drawing and encoding ---- */

static uint64_t chance;

static uint64_t draw(void)
{
    uint64_t mixed = chance += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

/* Of any length, and often next to a power of 256. */
static uint64_t draw_number(void)
{
    unsigned shift = (unsigned)(draw() % 64);
    return draw() % 2 ? draw() >> shift : (UINT64_MAX >> shift / 8 * 8) - 1 + draw() % 3;
}

static void draw_attributes(struct ppaml_evt_writer *writer)
{
    static const uint8_t types[] = {OTF2_TYPE_UINT8, OTF2_TYPE_UINT64, OTF2_TYPE_REGION};
    static const uint64_t masks[] = {UINT8_MAX, UINT64_MAX, UINT32_MAX};
    uint32_t first = (uint32_t)draw_number();
    for (size_t count = draw() % 8 ? 0 : 1 + draw() % PPAML_EVT_ATTRIBUTES_MAX; count; count--) {
        size_t kind = draw() % PPAML_LENGTH(types);
        ppaml_evt_add_attribute(writer, first++, types[kind], draw_number() & masks[kind]);
        print_attribute(writer->attributes[writer->attribute_count - 1]);
    }
}

static void draw_metric(struct ppaml_evt_writer *writer, uint64_t time)
{
    uint64_t values[PPAML_EVT_FIELDS_MAX];
    uint8_t types[PPAML_EVT_FIELDS_MAX];
    size_t count = draw() % 64 ? 1 + draw() % 32 : PPAML_EVT_FIELDS_MAX;
    memset(types, draw() % 2 ? OTF2_TYPE_UINT64 : OTF2_TYPE_DOUBLE, sizeof types);
    for (size_t i = 0; i < count; i++)
        values[i] = draw_number();
    uint32_t class = (uint32_t)draw_number();
    ppaml_evt_metric(writer, time, class, types[0], values, count);
    print_metric(time, class, count, types, values);
}

static void draw_message(struct ppaml_evt_writer *writer, uint64_t time)
{
    struct ppaml_message message = {.kind = draw() % PPAML_MESSAGE_KINDS};
    if (ppaml_message_has_communicator(message.kind)) {
        message.communicator = (uint32_t)draw_number();
        message.peer = (uint32_t)draw_number();
        message.tag = (uint32_t)draw_number();
        message.tag &= message.kind == PPAML_MESSAGE_COLLECTIVE_END ? UINT8_MAX : UINT32_MAX;
        message.bytes = draw_number();
    }
    message.request = ppaml_evt_has_request(message.kind) ? draw_number() : 0;
    ppaml_evt_message(writer, time, &message);
    print_message(time, message);
}

static void draw_event(struct ppaml_evt_writer *writer, uint64_t time)
{
    uint32_t reference = (uint32_t)draw_number();
    uint64_t value = draw_number();
    draw_attributes(writer);
    switch (draw() % 8) {
    case 0:
        draw_metric(writer, time);
        break;
    case 1:
        ppaml_evt_parameter(writer, time, reference, value);
        print_plain(PPAML_EVT_PARAMETER, time, reference, value);
        break;
    case 2:
        ppaml_evt_flush(writer, time, value);
        print_plain(PPAML_EVT_FLUSH, time, 0, value);
        break;
    case 3:
        ppaml_evt_switch(writer, time, (uint8_t)value);
        print_plain(PPAML_EVT_SWITCH, time, 0, (uint8_t)value);
        break;
    case 4:
    case 5:
        ppaml_evt_transition(writer, time, PPAML_EVT_ENTER + value % 2, reference);
        print_plain(PPAML_EVT_ENTER + value % 2, time, reference, 0);
        break;
    default:
        draw_message(writer, time);
    }
}

static int write_events(const char *path, uint64_t count, bool has_spare_core)
{
    struct ppaml_evt_writer writer = {.outlet.has_spare_core = has_spare_core};
    int failure = ppaml_evt_open(&writer, path);
    for (uint64_t time = 0; count-- && !failure; time += draw() % 2 ? draw_number() >> 34 : 0)
        draw_event(&writer, count ? time : UINT64_MAX - 1);
    failure = failure ?: ppaml_evt_close(&writer);
    ppaml_outlet_free(&writer.outlet);
    return failure;
}

/* ---- libotf2 ---- */

#define HEAD \
    OTF2_LocationRef location, uint64_t time, uint64_t at, void *data, OTF2_AttributeList *list
#define CALLBACK(name, print, ...)                          \
    static OTF2_CallbackCode on_##name(HEAD, ##__VA_ARGS__) \
    {                                                       \
        print_attributes(list);                             \
        return print;                                       \
    }
#define ENVELOPE uint32_t peer, uint32_t comm, uint32_t tag, uint64_t bytes
#define MESSAGE(kind, comm, peer, tag, bytes, request) \
    print_message(time, (struct ppaml_message){        \
                            PPAML_MESSAGE_##kind, comm, peer, {tag}, bytes, {request}, 0})
#define REQUEST(kind) MESSAGE(kind, 0, 0, 0, 0, request)

static void print_attributes(const OTF2_AttributeList *list)
{
    for (uint32_t i = 0; i < OTF2_AttributeList_GetNumberOfElements(list); i++) {
        struct ppaml_evt_attribute attribute;
        OTF2_AttributeValue value;
        OTF2_AttributeList_GetAttributeByIndex(list, i, &attribute.reference, &attribute.type,
                                               &value);
        attribute.value = attribute.type == OTF2_TYPE_UINT8    ? value.uint8
                          : attribute.type == OTF2_TYPE_UINT64 ? value.uint64
                                                               : value.regionRef;
        print_attribute(attribute);
    }
}

CALLBACK(Enter, print_plain(PPAML_EVT_ENTER, time, region, 0), uint32_t region)
CALLBACK(Leave, print_plain(PPAML_EVT_LEAVE, time, region, 0), uint32_t region)
CALLBACK(BufferFlush, print_plain(PPAML_EVT_FLUSH, time, 0, end), uint64_t end)
CALLBACK(MeasurementOnOff, print_plain(PPAML_EVT_SWITCH, time, 0, mode), uint8_t mode)
CALLBACK(ParameterUnsignedInt, print_plain(PPAML_EVT_PARAMETER, time, which, value), uint32_t which,
         uint64_t value)
CALLBACK(Metric, print_metric(time, class, count, types, (const void *)values), uint32_t class,
         uint8_t count, const uint8_t *types, const OTF2_MetricValue *values)
CALLBACK(MpiSend, MESSAGE(SEND, comm, peer, tag, bytes, 0), ENVELOPE)
CALLBACK(MpiRecv, MESSAGE(RECV, comm, peer, tag, bytes, 0), ENVELOPE)
CALLBACK(MpiIsend, MESSAGE(ISEND, comm, peer, tag, bytes, request), ENVELOPE, uint64_t request)
CALLBACK(MpiIrecv, MESSAGE(IRECV, comm, peer, tag, bytes, request), ENVELOPE, uint64_t request)
CALLBACK(MpiIsendComplete, REQUEST(ISEND_COMPLETE), uint64_t request)
CALLBACK(MpiIrecvRequest, REQUEST(IRECV_REQUEST), uint64_t request)
CALLBACK(MpiRequestTest, REQUEST(TESTED), uint64_t request)
CALLBACK(MpiRequestCancelled, REQUEST(CANCELLED), uint64_t request)
CALLBACK(MpiCollectiveBegin, MESSAGE(COLLECTIVE_BEGIN, 0, 0, 0, 0, 0))
CALLBACK(MpiCollectiveEnd, MESSAGE(COLLECTIVE_END, comm, root, operation, sent, received),
         uint8_t operation, uint32_t comm, uint32_t root, uint64_t sent, uint64_t received)

#define SET(name) OTF2_EvtReaderCallbacks_Set##name##Callback(callbacks, on_##name)

static int read_with_libotf2(const char *anchor, uint64_t location)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    SET(Enter), SET(Leave), SET(BufferFlush), SET(MeasurementOnOff), SET(ParameterUnsignedInt);
    SET(Metric), SET(MpiSend), SET(MpiRecv), SET(MpiIsend), SET(MpiIrecv), SET(MpiIsendComplete);
    SET(MpiIrecvRequest), SET(MpiRequestTest), SET(MpiRequestCancelled), SET(MpiCollectiveBegin);
    SET(MpiCollectiveEnd);
    OTF2_Reader *reader = OTF2_Reader_Open(anchor);
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    OTF2_Reader_SelectLocation(reader, location);
    OTF2_Reader_OpenDefFiles(reader);
    OTF2_Reader_OpenEvtFiles(reader);
    uint64_t count;
    OTF2_Reader_ReadAllLocalDefinitions(reader, OTF2_Reader_GetDefReader(reader, location), &count);
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, location);
    OTF2_EvtReader_SetCallbacks(events, callbacks, NULL);
    OTF2_ErrorCode code = OTF2_Reader_ReadAllLocalEvents(reader, events, &count);
    /* A seek goes by the numbers in the chunks' headers. It prints the last event again. */
    OTF2_Reader_CloseEvtReader(reader, events);
    events = OTF2_Reader_GetEvtReader(reader, location);
    OTF2_EvtReader_SetCallbacks(events, callbacks, NULL);
    if (!code && count)
        code = OTF2_EvtReader_Seek(events, count) ?: OTF2_EvtReader_ReadEvents(events, 1, &count);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    OTF2_Reader_Close(reader);
    return code != OTF2_SUCCESS;
}

/* ---- Our decoder ---- */

static void print_decoded(struct ppaml_evt_reader *reader, unsigned code, uint64_t time)
{
    for (size_t i = 0; i < reader->attribute_count; i++)
        print_attribute(reader->attributes[i]);
    reader->attribute_count = 0;
    if (code == PPAML_EVT_METRIC)
        print_metric(time, reader->reference, reader->value_count, reader->types, reader->values);
    else if (code - PPAML_EVT_MESSAGE < PPAML_MESSAGE_KINDS)
        print_message(time, reader->message);
    else
        print_plain(code, time, code < PPAML_EVT_ENTER ? 0 : reader->reference,
                    code == PPAML_EVT_ENTER || code == PPAML_EVT_LEAVE ? 0 : reader->value);
}

static int read_with_ours(const char *path, const struct ppaml_time_offset *offsets)
{
    struct ppaml_evt_reader *reader =
        ppaml_evt_reader_new(open(path, O_RDONLY), PPAML_EVT_CHUNK_BYTES);
    unsigned code;
    while ((code = ppaml_evt_next(reader)) != PPAML_EVT_END_OF_FILE && code != PPAML_EVT_CORRUPT)
        print_decoded(reader, code,
                      offsets ? ppaml_time_corrected(offsets, reader->time) : reader->time);
    free(reader);
    return code == PPAML_EVT_CORRUPT;
}

static int apply_offsets(char **numbers)
{
    struct ppaml_time_offset offsets[2];
    for (size_t i = 0; i < 2; i++)
        offsets[i] = (struct ppaml_time_offset){strtoull(numbers[2 * i], NULL, 10),
                                                strtoll(numbers[2 * i + 1], NULL, 10)};
    struct ppaml_evt_writer writer = {0};
    int failure = ppaml_evt_write_offsets(&writer, "traces/0.def", offsets, 2);
    ppaml_outlet_free(&writer.outlet);
    return failure ?: read_with_ours("traces/0.evt", offsets);
}

int main(int argc, char **argv)
{
    if (argc < 4 || chdir(argv[2]) != 0)
        return 2;
    if (strcmp(argv[1], "write") == 0) {
        chance = strtoull(argv[3], NULL, 10);
        return write_events("traces/0.evt", strtoull(argv[4], NULL, 10), *argv[5] == '1');
    }
    if (strcmp(argv[1], "offsets") == 0)
        return apply_offsets(argv + 3);
    char path[64];
    snprintf(path, sizeof path, "traces/%s.evt", argv[3]);
    return strcmp(argv[1], "ours") == 0
               ? read_with_ours(path, NULL)
               : read_with_libotf2("traces.otf2", strtoull(argv[3], NULL, 10));
}
