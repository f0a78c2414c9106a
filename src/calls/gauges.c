#include "calls/gauges.h"

enum {
    NS_PER_TICK_MAX = 256, /* or the product would overflow */
};

void ppaml_gauges_init(struct ppaml_gauges *gauges, struct ppaml_decoder *decoder,
                       struct ppaml_sink *sink, const struct ppaml_assignment *assignment)
{
    gauges->decoder = decoder;
    gauges->sink = sink;
    gauges->assignment = assignment;
    gauges->scale =
        (uint64_t)(MIN(assignment->ns_per_tick, NS_PER_TICK_MAX) * (1 << PPAML_SCALE_BITS));
}

void ppaml_gauges_advance(struct ppaml_gauges *gauges)
{
    struct ppaml_decoder *decoder = gauges->decoder;
    uint64_t now = ppaml_assignment_ns(gauges->assignment, decoder->ticks);
    gauges->stretch_ticks = decoder->ticks;
    gauges->stretch_ns = gauges->sink->now = now = MAX(now, gauges->sink->now);
    for (uint32_t fresh = decoder->fresh; fresh; fresh &= fresh - 1) {
        int i = __builtin_ctz(fresh);
        struct ppaml_gauge *counter = &gauges->counters[i];
        counter->base = decoder->readings[i] - (now & counter->time_mask);
    }
    ppaml_gauges_update(gauges, decoder->fresh | gauges->followers);
    decoder->fresh = 0;
}

void ppaml_gauges_begin_thread(struct ppaml_gauges *gauges, uint32_t followers, bool rejoins)
{
    const struct ppaml_decoder *decoder = gauges->decoder;
    struct ppaml_sink *sink = gauges->sink;
    gauges->own_ns = gauges->followers = 0;
    gauges->attached = rejoins;
    memset(gauges->counters, 0, sizeof gauges->counters);
    ppaml_gauges_advance(gauges);
    gauges->first_ns = sink->now;
    sink->counters = decoder->counters;
    for (size_t i = 0; i < sink->counters; i++) {
        struct ppaml_gauge *counter = &gauges->counters[i];
        counter->time_mask = -(uint64_t)(followers >> i & 1);
        gauges->followers |= followers & UINT32_C(1) << i;
        if (rejoins) {
            uint64_t read_at =
                ppaml_assignment_ns(gauges->assignment, decoder->ticks - decoder->ages[i]);
            counter->base = decoder->readings[i] - (MIN(read_at, sink->now) & counter->time_mask);
            counter->value = counter->base + (sink->now & counter->time_mask);
        }
        counter->offset = sink->totals[i] - counter->value;
    }
}

void ppaml_gauges_take_own_time(struct ppaml_gauges *gauges)
{
    struct ppaml_sink *sink = gauges->sink;
    uint64_t began = sink->now, before[PPAML_SPOOL_COUNTERS_MAX];
    memcpy(before, sink->totals, sizeof before);
    ppaml_gauges_advance(gauges);
    /* The totals stand still while the counters move on. */
    for (size_t i = 0; i < gauges->decoder->counters; i++) {
        uint64_t rise = sink->totals[i] - before[i];
        gauges->counters[i].offset -= rise;
        gauges->counters[i].own += rise;
        sink->totals[i] = before[i];
    }
    gauges->own_ns += sink->now - began;
    if (gauges->attached)
        sink->own_time(sink, began);
    else
        gauges->first_ns = sink->now;
    gauges->attached = true;
}

void ppaml_gauges_lose_counters(struct ppaml_gauges *gauges)
{
    gauges->sink->counters = gauges->followers = 0;
}

bool ppaml_gauges_are_steady(const struct ppaml_gauges *gauges)
{
    for (uint32_t mask = gauges->followers; mask; mask &= mask - 1) {
        const struct ppaml_gauge *counter = &gauges->counters[__builtin_ctz(mask)];
        if (counter->value != counter->base + gauges->sink->now)
            return false;
    }
    return true;
}
