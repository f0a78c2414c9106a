/* Each recorder has a path: the cheapest function that writes its thread's transitions, given its
 * clock, counters and filters. A path hands whatever it did not expect to record_in_full, or to
 * admit if the tracer's gate has changed. */
#include "record/transition.h"

#include "record/threads.h"

#define PATH_PARAMETERS                                                         \
    const struct ppaml_phase *phase, enum ppaml_transition kind, uint64_t size, \
        struct ppaml_recorder *recorder
#define PATH_ARGUMENTS phase, kind, size, recorder

static int admit(const struct ppaml_phase *phase, enum ppaml_transition kind, uint64_t size);

PPAML_INLINE int leave(void)
{
    ppaml_thread_set_busy(false);
    return 0;
}

static PPAML_COLD int turn_over(struct ppaml_recorder *recorder)
{
    ppaml_recorder_turn_over(recorder);
    return leave();
}

PPAML_INLINE bool gate_is_open(const struct ppaml_phase *phase,
                               const struct ppaml_recorder *recorder)
{
    return atomic_load_explicit(&phase->tracer->gate, memory_order_relaxed) == recorder->gate;
}

/* Publishes the record that takes `bytes` at the cursor, with its size if it has one. Room is made
 * after a record and not before, so that a stop has read its counters by then. */
PPAML_INLINE int publish(struct ppaml_recorder *recorder, struct ppaml_lane_cursor cursor,
                         size_t bytes, enum ppaml_transition kind, uint64_t size)
{
    uint64_t step = bytes + PPAML_STATE_EVENT;
    if (kind == PPAML_SIZED_START) {
        cursor.at[bytes] = PPAML_CODE_SIZE;
        step = (uint64_t)(ppaml_put_number(cursor.at + bytes + 1, size) - cursor.at) +
               2 * PPAML_STATE_EVENT;
    }
    return PPAML_UNLIKELY(ppaml_lane_step(&recorder->lane, cursor, step)) ? turn_over(recorder)
                                                                          : leave();
}

/* ---- The paths ---- */

static PPAML_NOINLINE int record_in_full(PATH_PARAMETERS)
{
    static const uint8_t codes[] = {[PPAML_START] = PPAML_CODE_START,
                                    [PPAML_STOP] = PPAML_CODE_STOP,
                                    [PPAML_SIZED_START] = PPAML_CODE_SIZED_START};
    uint8_t *at = ppaml_put_number(ppaml_recorder_stamp(recorder, codes[kind]), phase->number);
    if (kind == PPAML_SIZED_START)
        ppaml_recorder_commit(recorder, ppaml_put_halves(at, size), 2);
    else
        ppaml_recorder_commit(recorder, at, 1);
    return ppaml_lane_lacks_room(&recorder->lane, 0) ? turn_over(recorder) : leave();
}

/* For counters that need a system call, or a clock that does. */
PPAML_INLINE int path_general(PATH_PARAMETERS)
{
    return gate_is_open(phase, recorder) ? record_in_full(PATH_ARGUMENTS)
                                         : admit(phase, kind, size);
}

PPAML_INLINE int put_transition(struct ppaml_recorder *recorder, uint64_t word, size_t bytes,
                                enum ppaml_transition kind, uint64_t size)
{
    struct ppaml_lane_cursor cursor = ppaml_lane_cursor(&recorder->lane);
    ppaml_put_word(cursor.at, word);
    return publish(recorder, cursor, bytes, kind, size);
}

/* For one that comes too long after the previous record for its shortest form. */
static PPAML_NOINLINE int record_late(PATH_PARAMETERS, uint64_t passed)
{
    uint64_t word;
    size_t bytes = ppaml_longer_form(&word, phase->number, kind & PPAML_STOP, passed);
    if (PPAML_UNLIKELY(!bytes))
        return record_in_full(PATH_ARGUMENTS);
    recorder->last_ticks += passed;
    return put_transition(recorder, word, bytes, kind, size);
}

/* For counters that seldom move. The watch comes after the clock, so that it vouches for them as of
 * that moment. */
PPAML_INLINE int record_watched(PATH_PARAMETERS, uint64_t now)
{
    if (PPAML_UNLIKELY(!ppaml_probe_is_still(&recorder->probe) || size > PPAML_NUMBER_MAX))
        return record_in_full(PATH_ARGUMENTS);
    uint64_t passed = now - recorder->last_ticks;
    if (PPAML_UNLIKELY(passed >= phase->form.tick_limit))
        return record_late(PATH_ARGUMENTS, passed);
    recorder->last_ticks = now;
    return put_transition(recorder, passed << 8 | phase->form.tags[kind & PPAML_STOP],
                          phase->form.bytes, kind, size);
}

