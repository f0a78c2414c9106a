/* Start and stop. In the steady state there is no lock, allocation, system call or atomic
 * read-modify-write here. */
#include "record/threads.h"

/* For a call with no recorder of its own to count it in. */
static PPAML_COLD int count_lost(struct ppaml_tracer *tracer, bool interrupting)
{
    if (ppaml_tracer_modes(tracer) & PPAML_CLOSED)
        return 0;
    struct ppaml_recording *recording = ppaml_tracer_visit(tracer);
    if (recording) {
        struct ppaml_process_header *header = recording->file.header;
        atomic_fetch_add(interrupting ? &header->interrupting : &header->dropped, 1);
        ppaml_tracer_leave(tracer);
    }
    return 0;
}

static PPAML_COLD int turn_over(struct ppaml_recorder *recorder)
{
    ppaml_recorder_turn_over(recorder);
    ppaml_thread_set_busy(false);
    return 0;
}

/* Room is made after a record and not before, so that a stop has read its counters by then. */
PPAML_INLINE int finish(struct ppaml_recorder *recorder, bool lacks_room)
{
    if (PPAML_UNLIKELY(lacks_room))
        return turn_over(recorder);
    ppaml_thread_set_busy(false);
    return 0;
}

/* Whether a pause or max_depth leaves the transition out; it is counted if so. */
static bool is_left_out(struct ppaml_recorder *recorder, uint32_t phase, bool stop)
{
    struct ppaml_filter *filter = &recorder->filter;
    struct ppaml_filtered_phase *calls = ppaml_filter_phase(filter, phase);
    if (!calls)
        return false; /* without memory, recording too much is the lesser harm */
    uint64_t max_depth = recorder->tracer->max_depth;
    if (stop) {
        bool counted = calls->open != 0, hidden = calls->hidden != 0;
        calls->open -= counted;
        filter->depth -= counted;
        calls->hidden -= hidden;
        return hidden;
    }
    calls->open += max_depth != 0;
    filter->depth += max_depth != 0;
    if (!recorder->paused && filter->depth <= max_depth)
        return !ppaml_recorder_write_hidden(recorder, phase) && ppaml_recorder_drop(recorder);
    struct ppaml_buffer_header *header = recorder->lane.header;
    ++*(recorder->paused ? &header->paused_calls : &header->deep_calls);
    ppaml_filter_hide(filter, phase);
    return true;
}

/* The recorder for a transition that meets anything unusual, or NULL if it is not to be written. */
static PPAML_NOINLINE struct ppaml_recorder *admit(const struct ppaml_phase *phase, bool stop)
{
    struct ppaml_tracer *tracer = phase->tracer;
    struct ppaml_recorder *recorder = ppaml_thread_recorder(tracer);
    if (!recorder) {
        count_lost(tracer, false);
        return NULL;
    }
    unsigned modes = ppaml_tracer_modes(tracer);
    bool paused = modes & PPAML_PAUSED;
    if (paused != recorder->paused && !(modes & PPAML_STOPPED))
        ppaml_recorder_follow_pause(recorder, paused);
    if ((modes & PPAML_STOPPED || recorder->dropping) && ppaml_recorder_drop(recorder))
        return NULL;
    if ((recorder->paused || tracer->max_depth) && is_left_out(recorder, phase->number, stop))
        return NULL;
    return recorder;
}

/* Any transition, as a long record. Hardware counters always come this way. */
static PPAML_NOINLINE int record_in_full(const struct ppaml_phase *phase, unsigned code,
                                         uint64_t size)
{
    struct ppaml_tracer *tracer = phase->tracer;
    struct ppaml_recorder *recorder = ppaml_self.current;
    if (PPAML_UNLIKELY(recorder->tracer != tracer || ppaml_tracer_modes(tracer) ||
                       recorder->paused || recorder->dropping || tracer->max_depth) &&
        !(recorder = admit(phase, code == PPAML_RECORD_STOP))) {
        ppaml_thread_set_busy(false);
        return 0;
    }
    uint8_t *at = ppaml_put_number(ppaml_recorder_stamp(recorder, code), phase->number);
    if (code == PPAML_RECORD_SIZED_START)
        ppaml_recorder_commit(recorder, ppaml_put_halves(at, size), 2);
    else
        ppaml_recorder_commit(recorder, at, 1);
    return finish(recorder, ppaml_lane_lacks_room(&recorder->lane, 0));
}

PPAML_INLINE int record_short(struct ppaml_recorder *recorder, uint64_t now, uint32_t record,
                              size_t bytes)
{
    recorder->last_ticks = now;
    return finish(recorder, ppaml_lane_put_short(&recorder->lane, record, bytes));
}

/* The handle is loaded with acquire, which pairs with ppaml_phase_init. */
PPAML_INLINE int transition(const ppaml_phase_t *handle, unsigned code, uint64_t size)
{
    const struct ppaml_phase *phase =
        PPAML_LIKELY(handle) ? __atomic_load_n(&handle->private_state, __ATOMIC_ACQUIRE) : NULL;
    if (!phase)
        return 0;
    if (PPAML_UNLIKELY(ppaml_self.busy))
        return count_lost(phase->tracer, true);
    ppaml_thread_set_busy(true);
    struct ppaml_recorder *recorder = ppaml_self.current;
    if (code == PPAML_RECORD_SIZED_START ||
        PPAML_UNLIKELY(atomic_load_explicit(phase->gate, memory_order_relaxed) != recorder->gate))
        return record_in_full(phase, code, size);

    /* The watch comes after the clock, so that it vouches for the counters as of that moment. */
    uint64_t now = ppaml_clock_cpu_ticks(), passed = now - recorder->last_ticks;
    if (PPAML_UNLIKELY(!ppaml_watch_is_still(&recorder->watch)))
        return record_in_full(phase, code, size);
    uint32_t tag = phase->short_tags[code == PPAML_RECORD_STOP];
    if (PPAML_LIKELY(passed <= UINT8_MAX))
        return record_short(recorder, now, (uint32_t)passed << 8 | tag, 2);
    if (passed < PPAML_SHORT_TICKS)
        return record_short(recorder, now, (uint32_t)passed << 8 | tag | PPAML_SHORT_WIDE, 4);
    return record_in_full(phase, code, size);
}

int ppaml_phase_start(ppaml_phase_t *phase)
{
    return transition(phase, PPAML_RECORD_START, 0);
}

int ppaml_phase_start_sized(ppaml_phase_t *phase, uint64_t size)
{
    return transition(phase, PPAML_RECORD_SIZED_START, size);
}

int ppaml_phase_stop(ppaml_phase_t *phase)
{
    return transition(phase, PPAML_RECORD_STOP, 0);
}
