#include "record/joins.h"

#include "record/entry.h"

#include <sys/param.h>

size_t ppaml_joins_read(struct ppaml_tracer *tracer, uint64_t counts[PPAML_JOINED_MAX])
{
    struct ppaml_recorder *recorder = ppaml_entry_enter(tracer);
    if (!recorder)
        return 0;
    bool is_read = recorder->probe.is_open && ppaml_entry_put_moment(recorder);
    size_t count = is_read && recorder->probe.is_open ? recorder->counters : 0;
    double ns_a_tick = 1e9 / (double)recorder->clock->ticks_per_second;
    counts = mempcpy(counts, recorder->amounts, sizeof recorder->amounts);
    for (size_t i = 0; i < count; i++) {
        uint64_t age = recorder->last_ticks - MIN(recorder->read_at[i], recorder->last_ticks);
        counts[i] = ppaml_probe_total(&recorder->probe, i) + recorder->joined[i] +
                    (recorder->followers >> i & 1 ? (uint64_t)((double)age * ns_a_tick) : 0);
    }
    ppaml_thread_set_busy(false);
    return PPAML_AMOUNTS_MAX + count;
}

/* In the spool, the amounts are numbered after the counters. */
static void put_joined(struct ppaml_recorder *recorder, size_t number, uint64_t count)
{
    uint8_t *record = ppaml_lane_cursor(&recorder->lane).at;
    if (count && !recorder->dropping)
        ppaml_entry_put(recorder, PPAML_CODE_JOINED, record,
                        ppaml_put_halves(ppaml_put_number(ppaml_fields_of(record), number), count),
                        2);
}

void ppaml_joins_add(struct ppaml_tracer *tracer, const uint64_t counts[PPAML_JOINED_MAX])
{
    struct ppaml_recorder *recorder = ppaml_entry_enter(tracer);
    if (!recorder)
        return;
    for (size_t i = 0; i < recorder->counters; i++) {
        recorder->joined[i] += counts[PPAML_AMOUNTS_MAX + i];
        put_joined(recorder, i, counts[PPAML_AMOUNTS_MAX + i]);
    }
    for (size_t i = 0; i < PPAML_AMOUNTS_MAX; i++) {
        recorder->amounts[i] += counts[i];
        put_joined(recorder, recorder->counters + i, counts[i]);
    }
    ppaml_thread_set_busy(false);
}
