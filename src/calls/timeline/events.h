/* The events of a bounded timeline as bytes, which doc/spool-format.md specifies. Each is stored as
 * its difference from the one before it. Async-signal-safe. */
#ifndef PPAML_CALLS_TIMELINE_EVENTS_H
#define PPAML_CALLS_TIMELINE_EVENTS_H

#include "base/packing.h"
#include "spool/format/records.h"

enum ppaml_event_kind {
    PPAML_EVENT_START,
    PPAML_EVENT_STOP,
    PPAML_EVENT_MOMENT, /* only its levels matter */
    PPAML_EVENT_VALUE,  /* its phase is the value's number */
    PPAML_EVENT_SPAN,   /* at its end */
    PPAML_EVENT_MESSAGE,
    PPAML_EVENT_JOIN, /* its phase is the counter */
};

/* An event's first number holds its kind, these two flags and its phase. */
enum {
    PPAML_EVENT_KINDS = 8,
    PPAML_EVENT_HAS_DETAIL = 8,
    PPAML_EVENT_HAS_LEVELS = 16,
    PPAML_EVENT_PHASE_SHIFT = 5
};

/* What changes seldom: the tracer's own time so far, the thread's state, and then each counter's
 * total and each amount's. One that follows the clock is held less the time. */
enum {
    PPAML_LEVEL_OWN_NS,
    PPAML_LEVEL_STATE,
    PPAML_LEVEL_COUNTERS,
    PPAML_LEVELS_MAX = PPAML_LEVEL_COUNTERS + PPAML_SPOOL_COUNTERS_MAX + PPAML_AMOUNTS_MAX,
};

/* The state is these, and how many sections the lane has before the thread's. */
enum {
    PPAML_STATE_PAUSED = 1,
    PPAML_STATE_COUNTING = 2,
    PPAML_STATE_SECTION = 4,
};

struct ppaml_timeline_event {
    enum ppaml_event_kind kind;
    uint32_t phase;
    bool has_detail;
    uint64_t
        detail; /* a start's size, a stop's traits, a value's bits, a span's length or a count */
    uint64_t ns;
    const uint64_t *levels;
    const struct ppaml_message *message; /* only of that kind */
};

/* As of the previous event. Zero before the first. */
struct ppaml_event_base {
    uint64_t ns, levels[PPAML_LEVELS_MAX];
    struct ppaml_message message; /* the latest that was taken */
};

static inline size_t ppaml_event_bytes_max(size_t levels)
{
    return (11 + levels) * PPAML_PACKED_MAX;
}

/* All of an event that has no message and no new levels. Gives the end of what it wrote. */
PPAML_INLINE uint8_t *ppaml_event_put_head(uint8_t *at, struct ppaml_event_base *base,
                                           const struct ppaml_timeline_event *event,
                                           bool has_levels)
{
    uint64_t elapsed = event->ns - base->ns;
    base->ns = event->ns;
    at = ppaml_put_packed(at, (uint64_t)event->phase << PPAML_EVENT_PHASE_SHIFT | event->kind |
                                  (event->has_detail ? PPAML_EVENT_HAS_DETAIL : 0) |
                                  (has_levels ? PPAML_EVENT_HAS_LEVELS : 0));
    at = ppaml_put_packed(at, elapsed);
    return event->has_detail ? ppaml_put_packed(at, event->detail) : at;
}

/* The same for any event. */
uint8_t *ppaml_event_put(uint8_t *at, struct ppaml_event_base *base,
                         const struct ppaml_timeline_event *event, size_t levels);

/* False at the end, or at bytes that make no sense. Its levels and its message are the base's. */
bool ppaml_event_take(struct ppaml_packing *in, struct ppaml_event_base *base,
                      struct ppaml_timeline_event *event);

#endif
