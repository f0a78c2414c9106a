#include "record/joins.h"

#include "record/entry.h"

#include <sys/param.h>

size_t ppaml_joins_read(struct ppaml_tracer *tracer, uint64_t counts[PPAML_SPOOL_COUNTERS_MAX])
{
    struct ppaml_recorder *recorder = ppaml_entry_enter(tracer);
    if (!recorder)
        return 0;
    bool is_read = recorder->probe.is_open && ppaml_entry_put_moment(recorder);
    size_t count = is_read && recorder->probe.is_open ? recorder->counters : 0;
    double ns_a_tick = 1e9 / (double)recorder->clock->ticks_per_second;
    for (size_t i = 0; i < count; i++) {
        uint64_t age = recorder->last_ticks - MIN(recorder->read_at[i], recorder->last_ticks);
        counts[i] = ppaml_probe_total(&recorder->probe, i) + recorder->joined[i] +
                    (recorder->followers >> i & 1 ? (uint64_t)((double)age * ns_a_tick) : 0);
    }
    ppaml_thread_set_busy(false);
    return count;
}

void ppaml_joins_add(struct ppaml_tracer *tracer, const uint64_t counts[PPAML_SPOOL_COUNTERS_MAX])
{
    struct ppaml_recorder *recorder = ppaml_entry_enter(tracer);
    if (!recorder)
        return;
    for (size_t i = 0; i < recorder->counters && !recorder->dropping; i++) {
        recorder->joined[i] += counts[i];
        uint8_t *record = ppaml_lane_cursor(&recorder->lane).at;
        if (counts[i])
            ppaml_entry_put(
                recorder, PPAML_CODE_JOINED, record,
                ppaml_put_halves(ppaml_put_number(ppaml_fields_of(record), i), counts[i]), 2);
    }
    ppaml_thread_set_busy(false);
}