/* This looks at the gate after the clock: what comes before a fence is waited for, and what comes
 * after it runs while the clock is read. */
PPAML_INLINE int pass_watched(PATH_PARAMETERS, uint64_t now)
{
    return PPAML_LIKELY(gate_is_open(phase, recorder)) ? record_watched(PATH_ARGUMENTS, now)
                                                       : admit(phase, kind, size);
}

PPAML_INLINE int path_watched(PATH_PARAMETERS)
{
    if (PPAML_LIKELY(recorder->path == PPAML_PATH_ORDERED))
        ppaml_clock_fence();
    return pass_watched(PATH_ARGUMENTS, ppaml_clock_cpu_ticks());
}

/* clock_gettime has a fence of its own. */
PPAML_INLINE int path_system_clock(PATH_PARAMETERS)
{
    return pass_watched(PATH_ARGUMENTS, ppaml_clock_ns(CLOCK_MONOTONIC));
}

/* Each of these two stores the counters that are in registers, and moves `at` past them. */
PPAML_INLINE bool put_registers(uint8_t **at, struct ppaml_probe *probe)
{
    const struct ppaml_probe_register *next = probe->registers;
    struct ppaml_probe_register counter = *next, leader = counter;
    do {
        uint64_t count;
        if (PPAML_UNLIKELY(!ppaml_page_read_again(counter.page, counter.unused_bits, &count)))
            return false;
        ppaml_put_word(*at, count);
        *at += PPAML_REGISTER_BYTES;
    } while ((counter = *++next).page);
    return ppaml_page_always_ran(leader.page);
}

PPAML_INLINE bool put_sums(uint8_t **at, struct ppaml_probe *probe)
{
    if (!ppaml_probe_read_registers(probe))
        return false;
    for (uint32_t rest = probe->in_registers; rest; rest &= rest - 1, *at += PPAML_REGISTER_BYTES)
        ppaml_put_word(*at, ppaml_probe_total(probe, (size_t)__builtin_ctz(rest)));
    return true;
}

/* Every transition runs the same instructions here, so counts of them are exact. Only a path that
 * `watches` serves the fast clock. */
PPAML_INLINE int record_counted(PATH_PARAMETERS, bool sums, bool watches)
{
    struct ppaml_lane_cursor cursor = ppaml_lane_cursor(&recorder->lane);
    uint8_t *end = cursor.at + sizeof(uint64_t);
    if (!watches || PPAML_LIKELY(recorder->is_ordered))
        ppaml_clock_fence();
    if (PPAML_UNLIKELY(
            !(sums ? put_sums(&end, &recorder->probe) : put_registers(&end, &recorder->probe))))
        return record_in_full(PATH_ARGUMENTS);
    uint64_t now = ppaml_clock_cpu_ticks(), passed = now - recorder->last_ticks;
    uint64_t excess = passed >> PPAML_REGISTERS_TICK_BITS | phase->number / PPAML_REGISTERS_PHASES |
                      size / (PPAML_NUMBER_MAX + 1);
    if (PPAML_UNLIKELY(excess || (watches && !ppaml_probe_is_still(&recorder->probe))))
        return record_in_full(PATH_ARGUMENTS);
    recorder->last_ticks = now;
    ppaml_put_word(cursor.at, ppaml_registers_form(phase->number, kind & PPAML_STOP, passed));
    return publish(recorder, cursor, (size_t)(end - cursor.at), kind, size);
}

PPAML_INLINE int pass_counted(PATH_PARAMETERS, bool sums, bool watches)
{
    return PPAML_LIKELY(gate_is_open(phase, recorder))
               ? record_counted(PATH_ARGUMENTS, sums, watches)
               : admit(phase, kind, size);
}

PPAML_INLINE int path_registers(PATH_PARAMETERS)
{
    return pass_counted(PATH_ARGUMENTS, false, false);
}

PPAML_INLINE int path_watched_registers(PATH_PARAMETERS)
{
    return pass_counted(PATH_ARGUMENTS, false, true);
}

PPAML_INLINE int path_sums(PATH_PARAMETERS)
{
    return pass_counted(PATH_ARGUMENTS, true, true);
}

