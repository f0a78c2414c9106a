#include "record/calibrate.h"

#include "base/shield.h"
#include "record/threads.h"

#include <stdlib.h>

enum {
    CALLS = 64,
    ROUNDS_MIN = 2,
    ROUNDS_MAX = 16,
    TIME_NS = 500000,
    SCRATCH_BYTES = (2 * CALLS + 4) * PPAML_STEP_BYTES_MAX,
};

static void keep_least(double *least, double value, bool is_first)
{
    if (is_first || value < *least)
        *least = value;
}

/* The least of several rounds, since an interruption only ever adds. */
static void measure(struct ppaml_recorder *recorder, struct ppaml_transition_cost *cost)
{
    struct ppaml_phase phase = {.gate = &recorder->tracer->gate, .tracer = recorder->tracer};
    ppaml_phase_t handle = {.private_state = &phase};
    uint64_t began = ppaml_clock_ns(CLOCK_MONOTONIC);
    for (int round = 0; round < ROUNDS_MAX; round++) {
        recorder->lane.state = 0;
        ppaml_phase_start_sized(&handle, 0);
        ppaml_phase_stop(&handle);
        uint64_t ticks = recorder->last_ticks, counts[PPAML_MAX_TRACED];
        memcpy(counts, recorder->written, recorder->counters * sizeof *counts);
        for (int call = 0; call < CALLS; call++) {
            ppaml_phase_start(&handle);
            ppaml_phase_stop(&handle);
        }
        double seconds = (double)(recorder->last_ticks - ticks) / recorder->clock->ticks_per_second;
        keep_least(&cost->ns, 1e9 * seconds / (2 * CALLS), round == 0);
        for (size_t i = 0; i < recorder->counters; i++)
            keep_least(&cost->counts[i], (double)(recorder->written[i] - counts[i]) / (2 * CALLS),
                       round == 0);
        if (round + 1 >= ROUNDS_MIN && ppaml_clock_ns(CLOCK_MONOTONIC) - began > TIME_NS)
            break;
    }
}

struct ppaml_transition_cost ppaml_calibrate(struct ppaml_tracer *tracer)
{
    struct ppaml_transition_cost cost = {0};
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    struct ppaml_buffer_header *scratch = malloc(sizeof *scratch + SCRATCH_BYTES);
    struct ppaml_recorder *recorder = scratch ? ppaml_recorder_create(tracer) : NULL;
    if (recorder) {
        recorder->lane.header = scratch;
        recorder->lane.limit = SCRATCH_BYTES;
        ppaml_recorder_start_counting(recorder);
        ppaml_recorder_set_gate(recorder);
        struct ppaml_thread real = ppaml_self;
        ppaml_self = (struct ppaml_thread){.current = recorder, .recorders = recorder};
        measure(recorder, &cost);
        ppaml_self = real;
        for (size_t i = 0; i < recorder->counters; i++)
            if (ppaml_traced_events_counter(tracer->recording->events, i)->follows_clock)
                cost.counts[i] = cost.ns;
        ppaml_recorder_destroy(recorder);
    }
    free(scratch);
    ppaml_shield_lower(&shield);
    return cost;
}
