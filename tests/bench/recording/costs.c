/* Costs that an average over a long run hides.
 *
 * usage: costs FOLDER [empty] */
#include "base/clock.h"
#include "empty.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    INERT_CALLS = 20000000,
    TIMED_CALLS = 4000000,
    THREADS = 21
};

static ppaml_tracer_t tracer;
static ppaml_phase_t phase;

static uint64_t now(void)
{
    return ppaml_clock_ns(CLOCK_MONOTONIC);
}

static void open_tracer(const char *folder, const char *name, const char *settings)
{
    char base[4096];
    snprintf(base, sizeof base, "%s/%s", folder, name);
    if (ppaml_tracer_init_with(&tracer, base, settings) || ppaml_phase_init(&tracer, &phase, "f"))
        exit(1);
}

static int compare(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static double quantile(uint32_t *samples, size_t count, double fraction)
{
    qsort(samples, count, sizeof *samples, compare);
    return samples[(size_t)(fraction * (double)count)];
}

#define TIME_PAIRS(label, start, stop)                                  \
    do {                                                                \
        uint64_t from = now();                                          \
        for (int i = 0; i < INERT_CALLS / 2; i++) {                     \
            start(&phase);                                              \
            stop(&phase);                                               \
        }                                                               \
        printf("%s=%f\n", label, (double)(now() - from) / INERT_CALLS); \
    } while (0)

static void time_inert_calls(const char *folder, const char *label, const char *settings)
{
    open_tracer(folder, label, settings);
    TIME_PAIRS(label, ppaml_phase_start, ppaml_phase_stop);
    ppaml_tracer_done(&tracer);
}

/* Each sample includes one read of the clock. */
static void time_each_transition(void)
{
    static uint32_t samples[TIMED_CALLS];
    for (size_t i = 0; i < TIMED_CALLS; i++)
        ((volatile uint32_t *)samples)[i] = 0;
    const struct ppaml_clock *clock = ppaml_clock_get();
    uint64_t before = ppaml_clock_ticks(clock);
    for (size_t i = 0; i < TIMED_CALLS; i++) {
        (void)(i % 2 ? ppaml_phase_stop(&phase) : ppaml_phase_start(&phase));
        uint64_t after = ppaml_clock_ticks(clock);
        samples[i] = (uint32_t)(after - before);
        before = after;
    }
    printf("tail_ns=%f\n",
           quantile(samples, TIMED_CALLS, 0.9999) * 1e9 / (double)clock->ticks_per_second);
}

static pthread_barrier_t all_attached;

/* It stays alive, so that the next thread cannot reuse its buffer. */
static void *time_first_call(void *sample)
{
    uint64_t began = now();
    ppaml_phase_start(&phase);
    __atomic_store_n((uint32_t *)sample, (uint32_t)(now() - began), __ATOMIC_RELEASE);
    ppaml_phase_stop(&phase);
    pthread_barrier_wait(&all_attached);
    return NULL;
}

static void time_new_threads(void)
{
    pthread_t threads[THREADS];
    uint32_t samples[THREADS] = {0};
    pthread_barrier_init(&all_attached, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        if (pthread_create(&threads[i], NULL, time_first_call, &samples[i]) != 0)
            exit(1);
        while (!__atomic_load_n(&samples[i], __ATOMIC_ACQUIRE))
            nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("first_call_us=%f\n", quantile(samples, THREADS, 0.5) / 1e3);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    if (argc > 2) {
        uint64_t began = now();
        open_tracer(argv[1], "empty", NULL);
        ppaml_tracer_done(&tracer);
        printf("empty_trace_ms=%f\n", (double)(now() - began) / 1e6);
        return 0;
    }
    open_tracer(argv[1], "timed", NULL);
    time_each_transition();
    time_new_threads();
    ppaml_tracer_done(&tracer);

    TIME_PAIRS("empty_call_ns", empty_call, empty_call);
    time_inert_calls(argv[1], "disabled_ns", "enable = off");
    time_inert_calls(argv[1], "excluded_ns", "exclude = f");
    return 0;
}
