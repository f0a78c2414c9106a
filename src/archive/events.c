#include "archive/events.h"

#include "base/error.h"
#include "base/trace_names.h"
#include "evt/writer.h"

#include <inttypes.h>
#include <otf2/OTF2_Events.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

struct archive_sink {
    struct ppaml_sink sink;
    struct ppaml_evt_writer file;
    uint64_t skipped; /* for the next Enter or Leave */
    const char *folder;
    struct ppaml_thread_place place;
    bool is_open;
    uint64_t events_before; /* of the location's earlier threads */
    uint32_t risen;         /* a mask of the amounts that have, since they were written */
    struct {
        uint64_t total, written_at;
    } amounts[PPAML_AMOUNTS_MAX];
};

static struct archive_sink *ours(struct ppaml_sink *sink)
{
    return (struct archive_sink *)sink;
}

/* ---- Events ---- */

static void add_attributes(struct archive_sink *self, unsigned traits)
{
    for (; traits; traits &= traits - 1)
        ppaml_evt_add_attribute(&self->file, (uint32_t)__builtin_ctz(traits), OTF2_TYPE_UINT8, 1);
    if (self->skipped)
        ppaml_evt_add_attribute(&self->file, PPAML_SKIPPED_ATTRIBUTE, OTF2_TYPE_UINT64,
                                self->skipped);
    self->skipped = 0;
}

static void write_amount(struct archive_sink *self, uint32_t number)
{
    self->amounts[number].written_at = self->sink.now;
    ppaml_evt_metric(&self->file, self->sink.now,
                     self->place.assignment->first_amount_class + number, OTF2_TYPE_UINT64,
                     &self->amounts[number].total, 1);
}

static void write_risen(struct archive_sink *self)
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
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    ppaml_evt_metric(&ours(sink)->file, sink->now,
                     ours(sink)->place.assignment->first_value_class + number, OTF2_TYPE_DOUBLE,
                     &bits, 1);
}

static void write_lone_span(struct ppaml_sink *sink, uint32_t region, uint64_t ns, unsigned traits)
{
    add_attributes(ours(sink), traits);
    ppaml_evt_add_attribute(&ours(sink)->file, PPAML_PHASE_ATTRIBUTE, OTF2_TYPE_REGION, region);
    ppaml_evt_parameter(&ours(sink)->file, sink->now, PPAML_SPAN_PARAMETER, ns);
}

PPAML_INLINE void write_transition(struct archive_sink *self, enum ppaml_evt_code code,
                                   uint32_t region, unsigned traits)
{
    if (PPAML_UNLIKELY(self->risen))
        write_risen(self);
    if (self->sink.counters)
        ppaml_evt_metric(&self->file, self->sink.now, self->place.assignment->metric_class,
                         OTF2_TYPE_UINT64, self->sink.totals, self->sink.counters);
    if (PPAML_UNLIKELY(traits | self->skipped))
        add_attributes(self, traits);
    ppaml_evt_transition(&self->file, self->sink.now, code, region);
}

/* The chunk has room for them all. */
PPAML_INLINE void put_plain(struct archive_sink *self, const struct ppaml_plain_transition *next,
                            size_t count, uint32_t followers, size_t counters)
{
    uint8_t *at = self->file.at;
    uint64_t time = self->file.time, before = self->sink.now;
    uint32_t class = self->place.assignment->metric_class;
    self->file.events += counters ? 2 * count : count;
    for (const struct ppaml_plain_transition *end = next + count; next < end; next++) {
        at = ppaml_evt_put_time(at, &time, next->ns);
        if (counters)
            at = ppaml_evt_put_metric(at, class, OTF2_TYPE_UINT64, self->sink.totals, counters,
                                      followers, time - before);
        at = ppaml_evt_put_transition(at, PPAML_EVT_ENTER + next->is_stop, next->region);
    }
    self->file.at = at;
    self->file.time = time;
}

static void write_plain(struct ppaml_sink *sink, const struct ppaml_plain_transition *next,
                        size_t count, uint32_t followers)
{
    struct archive_sink *self = ours(sink);
    size_t counters = sink->counters;
    size_t each = PPAML_EVT_TIMESTAMP_BYTES + PPAML_EVT_TRANSITION_BYTES_MAX +
                  (counters ? ppaml_evt_metric_bytes_max(counters) : 0);
    for (size_t some; count; count -= some, next += some) {
        some = MIN(count, (size_t)(self->file.end - self->file.at) / each);
        if (!some || self->risen || self->skipped) {
            some = 1;
            for (uint32_t rest = followers; rest; rest &= rest - 1)
                sink->totals[__builtin_ctz(rest)] += next->ns - sink->now;
            sink->now = next->ns;
            write_transition(self, PPAML_EVT_ENTER + next->is_stop, next->region, 0);
        } else if (counters == 0) {
            put_plain(self, next, some, followers, 0);
        } else if (counters == 2) {
            put_plain(self, next, some, followers, 2); /* the default */
        } else {
            put_plain(self, next, some, followers, counters);
        }
    }
}

static void enter(struct ppaml_sink *sink, uint32_t region, unsigned traits)
{
    write_transition(ours(sink), PPAML_EVT_ENTER, region, traits);
}

