/* How a thread gets at its recorder for a record that is no plain start or stop. Async-signal-safe.
 */
#ifndef PPAML_RECORD_ENTRY_H
#define PPAML_RECORD_ENTRY_H

#include "record/threads.h"
#include "record/transition.h"

/* Gives the calling thread's recorder, or NULL if nothing can be recorded. */
PPAML_INLINE struct ppaml_recorder *ppaml_entry_enter(struct ppaml_tracer *tracer)
{
    if (PPAML_UNLIKELY(ppaml_self.busy)) {
        ppaml_tracer_count_lost(ppaml_tracer_host(tracer), true);
        return NULL;
    }
    ppaml_thread_set_busy(true);
    struct ppaml_recorder *recorder = ppaml_self.current;
    if (PPAML_LIKELY(recorder->gate == atomic_load_explicit(&tracer->gate, memory_order_relaxed) &&
                     recorder->path != PPAML_PATH_UNCHOSEN))
        return recorder;
    recorder =
        ppaml_tracer_is_open(tracer) ? ppaml_transition_admit(ppaml_tracer_host(tracer)) : NULL;
    if (!recorder)
        ppaml_thread_set_busy(false);
    return recorder;
}

/* `record` has its fields up to `end`. False if there is no room for another. */
PPAML_INLINE bool ppaml_entry_put(struct ppaml_recorder *recorder, enum ppaml_record_code code,
                                  uint8_t *record, uint8_t *end, unsigned events)
{
    ppaml_recorder_commit(recorder, ppaml_close_record(record, code, end), events);
    if (PPAML_UNLIKELY(ppaml_lane_lacks_room(&recorder->lane, 0)))
        ppaml_recorder_turn_over_now(recorder);
    return !recorder->dropping;
}

/* The same for the last record. */
PPAML_INLINE void ppaml_entry_leave(struct ppaml_recorder *recorder, enum ppaml_record_code code,
                                    uint8_t *record, uint8_t *end, unsigned events)
{
    ppaml_entry_put(recorder, code, record, end, events);
    ppaml_thread_set_busy(false);
}

/* Reads the clock and the counters, for the records that follow. As ppaml_entry_put. */
PPAML_INLINE bool ppaml_entry_put_moment(struct ppaml_recorder *recorder)
{
    uint8_t *record, *end = ppaml_recorder_stamp_fields(recorder, &record);
    return ppaml_entry_put(recorder, PPAML_CODE_MOMENT, record, end, 0);
}

PPAML_INLINE bool ppaml_filter_hides(const struct ppaml_filter *filter, uint32_t phase)
{
    return phase < filter->capacity && filter->phases[phase].hidden;
}

/* Whether the phase's latest open call has no record. */
PPAML_INLINE bool ppaml_entry_is_left_out(const struct ppaml_recorder *recorder,
                                          const struct ppaml_phase *phase)
{
    const struct ppaml_watched_phase *counted = ppaml_throttled(&recorder->throttle, phase->number);
    return ppaml_filter_hides(&recorder->filter, phase->number) || (counted && counted->open) ||
           (recorder->adopter == phase->tracer &&
            ppaml_filter_hides(&recorder->adopters_filter, phase->number));
}

#endif
