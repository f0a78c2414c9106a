#include "record/extras.h"

#include "record/entry.h"

/* A span's records leave the lane's clock alone, since they read no counters. */
PPAML_INLINE uint8_t *put_span(struct ppaml_recorder *recorder, uint8_t *record,
                               const struct ppaml_phase *phase, uint64_t id, uint64_t now)
{
    uint64_t since = now > recorder->last_ticks ? now - recorder->last_ticks : 0;
    return ppaml_put_number(
        ppaml_put_number(ppaml_put_small_number(ppaml_fields_of(record), phase->number), id),
        since);
}

PPAML_INLINE uint64_t read_clock(const struct ppaml_recorder *recorder)
{
    if (PPAML_LIKELY(recorder->is_ordered))
        ppaml_clock_fence();
    return ppaml_clock_ticks(recorder->clock);
}

void ppaml_extras_begin_span(const struct ppaml_phase *phase, ppaml_span_t *span)
{
    struct ppaml_recorder *recorder = ppaml_entry_enter(phase->tracer);
    if (!recorder)
        return;
    if (PPAML_UNLIKELY(recorder->paused || ppaml_tracer_modes(phase->tracer) & PPAML_PAUSED)) {
        recorder->lane.header->paused_calls++;
        ppaml_thread_set_busy(false);
        return;
    }
    uint64_t id = (++recorder->spans << 16 | (uint16_t)recorder->lane.number) & PPAML_NUMBER_MAX,
             now = read_clock(recorder);
    *span = (ppaml_span_t){{(uintptr_t)phase, id, now, (uint64_t)recorder->tracer->pid}};
    uint8_t *record = ppaml_lane_cursor(&recorder->lane).at;
    ppaml_entry_leave(recorder, PPAML_CODE_SPAN_BEGIN, record,
                      put_span(recorder, record, phase, id, now), 1);
}

void ppaml_extras_end_span(const struct ppaml_phase *phase, const ppaml_span_t *span)
{
    const uint64_t *words = span->private_words;
    struct ppaml_recorder *recorder =
        words[PPAML_SPAN_PID] == (uint64_t)ppaml_tracer_host(phase->tracer)->pid
            ? ppaml_entry_enter(phase->tracer)
            : NULL;
    if (!recorder)
        return;
    uint64_t now = read_clock(recorder), began = words[PPAML_SPAN_TICKS];
    uint8_t *record = ppaml_lane_cursor(&recorder->lane).at;
    uint8_t *end = put_span(recorder, record, phase, words[PPAML_SPAN_ID], now);
    ppaml_entry_leave(recorder, PPAML_CODE_SPAN_END, record,
                      ppaml_put_number(end, now > began ? now - began : 0), 1);
}

void ppaml_extras_add(const struct ppaml_phase *name, uint64_t amount)
{
    struct ppaml_recorder *recorder = ppaml_entry_enter(name->tracer);
    if (!recorder)
        return;
    recorder->amounts[name->number] += amount;
    uint8_t *record = ppaml_lane_cursor(&recorder->lane).at;
    ppaml_entry_leave(
        recorder, PPAML_CODE_AMOUNT, record,
        ppaml_put_halves(ppaml_put_number(ppaml_fields_of(record), name->number), amount),
        PPAML_ARCHIVE_AMOUNT_EVENTS);
}

void ppaml_extras_value(const struct ppaml_phase *name, double value)
{
    struct ppaml_recorder *recorder =
        ppaml_tracer_modes(name->tracer) & PPAML_PAUSED ? NULL : ppaml_entry_enter(name->tracer);
    if (!recorder)
        return;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint8_t *record, *at = ppaml_recorder_stamp_fields(recorder, &record);
    ppaml_entry_leave(recorder, PPAML_CODE_VALUE, record,
                      ppaml_put_halves(ppaml_put_number(at, name->number), bits), 2);
}

/* Under max_depth the filter knows the open calls, and must see each of them stop. */
static void stop_one_by_one(const struct ppaml_phase *phase, const struct ppaml_filter *filter)
{
    bool is_open = phase->number < filter->capacity && filter->phases[phase->number].open;
    for (size_t depth = filter->stack.count; is_open && filter->stack.count == depth && depth &&
                                             filter->stack.items[depth - 1] != phase->number;
         depth--) {
        struct ppaml_phase inner = ppaml_phase_make(phase->tracer, filter->stack.items[depth - 1]);
        ppaml_transition_make(&inner, PPAML_STOP, 0);
    }
    ppaml_transition_make(phase, PPAML_STOP, 0);
}

void ppaml_extras_unwind(const struct ppaml_phase *phase)
{
    struct ppaml_recorder *recorder = ppaml_entry_enter(phase->tracer);
    if (!recorder)
        return;
    const struct ppaml_filter *filter = recorder->adopter == phase->tracer && !recorder->max_depth
                                            ? &recorder->adopters_filter
                                            : &recorder->filter;
    if (filter->depth || ppaml_entry_is_left_out(recorder, phase)) {
        ppaml_thread_set_busy(false);
        stop_one_by_one(phase, filter);
        return;
    }
    uint8_t *record, *at = ppaml_recorder_stamp_fields(recorder, &record);
    ppaml_entry_leave(recorder, PPAML_CODE_UNWIND, record, ppaml_put_number(at, phase->number), 1);
}