static void leave(struct ppaml_sink *sink, uint32_t region, unsigned traits)
{
    write_transition(ours(sink), PPAML_EVT_LEAVE, region, traits);
}

static void write_size(struct ppaml_sink *sink, uint64_t size)
{
    ppaml_evt_parameter(&ours(sink)->file, sink->now, PPAML_SIZE_PARAMETER, size);
}

static void write_message(struct ppaml_sink *sink, const struct ppaml_message *given)
{
    struct archive_sink *self = ours(sink);
    struct ppaml_message message = *given;
    if (ppaml_message_has_communicator(message.kind))
        message.communicator = self->place.assignment->communicators[message.communicator];
    if (message.ordinal && ppaml_message_has_communicator(message.kind))
        ppaml_evt_add_attribute(&self->file, PPAML_ORDINAL_ATTRIBUTE, OTF2_TYPE_UINT64,
                                message.ordinal);
    ppaml_evt_message(&self->file, sink->now, &message);
}

static void write_join(struct ppaml_sink *sink, uint32_t counter, uint64_t count)
{
    const struct ppaml_thread_place *place = &ours(sink)->place;
    uint32_t counters = (uint32_t)place->process->counters.count;
    uint32_t member = counter < counters
                          ? place->assignment->first_member + counter
                          : place->assignment->first_joined_amount + counter - counters;
    ppaml_evt_parameter(&ours(sink)->file, sink->now, PPAML_JOINED_PARAMETER + member, count);
}

static void write_own_time(struct ppaml_sink *sink, uint64_t began)
{
    ppaml_evt_flush(&ours(sink)->file, began, sink->now);
}

static void write_pause(struct ppaml_sink *sink, bool paused)
{
    ppaml_evt_switch(&ours(sink)->file, sink->now,
                     paused ? OTF2_MEASUREMENT_OFF : OTF2_MEASUREMENT_ON);
}

static void skip(struct ppaml_sink *sink, uint64_t transitions)
{
    ours(sink)->skipped += transitions;
}

/* ---- Files ---- */

#define LOCATION_PATH(path, self, suffix)   \
    char path[strlen((self)->folder) + 64]; \
    sprintf(path, "%s/" PPAML_TRACE_NAME "/%" PRIu64 suffix, (self)->folder, (self)->place.location)

static int status_of(const struct archive_sink *self, int failure)
{
    return failure ? ppaml_fail_path(failure, "write the archive in", self->folder) : 0;
}

static int check(struct ppaml_sink *sink)
{
    return status_of(ours(sink), ours(sink)->file.outlet.failure);
}

static int begin_location(struct ppaml_sink *sink, const struct ppaml_thread_place *place)
{
    struct archive_sink *self = ours(sink);
    self->place = *place;
    self->events_before = 0;
    memset(self->amounts, 0, sizeof self->amounts);
    LOCATION_PATH(path, self, ".evt");
    self->is_open = ppaml_evt_open(&self->file, path) == 0;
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
    write_risen(self);
    *events = self->file.events - self->events_before;
    self->events_before = self->file.events;
    return check(sink);
}

static int end_location(struct ppaml_sink *sink)
{
    struct archive_sink *self = ours(sink);
    if (!self->is_open)
        return check(sink);
    self->is_open = false;
    const struct ppaml_assignment *assignment = self->place.assignment;
    LOCATION_PATH(path, self, ".def");
    return status_of(self, ppaml_evt_close(&self->file)
                               ?: ppaml_evt_write_offsets(&self->file, path, assignment->offsets,
                                                          assignment->has_offsets ? 2 : 0));
}

static struct ppaml_sink *new_sink(const void *folder, bool has_spare_core)
{
    struct archive_sink *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->sink = (struct ppaml_sink){.enter = enter,
                                     .leave = leave,
                                     .plain = write_plain,
                                     .size = write_size,
                                     .own_time = write_own_time,
                                     .pause = write_pause,
                                     .skip = skip,
                                     .amount = take_amount,
                                     .value = write_value,
                                     .message = write_message,
                                     .join = write_join,
                                     .lone_span = write_lone_span,
                                     .check = check,
                                     .begin_location = begin_location,
                                     .begin_thread = begin_thread,
                                     .end_thread = end_thread,
                                     .end_location = end_location};
    self->folder = folder;
    self->file.outlet.has_spare_core = has_spare_core;
    return &self->sink;
}

static void free_sink(struct ppaml_sink *sink)
{
    ppaml_outlet_free(&ours(sink)->file.outlet);
    free(sink);
}

int ppaml_archive_write_events(const char *folder, struct ppaml_lanes lanes,
                               struct ppaml_finding_list *findings)
{
    lanes.new_sink = new_sink;
    lanes.free_sink = free_sink;
    lanes.sink_context = folder;
    int status = ppaml_lanes_replay(&lanes, findings);
    ppaml_lanes_free(&lanes);
    return status;
}

int ppaml_archive_write_no_events(const char *folder, uint64_t location)
{
    struct ppaml_sink *sink = new_sink(folder, false);
    if (!sink)
        return ppaml_fail_memory();
    struct ppaml_assignment no_offsets = {0};
    begin_location(sink, &(struct ppaml_thread_place){NULL, &no_offsets, location, 0});
    int status = end_location(sink);
    free_sink(sink);
    return status;
}
