#include "archive/events.h"

#include <stdlib.h>

_Static_assert(sizeof(OTF2_MetricValue) == sizeof(uint64_t), "the totals are passed as they are");

struct archive_sink {
    struct ppaml_sink sink;
    OTF2_EvtWriter *events;
    uint64_t skipped; /* for the next Enter or Leave */
    OTF2_AttributeList *attributes;
    const struct ppaml_assignment *assignment;
    struct ppaml_writer *writer;
    uint64_t events_before; /* of the location's earlier threads */
    OTF2_Type types[PPAML_SPOOL_COUNTERS_MAX];
    uint32_t risen; /* a mask of the amounts that have, since they were written */
    struct {
        uint64_t total, written_at;
    } amounts[PPAML_AMOUNTS_MAX];
};

static struct archive_sink *ours(struct ppaml_sink *sink)
{
    return (struct archive_sink *)sink;
}

/* libotf2 empties the list with each event that it writes. */
static PPAML_NOINLINE OTF2_AttributeList *list_attributes(struct archive_sink *self,
                                                          unsigned traits)
{
    for (; traits; traits &= traits - 1)
        OTF2_AttributeList_AddUint8(self->attributes, (uint32_t)__builtin_ctz(traits), 1);
    if (self->skipped)
        OTF2_AttributeList_AddUint64(self->attributes, PPAML_SKIPPED_ATTRIBUTE, self->skipped);
    self->skipped = 0;
    return self->attributes;
}

static void write_amount(struct archive_sink *self, uint32_t number)
{
    self->amounts[number].written_at = self->sink.now;
    OTF2_EvtWriter_Metric(self->events, NULL, self->sink.now,
                          self->assignment->first_amount_class + number, 1, self->types,
                          &(OTF2_MetricValue){.unsigned_int = self->amounts[number].total});
}

static PPAML_NOINLINE void write_risen(struct archive_sink *self)
{
    for (; self->risen; self->risen &= self->risen - 1)
        write_amount(self, (uint32_t)__builtin_ctz(self->risen));
}

/* An amount is written on both sides of its rise, so that a viewer's rate is in the right place. */
static void take_amount(struct ppaml_sink *sink, uint32_t number, uint64_t rise)
{
    struct archive_sink *self = ours(sink);
    if (!(self->risen >> number & 1) && self->amounts[number].written_at != sink->now)
        write_amount(self, number);
    self->amounts[number].total += rise;
    self->risen |= UINT32_C(1) << number;
}

static void write_value(struct ppaml_sink *sink, uint32_t number, double value)
{
    OTF2_EvtWriter_Metric(
        ours(sink)->events, NULL, sink->now, ours(sink)->assignment->first_value_class + number, 1,
        &(OTF2_Type){OTF2_TYPE_DOUBLE}, &(OTF2_MetricValue){.floating_point = value});
}

static void write_lone_span(struct ppaml_sink *sink, uint32_t region, uint64_t ns, unsigned traits)
{
    OTF2_AttributeList *attributes = list_attributes(ours(sink), traits);
    OTF2_AttributeList_AddRegionRef(attributes, PPAML_PHASE_ATTRIBUTE, region);
    OTF2_EvtWriter_ParameterUnsignedInt(ours(sink)->events, attributes, sink->now,
                                        PPAML_SPAN_PARAMETER, ns);
}

/* Writes what comes before an Enter or Leave, and gives its attributes. */
PPAML_INLINE OTF2_AttributeList *lead_in(struct archive_sink *self, unsigned traits)
{
    const struct ppaml_sink *sink = &self->sink;
    if (PPAML_UNLIKELY(self->risen))
        write_risen(self);
    if (sink->counters)
        OTF2_EvtWriter_Metric(self->events, NULL, sink->now, self->assignment->metric_class,
                              (uint8_t)sink->counters, self->types, (const void *)sink->totals);
    return PPAML_UNLIKELY(traits | self->skipped) ? list_attributes(self, traits) : NULL;
}

static void enter(struct ppaml_sink *sink, uint32_t region, unsigned traits)
{
    OTF2_AttributeList *attributes = lead_in(ours(sink), traits);
    OTF2_EvtWriter_Enter(ours(sink)->events, attributes, sink->now, region);
}