/* Under a pause or max_depth. A call that is left out reads no clock. */
static PPAML_NOINLINE int path_filtered(PATH_PARAMETERS)
{
    if (!gate_is_open(phase, recorder))
        return admit(phase, kind, size);
    if (ppaml_recorder_leaves_out(recorder, phase->number, kind == PPAML_STOP))
        return leave();
    /* The filter has counted the call, so it must not go back to admit. */
    enum ppaml_probe_need need = recorder->probe.need;
    if (need == PPAML_NEEDS_READ || !recorder->clock->in_cpu)
        return record_in_full(PATH_ARGUMENTS);
    if (need != PPAML_NEEDS_WATCH)
        return record_counted(PATH_ARGUMENTS, need == PPAML_NEEDS_SUMS, true);
    if (recorder->is_ordered)
        ppaml_clock_fence();
    return record_watched(PATH_ARGUMENTS, ppaml_clock_cpu_ticks());
}

PPAML_INLINE int leave_out_deep(PATH_PARAMETERS)
{
    struct ppaml_filter *filter = &recorder->filter;
    bool stop = kind & PPAML_STOP;
    if (PPAML_UNLIKELY(!gate_is_open(phase, recorder) || phase->number >= filter->capacity ||
                       (stop && !filter->phases[phase->number].hidden)))
        return path_filtered(PATH_ARGUMENTS);
    /* The phase need not be listed, since under max_depth every path asks the filter. */
    struct ppaml_filtered_phase *calls = &filter->phases[phase->number];
    ppaml_filter_count(filter, phase->number, stop);
    calls->hidden += stop ? -1 : 1;
    recorder->lane.header->deep_calls += !stop;
    recorder->skipped++;
    return leave();
}

/* Under max_depth alone, with the watch and the CPU's clock. */
PPAML_INLINE int path_shallow(PATH_PARAMETERS)
{
    struct ppaml_filter *filter = &recorder->filter;
    bool stop = kind & PPAML_STOP;
    if (PPAML_UNLIKELY(filter->depth + !stop > recorder->max_depth))
        return leave_out_deep(PATH_ARGUMENTS);
    if (PPAML_LIKELY(recorder->is_ordered))
        ppaml_clock_fence();
    uint64_t now = ppaml_clock_cpu_ticks();
    if (PPAML_UNLIKELY(!gate_is_open(phase, recorder) || phase->number >= filter->capacity ||
                       recorder->skipped | filter->phases[phase->number].hidden))
        return path_filtered(PATH_ARGUMENTS);
    ppaml_filter_count(filter, phase->number, stop);
    return record_watched(PATH_ARGUMENTS, now);
}

/* A call that a pause or max_depth leaves out is not counted here. */
PPAML_INLINE bool count_call(const struct ppaml_phase *phase, struct ppaml_watched_phase *calls,
                             const struct ppaml_recorder *recorder)
{
    if (phase->is_always_timed ||
        (recorder->timed_path != PPAML_PATH_ORDERED &&
         (recorder->paused || recorder->filter.depth >= (recorder->max_depth ?: 1))))
        return false;
    atomic_store_explicit(&calls->slot->calls,
                          atomic_load_explicit(&calls->slot->calls, memory_order_relaxed) + 1,
                          memory_order_relaxed);
    return true;
}

/* A call that was open when its phase was throttled gets its stop. */
PPAML_INLINE bool is_only_counted(const struct ppaml_phase *phase, bool stop,
                                  struct ppaml_recorder *recorder)
{
    struct ppaml_watched_phase *calls = ppaml_throttled(&recorder->throttle, phase->number);
    if (!calls || !(stop ? calls->open : count_call(phase, calls, recorder)))
        return false;
    calls->open += stop ? -1 : 1;
    recorder->skipped++;
    return true;
}

static int take_timed_path(PATH_PARAMETERS);

PPAML_INLINE int path_throttled(PATH_PARAMETERS)
{
    if (PPAML_UNLIKELY(!gate_is_open(phase, recorder)))
        return admit(phase, kind, size);
    if (is_only_counted(phase, kind & PPAML_STOP, recorder))
        return leave();
    if (PPAML_UNLIKELY(recorder->timed_path < PPAML_PATH_FAST))
        return take_timed_path(PATH_ARGUMENTS);
    ppaml_recorder_write_skipped(recorder);
    if (PPAML_LIKELY(recorder->is_ordered))
        ppaml_clock_fence();
    return record_watched(PATH_ARGUMENTS, ppaml_clock_cpu_ticks());
}

PPAML_INLINE int path_unchosen(PATH_PARAMETERS)
{
    (void)recorder;
    return admit(phase, kind, size);
}

