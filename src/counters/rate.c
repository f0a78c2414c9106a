#include "counters/rate.h"

#include "base/clock.h"
#include "counters/advice.h"
#include "counters/trial.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct thread_rate {
    pid_t process;
    enum ppaml_rate_unit unit;
    struct ppaml_rate_reading previous;
    struct ppaml_trial trial;
    char events[]; /* as typed */
};

static pthread_key_t rate_key;
static int key_error;

static void free_rate(void *pointer)
{
    struct thread_rate *state = pointer;
    ppaml_trial_close_meter(&state->trial, state->process != getpid());
    ppaml_trial_free(&state->trial);
    free(state);
}

static void make_key(void)
{
    key_error = pthread_key_create(&rate_key, free_rate);
}

static struct thread_rate *current_rate(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    return key_error ? NULL : pthread_getspecific(rate_key);
}

int ppaml_rate_stop(void)
{
    PPAML_KEEP_ERRNO();
    struct thread_rate *state = current_rate();
    if (state) {
        pthread_setspecific(rate_key, NULL);
        free_rate(state);
    }
    return 0;
}

ppaml_rate_t ppaml_rate_between(const struct ppaml_rate_reading *before,
                                const struct ppaml_rate_reading *after, enum ppaml_rate_unit unit)
{
    ppaml_rate_t rate = {.real_seconds = (double)(after->real_ns - before->real_ns) / 1e9,
                         .cpu_seconds = (double)(after->cpu_ns - before->cpu_ns) / 1e9,
                         .count = after->count - before->count};
    double divisor = unit == PPAML_PER_CYCLE        ? (double)(after->cycles - before->cycles)
                     : unit == PPAML_PER_CPU_SECOND ? rate.cpu_seconds
                                                    : rate.cpu_seconds * 1e6;
    rate.rate = divisor > 0 ? (double)rate.count / divisor : 0;
    return rate;
}

static int take_reading(const struct thread_rate *state, struct ppaml_rate_reading *reading)
{
    const struct ppaml_meter *meter = state->trial.meter;
    *reading = (struct ppaml_rate_reading){.real_ns = ppaml_clock_ns(CLOCK_MONOTONIC),
                                           .cpu_ns = ppaml_clock_ns(CLOCK_THREAD_CPUTIME_ID)};
    /* A rate has one group: a single event, or instructions with cycles. */
    struct ppaml_group *group = meter->groups;
    int status = group->plan.method == PPAML_BY_CLOCK ? ppaml_group_ask_kernel(group)
                                                      : ppaml_group_read(group);
    if (status)
        return ppaml_fail(ENODATA, "%s has no count: %s", state->events,
                          ppaml_advice_on_loss(-status));
    reading->count = meter->totals[0];
    reading->cycles = state->unit == PPAML_PER_CYCLE ? meter->totals[1] : 0;
    return 0;
}

static int open_counters(struct thread_rate *state)
{
    struct ppaml_trial *trial = &state->trial;
    int status = ppaml_list_parse(&trial->events, state->events);
    if (status)
        return status;
    if (state->unit != PPAML_PER_CYCLE && trial->events.count != 1)
        return ppaml_fail(EINVAL, "a rate is of one event; name one, or open a counter set");
    status = ppaml_trial_run(trial, true);
    return status || !trial->status ? status : ppaml_fail(-trial->status, "%s", trial->problem);
}

static int begin(const char *events, enum ppaml_rate_unit unit)
{
    size_t size = strlen(events) + 1;
    struct thread_rate *state = calloc(1, sizeof *state + size);
    if (!state || key_error || pthread_setspecific(rate_key, state) != 0) {
        free(state);
        return ppaml_fail_memory();
    }
    state->process = getpid();
    state->unit = unit;
    memcpy(state->events, events, size);
    int status = open_counters(state);
    return status ? status : take_reading(state, &state->previous);
}

static int go_on(struct thread_rate *state, ppaml_rate_t *rate)
{
    struct ppaml_rate_reading now;
    int status = take_reading(state, &now);
    if (status)
        return status;
    *rate = ppaml_rate_between(&state->previous, &now, state->unit);
    state->previous = now;
    return 0;
}

/* `events` is NULL if the caller's argument was bad. */
static int measure_rate(const char *events, enum ppaml_rate_unit unit, ppaml_rate_t *rate)
{
    PPAML_KEEP_ERRNO();
    if (!rate)
        return ppaml_fail(EINVAL, "there is no place for the rate; pass its address");
    *rate = (ppaml_rate_t){0};
    if (!events)
        return ppaml_fail(EINVAL, "no event is named; pass a name, or a PPAML_PRECISION_ value");
    struct thread_rate *state = current_rate();
    bool goes_on = state && state->process == getpid() && state->unit == unit &&
                   strcmp(state->events, events) == 0;
    if (!goes_on)
        ppaml_rate_stop();
    int status = goes_on ? go_on(state, rate) : begin(events, unit);
    if (status)
        ppaml_rate_stop();
    return status;
}

int ppaml_flops_rate(ppaml_precision_t precision, ppaml_rate_t *rate)
{
    static const char *const names[] = {"flops", "flops-sp", "flops-dp"};
    return measure_rate((size_t)precision < PPAML_LENGTH(names) ? names[precision] : NULL,
                        PPAML_MILLIONS_PER_CPU_SECOND, rate);
}

int ppaml_ipc_rate(ppaml_rate_t *rate)
{
    return measure_rate("instructions,cycles", PPAML_PER_CYCLE, rate);
}

int ppaml_event_rate(const char *event, ppaml_rate_t *rate)
{
    return measure_rate(event, PPAML_PER_CPU_SECOND, rate);
}