static void leave(struct ppaml_sink *sink, uint32_t region, unsigned traits)
{
    OTF2_AttributeList *attributes = lead_in(ours(sink), traits);
    OTF2_EvtWriter_Leave(ours(sink)->events, attributes, sink->now, region);
}

static void write_size(struct ppaml_sink *sink, uint64_t size)
{
    OTF2_EvtWriter_ParameterUnsignedInt(ours(sink)->events, NULL, sink->now, PPAML_SIZE_PARAMETER,
                                        size);
}

static void write_own_time(struct ppaml_sink *sink, uint64_t began)
{
    OTF2_EvtWriter_BufferFlush(ours(sink)->events, NULL, began, sink->now);
}

static void write_pause(struct ppaml_sink *sink, bool paused)
{
    OTF2_EvtWriter_MeasurementOnOff(ours(sink)->events, NULL, sink->now,
                                    paused ? OTF2_MEASUREMENT_OFF : OTF2_MEASUREMENT_ON);
}

static void skip(struct ppaml_sink *sink, uint64_t transitions)
{
    ours(sink)->skipped += transitions;
}

static int check(struct ppaml_sink *sink)
{
    return ppaml_writer_status(ours(sink)->writer);
}

static int begin_location(struct ppaml_sink *sink, const struct ppaml_thread_place *place)
{
    struct archive_sink *self = ours(sink);
    self->assignment = place->assignment;
    self->events_before = 0;
    memset(self->amounts, 0, sizeof self->amounts);
    self->events = ppaml_writer_open_location(self->writer, place->location);
    return check(sink);
}

static int begin_thread(struct ppaml_sink *sink, const struct ppaml_thread_place *place)
{
    (void)place;
    ours(sink)->skipped = 0;
    for (size_t i = 0; i < PPAML_AMOUNTS_MAX; i++)
        ours(sink)->amounts[i].written_at = UINT64_MAX;
    return 0;
}

static int end_thread(struct ppaml_sink *sink, uint64_t *events)
{
    struct archive_sink *self = ours(sink);
    uint64_t in_location = 0;
    write_risen(self);
    OTF2_EvtWriter_GetNumberOfEvents(self->events, &in_location);
    *events = in_location - self->events_before;
    self->events_before = in_location;
    return check(sink);
}

static int end_location(struct ppaml_sink *sink)
{
    const struct archive_sink *self = ours(sink);
    const struct ppaml_assignment *assignment = self->assignment;
    return self->events
               ? ppaml_writer_close_location(self->writer, self->events,
                                             assignment->has_offsets ? assignment->offsets : NULL)
               : check(sink);
}

static struct ppaml_sink *new_sink(void *writer)
{
    struct archive_sink *self = calloc(1, sizeof *self);
    if (!self || !(self->attributes = OTF2_AttributeList_New())) {
        free(self);
        return NULL;
    }
    self->sink = (struct ppaml_sink){.enter = enter,
                                     .leave = leave,
                                     .size = write_size,
                                     .own_time = write_own_time,
                                     .pause = write_pause,
                                     .skip = skip,
                                     .amount = take_amount,
                                     .value = write_value,
                                     .lone_span = write_lone_span,
                                     .check = check,
                                     .begin_location = begin_location,
                                     .begin_thread = begin_thread,
                                     .end_thread = end_thread,
                                     .end_location = end_location};
    self->writer = writer;
    memset(self->types, OTF2_TYPE_UINT64, sizeof self->types);
    return &self->sink;
}

static void free_sink(struct ppaml_sink *sink)
{
    OTF2_AttributeList_Delete(ours(sink)->attributes);
    free(sink);
}

int ppaml_archive_write_events(struct ppaml_writer *writer, struct ppaml_lanes lanes,
                               struct ppaml_finding_list *findings)
{
    lanes.new_sink = new_sink;
    lanes.free_sink = free_sink;
    lanes.sink_context = writer;
    int status = ppaml_lanes_replay(&lanes, findings);
    ppaml_lanes_free(&lanes);
    return status;
}