/* ---- Choosing ---- */

/* Each path is compiled once for each kind of transition. */
#define DEFINE_PATH(name)                                                                  \
    static PPAML_NOINLINE int name##_start(const struct ppaml_phase *phase,                \
                                           struct ppaml_recorder *recorder, uint64_t size) \
    {                                                                                      \
        (void)size;                                                                        \
        return path_##name(phase, PPAML_START, 0, recorder);                               \
    }                                                                                      \
    static PPAML_NOINLINE int name##_stop(const struct ppaml_phase *phase,                 \
                                          struct ppaml_recorder *recorder, uint64_t size)  \
    {                                                                                      \
        (void)size;                                                                        \
        return path_##name(phase, PPAML_STOP, 0, recorder);                                \
    }                                                                                      \
    static PPAML_NOINLINE int name##_sized(const struct ppaml_phase *phase,                \
                                           struct ppaml_recorder *recorder, uint64_t size) \
    {                                                                                      \
        return path_##name(phase, PPAML_SIZED_START, size, recorder);                      \
    }
#define PATH(name)                                                \
    {                                                             \
        [PPAML_START] = name##_start, [PPAML_STOP] = name##_stop, \
        [PPAML_SIZED_START] = name##_sized                        \
    }

DEFINE_PATH(unchosen)
DEFINE_PATH(system_clock)
DEFINE_PATH(registers)
DEFINE_PATH(watched_registers)
DEFINE_PATH(sums)
DEFINE_PATH(general)
DEFINE_PATH(filtered)
DEFINE_PATH(shallow)
DEFINE_PATH(throttled)

static int (*const paths[][PPAML_SIZED_START + 1])(const struct ppaml_phase *,
                                                   struct ppaml_recorder *, uint64_t) = {
    [PPAML_PATH_UNCHOSEN] = PATH(unchosen),
    [PPAML_PATH_SYSTEM_CLOCK] = PATH(system_clock),
    [PPAML_PATH_REGISTERS] = PATH(registers),
    [PPAML_PATH_WATCHED_REGISTERS] = PATH(watched_registers),
    [PPAML_PATH_SUMS] = PATH(sums),
    [PPAML_PATH_GENERAL] = PATH(general),
    [PPAML_PATH_FILTERED] = PATH(filtered),
    [PPAML_PATH_SHALLOW] = PATH(shallow),
    [PPAML_PATH_THROTTLED] = PATH(throttled),
};

/* The paths that ask a filter tell of the skipped transitions themselves. */
static int take_timed_path(PATH_PARAMETERS)
{
    if (!recorder->paused && !recorder->max_depth)
        ppaml_recorder_write_skipped(recorder);
    return paths[recorder->timed_path][kind](phase, recorder, size);
}

/* The two commonest paths are inlined in the public functions, and the next needs no table. */
PPAML_INLINE int take_path(PATH_PARAMETERS)
{
    if (PPAML_LIKELY(recorder->path >= PPAML_PATH_FAST))
        return path_watched(PATH_ARGUMENTS);
    if (PPAML_LIKELY(recorder->path == PPAML_PATH_REGISTERS))
        return paths[PPAML_PATH_REGISTERS][kind](phase, recorder, size);
    return paths[recorder->path][kind](phase, recorder, size);
}

static enum ppaml_path cheapest_path(const struct ppaml_recorder *recorder)
{
    enum ppaml_probe_need need = recorder->probe.need;
    bool in_cpu = recorder->clock->in_cpu;
    if (recorder->paused)
        return PPAML_PATH_FILTERED;
    if (recorder->max_depth)
        return in_cpu && need == PPAML_NEEDS_WATCH ? PPAML_PATH_SHALLOW : PPAML_PATH_FILTERED;
    if (need == PPAML_NEEDS_WATCH && !in_cpu)
        return PPAML_PATH_SYSTEM_CLOCK;
    if (need == PPAML_NEEDS_WATCH)
        return recorder->is_ordered ? PPAML_PATH_ORDERED : PPAML_PATH_FAST;
    if (!in_cpu || need == PPAML_NEEDS_READ)
        return PPAML_PATH_GENERAL;
    if (need == PPAML_NEEDS_SUMS)
        return PPAML_PATH_SUMS;
    bool watches = recorder->probe.faults_group || recorder->probe.switches_group;
    return watches || !recorder->is_ordered ? PPAML_PATH_WATCHED_REGISTERS : PPAML_PATH_REGISTERS;
}

