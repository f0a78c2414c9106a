#include "record/calibrate.h"

#include "base/pages.h"
#include "base/shield.h"
#include "record/threads.h"

#include <sys/param.h>

enum {
    CALLS = 64,
    ROUNDS_MIN = 2,
    ROUNDS_MAX = 16,
    TIME_NS = 200000, /* for each kind of call */
    SCRATCH_BYTES = (2 * CALLS + 8) * PPAML_STEP_BYTES_MAX,
};

struct usage {
    uint64_t ticks, counts[PPAML_MAX_TRACED];
};

static void read_usage(struct ppaml_recorder *recorder, struct usage *usage)
{
    if (recorder->probe.is_open)
        ppaml_probe_read(&recorder->probe);
    for (size_t i = 0; i < recorder->counters; i++)
        usage->counts[i] = ppaml_probe_total(&recorder->probe, i);
    ppaml_clock_fence();
    usage->ticks = ppaml_clock_ticks(recorder->clock);
}

/* Lowers `least` to what so many calls take, with the measuring itself. */
static PPAML_NOINLINE void time_calls(struct ppaml_recorder *recorder, bool sized, int calls,
                                      struct usage *least)
{
    struct ppaml_phase phase = ppaml_phase_make(recorder->tracer, 0);
    ppaml_phase_t handle = {.private_state = &phase};
    struct usage before, after;
    recorder->lane.state = 0;
    ppaml_phase_start(&handle); /* this one chooses the path */
    ppaml_phase_stop(&handle);
    read_usage(recorder, &before);
    for (int call = 0; sized && call < calls; call++) {
        ppaml_phase_start_sized(&handle, (uint64_t)call);
        ppaml_phase_stop(&handle);
    }
    for (int call = 0; !sized && call < calls; call++) {
        ppaml_phase_start(&handle);
        ppaml_phase_stop(&handle);
    }
    read_usage(recorder, &after);
    least->ticks = MIN(least->ticks, after.ticks - before.ticks);
    for (size_t i = 0; i < recorder->counters; i++)
        least->counts[i] = MIN(least->counts[i], after.counts[i] - before.counts[i]);
}

static double per_transition(uint64_t with_calls, uint64_t without)
{
    return with_calls > without ? (double)(with_calls - without) / (2 * CALLS) : 0;
}

/* Gives a transition's nanoseconds: the least of several rounds, since an interruption only ever
 * adds. `counts` may be NULL. */
static double measure(struct ppaml_recorder *recorder, bool sized, double *counts)
{
    struct usage with_calls, without;
    without = *(struct usage *)memset(&with_calls, 0xFF, sizeof with_calls);
    uint64_t deadline = ppaml_clock_ns(CLOCK_MONOTONIC) + TIME_NS;
    for (int round = 0; round < ROUNDS_MAX; round++) {
        if (round >= ROUNDS_MIN && ppaml_clock_ns(CLOCK_MONOTONIC) > deadline)
            break;
        time_calls(recorder, sized, CALLS, &with_calls);
        time_calls(recorder, sized, 0, &without);
    }
    for (size_t i = 0; counts && i < recorder->counters; i++)
        counts[i] = per_transition(with_calls.counts[i], without.counts[i]);
    return 1e9 * per_transition(with_calls.ticks, without.ticks) /
           (double)recorder->clock->ticks_per_second;
}

static void measure_all(struct ppaml_recorder *recorder, struct ppaml_transition_cost *cost)
{
    struct ppaml_tracer *tracer = recorder->tracer;
    cost->ns = measure(recorder, false, cost->counts);
    double sized_ns = measure(recorder, true, NULL);
    cost->further.size_ns = 2 * MAX(sized_ns - cost->ns, 0);
    /* Leave the calls out in the way that the run is likeliest to. */
    if (recorder->max_depth)
        recorder->filter.depth = recorder->max_depth;
    else
        atomic_fetch_or(&tracer->gate, PPAML_PAUSED);
    cost->further.skip_ns = measure(recorder, false, NULL);
    atomic_fetch_and(&tracer->gate, ~(uintptr_t)PPAML_PAUSED);
    for (size_t i = 0; i < recorder->counters; i++)
        if (ppaml_traced_events_counter(tracer->recording->events, i)->follows_clock)
            cost->counts[i] = cost->ns;
}

struct ppaml_transition_cost ppaml_calibrate(struct ppaml_tracer *tracer)
{
    struct ppaml_transition_cost cost = {0};
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    struct ppaml_buffer_header *scratch = ppaml_pages_take(sizeof *scratch + SCRATCH_BYTES);
    struct ppaml_recorder *recorder = scratch ? ppaml_recorder_create(tracer) : NULL;
    if (recorder) {
        recorder->lane.header = scratch;
        recorder->lane.limit = SCRATCH_BYTES;
        ppaml_recorder_start_counting(recorder);
        struct ppaml_thread real = ppaml_self;
        ppaml_self = (struct ppaml_thread){.current = recorder, .recorders = recorder};
        measure_all(recorder, &cost);
        ppaml_self = real;
        ppaml_recorder_destroy(recorder);
    }
    ppaml_pages_give_back(scratch, sizeof *scratch + SCRATCH_BYTES);
    ppaml_shield_lower(&shield);
    return cost;
}
