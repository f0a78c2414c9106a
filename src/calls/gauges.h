/* Follows a thread's time and counters through its records, and keeps a sink's up to date.
 * Async-signal-safe. */
#ifndef PPAML_CALLS_GAUGES_H
#define PPAML_CALLS_GAUGES_H

#include "calls/sink.h"

#include <sys/param.h>

enum {
    /* Over a stretch this short, one integer multiplication converts ticks to within a nanosecond,
     * in a third of the time. */
    PPAML_STRETCH_TICKS = 1 << 26,
    PPAML_SCALE_BITS = 28,
};

/* A counter's value is `base`, plus the time if it follows the clock. */
struct ppaml_gauge {
    uint64_t base, time_mask;
    uint64_t value;  /* never falls */
    uint64_t offset; /* from the value to the sink's total */
    uint64_t own;
};

struct ppaml_gauges {
    struct ppaml_decoder *decoder;
    struct ppaml_sink *sink;
    const struct ppaml_assignment *assignment;
    uint64_t stretch_ticks, stretch_ns, scale;

    /* Of the thread: */
    uint64_t first_ns, own_ns;
    uint32_t followers; /* a mask of the counters that follow the clock */
    bool attached;      /* its first stretch of the tracer's own time is over */
    struct ppaml_gauge counters[PPAML_SPOOL_COUNTERS_MAX];
};

void ppaml_gauges_init(struct ppaml_gauges *gauges, struct ppaml_decoder *decoder,
                       struct ppaml_sink *sink, const struct ppaml_assignment *assignment);

/* At the record that begins a thread, or `rejoins` it. Its totals go on from the sink's. */
void ppaml_gauges_begin_thread(struct ppaml_gauges *gauges, uint32_t followers, bool rejoins);

/* Brings the sink up to the latest record, which begins a stretch. */
void ppaml_gauges_advance(struct ppaml_gauges *gauges);

/* The same for a record of the tracer's own time, which it gives to the sink. */
void ppaml_gauges_take_own_time(struct ppaml_gauges *gauges);

void ppaml_gauges_lose_counters(struct ppaml_gauges *gauges);

/* Whether every counter that follows the clock rises with it now. One stands still for a while
 * after a reading that is below what had been filled in. */
bool ppaml_gauges_are_steady(const struct ppaml_gauges *gauges);

/* Brings the counters in `mask` up to the sink's time. */
PPAML_INLINE void ppaml_gauges_update(struct ppaml_gauges *gauges, uint32_t mask)
{
    struct ppaml_sink *sink = gauges->sink;
    for (; mask; mask &= mask - 1) {
        int i = __builtin_ctz(mask);
        struct ppaml_gauge *counter = &gauges->counters[i];
        counter->value = MAX(counter->value, counter->base + (sink->now & counter->time_mask));
        sink->totals[i] = counter->value + counter->offset;
    }
}

/* For a record with no counts. */
PPAML_INLINE void ppaml_gauges_advance_briefly(struct ppaml_gauges *gauges)
{
    uint64_t ticks = gauges->decoder->ticks - gauges->stretch_ticks;
    if (PPAML_UNLIKELY(ticks >= PPAML_STRETCH_TICKS)) {
        ppaml_gauges_advance(gauges);
        return;
    }
    gauges->sink->now = gauges->stretch_ns + (ticks * gauges->scale >> PPAML_SCALE_BITS);
    ppaml_gauges_update(gauges, gauges->followers);
}

#endif