struct ppaml_recorder *ppaml_transition_admit(struct ppaml_tracer *tracer)
{
    struct ppaml_recorder *recorder = ppaml_thread_recorder(tracer);
    if (!recorder) {
        ppaml_tracer_count_lost(tracer, false);
        return NULL;
    }
    unsigned modes = ppaml_tracer_modes(tracer);
    bool paused = modes & PPAML_PAUSED;
    if (paused != recorder->paused && !(modes & PPAML_STOPPED))
        ppaml_recorder_follow_pause(recorder, paused);
    if ((modes & PPAML_STOPPED || recorder->dropping) && ppaml_recorder_drop(recorder))
        return NULL;
    recorder->gate = (uintptr_t)tracer + (recorder->paused ? PPAML_PAUSED : 0);
    recorder->timed_path = cheapest_path(recorder);
    recorder->path = recorder->throttle.has_throttled ? PPAML_PATH_THROTTLED : recorder->timed_path;
    return recorder;
}

/* For a transition that meets anything unusual. */
static PPAML_NOINLINE int admit(const struct ppaml_phase *phase, enum ppaml_transition kind,
                                uint64_t size)
{
    struct ppaml_tracer *tracer = phase->tracer;
    if (ppaml_tracer_is_foreign(tracer)) {
        leave();
        return tracer->owner->make_transition(phase, kind, size);
    }
    if (tracer->host && !ppaml_tracer_is_open(tracer))
        return leave();
    struct ppaml_recorder *recorder = ppaml_transition_admit(ppaml_tracer_host(tracer));
    if (!recorder)
        return leave();
    if (!tracer->host)
        return take_path(PATH_ARGUMENTS);
    if (ppaml_recorder_adopter_leaves_out(recorder, phase, kind == PPAML_STOP))
        return leave();
    struct ppaml_phase hosts = *phase;
    hosts.tracer = tracer->host;
    return take_path(&hosts, kind, size, recorder);
}

static PPAML_COLD int count_interrupting(const struct ppaml_phase *phase,
                                         enum ppaml_transition kind, uint64_t size)
{
    if (ppaml_tracer_is_foreign(phase->tracer))
        return phase->tracer->owner->make_transition(phase, kind, size);
    if (ppaml_tracer_is_open(phase->tracer))
        ppaml_tracer_count_lost(ppaml_tracer_host(phase->tracer), true);
    return 0;
}

PPAML_INLINE int make(const struct ppaml_phase *phase, enum ppaml_transition kind, uint64_t size)
{
    if (!phase)
        return 0;
    if (PPAML_UNLIKELY(ppaml_self.busy))
        return count_interrupting(phase, kind, size);
    ppaml_thread_set_busy(true);
    return take_path(phase, kind, size, ppaml_self.current);
}

int ppaml_transition_make(const struct ppaml_phase *phase, enum ppaml_transition kind,
                          uint64_t size)
{
    return make(phase, kind, size);
}

int ppaml_transition_start(const ppaml_phase_t *handle)
{
    return make(ppaml_phase_of(handle), PPAML_START, 0);
}

int ppaml_transition_stop(const ppaml_phase_t *handle)
{
    return make(ppaml_phase_of(handle), PPAML_STOP, 0);
}

int ppaml_transition_start_or_count(const ppaml_phase_t *handle)
{
    const struct ppaml_phase *phase = ppaml_phase_of(handle);
    if (PPAML_UNLIKELY(!phase || ppaml_self.busy))
        return phase ? count_interrupting(phase, PPAML_START, 0) : 1;
    ppaml_thread_set_busy(true);
    struct ppaml_recorder *recorder = ppaml_self.current;
    if (recorder->path == PPAML_PATH_THROTTLED && PPAML_LIKELY(gate_is_open(phase, recorder))) {
        struct ppaml_watched_phase *calls = ppaml_throttled(&recorder->throttle, phase->number);
        if (calls && count_call(phase, calls, recorder)) {
            recorder->skipped += 2;
            return leave() + 1;
        }
    }
    return take_path(phase, PPAML_START, 0, recorder);
}

int ppaml_phase_start(ppaml_phase_t *handle)
{
    return make(ppaml_phase_of(handle), PPAML_START, 0);
}

int ppaml_phase_start_sized(ppaml_phase_t *handle, uint64_t size)
{
    return make(ppaml_phase_of(handle), PPAML_SIZED_START, size);
}

int ppaml_phase_stop(ppaml_phase_t *handle)
{
    return make(ppaml_phase_of(handle), PPAML_STOP, 0);
}
