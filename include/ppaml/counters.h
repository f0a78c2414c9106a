/* Counter sets and rates: event counts inside the program, with no trace. See ppaml-counters(3).
 *
 * Every function gives 0 or a negative errno, and leaves errno alone; ppaml_last_error() explains a
 * failure. An event that is unknown or that this machine lacks is -ENOENT, one that the kernel
 * refuses -EACCES, and too few counters -ENOSPC. None may be called from a signal handler. */
#ifndef PPAML_COUNTERS_H
#define PPAML_COUNTERS_H

#include <ppaml/common.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A set counts the thread that opened it. Any other thread, and a forked child, may only ask for
 * its size and names and close it; the other calls fail there with -EPERM. */
typedef struct ppaml_counters_t ppaml_counters_t;

typedef enum ppaml_precision_t {
    PPAML_PRECISION_ALL = 0,
    PPAML_PRECISION_SINGLE = 1,
    PPAML_PRECISION_DOUBLE = 2
} ppaml_precision_t;

/* What the thread did since its previous rate call. `rate` is 0 where its divisor is. */
typedef struct ppaml_rate_t {
    double real_seconds, cpu_seconds, rate;
    uint64_t count;
} ppaml_rate_t;

#if PPAML_ENABLED

/* Opens a set, stopped and at zero. `events` is a list as `perf stat -e` takes it; NULL means the
 * `events` setting. An event that cannot be counted keeps its place, and its count is absent; the
 * call fails, and sets *counters to NULL, if that goes for every event or the `strict` setting is
 * on. A malformed list is -EINVAL, one of more than 64 events -E2BIG. Since 1.0. */
PPAML_API int ppaml_counters_open(ppaml_counters_t **counters, const char *events);

/* Counts add up over any number of starts and stops. Starting a running set, or stopping a stopped
 * one, does nothing. Since 1.0. */
PPAML_API int ppaml_counters_start(ppaml_counters_t *counters);
PPAML_API int ppaml_counters_stop(ppaml_counters_t *counters);

/* Sets every count to zero. A running set runs on. Since 1.0. */
PPAML_API int ppaml_counters_clear(ppaml_counters_t *counters);

/* Frees the set, which may be NULL. Never fails. Since 1.0. */
PPAML_API int ppaml_counters_close(ppaml_counters_t *counters);

/* The number of events. They are indexed from 0, in the order of the list. Since 1.0. */
PPAML_API int ppaml_counters_size(const ppaml_counters_t *counters, size_t *events);

/* An event's usual name, which lasts as long as the set; NULL for a bad index. Since 1.0. */
PPAML_API const char *ppaml_counters_name(const ppaml_counters_t *counters, size_t index);

/* Sets one count, which goes on from there. A bad index is -EINVAL. Since 1.0. */
PPAML_API int ppaml_counters_preset(ppaml_counters_t *counters, size_t index, uint64_t value);

/* One count, of a running or a stopped set. `coverage`, which may be NULL, is the share of the time
 * in which the event had a counter: at 1 the count is exact, and below it an estimate. A count that
 * is absent is -ENODATA, with both outputs 0; a bad index is -EINVAL. Since 1.0. */
PPAML_API int ppaml_counters_read(ppaml_counters_t *counters, size_t index, uint64_t *value,
                                  double *coverage);

/* Writes a table of each event's name, code, count and status; -EIO if that fails. Since 1.0. */
PPAML_API int ppaml_counters_print(ppaml_counters_t *counters, FILE *file);

/* A thread's first rate call starts counting and gives zeros; each later one reports on the time
 * since the previous. A thread has one rate at a time: asking for another starts afresh. Counts are
 * exact; an interval in which a counter was lost is -ENODATA. On failure *rate is all zeros.
 *
 * `count` is floating-point operations, and `rate` millions of them a CPU second. Since 1.0. */
PPAML_API int ppaml_flops_rate(ppaml_precision_t precision, ppaml_rate_t *rate);

/* `count` is instructions, and `rate` instructions a cycle. Since 1.0. */
PPAML_API int ppaml_ipc_rate(ppaml_rate_t *rate);

/* `count` is events of the one name given, and `rate` events a CPU second. Since 1.0. */
PPAML_API int ppaml_event_rate(const char *event, ppaml_rate_t *rate);

/* Frees the counters of this thread's rate, as the thread's end does. Never fails. Since 1.0. */
PPAML_API int ppaml_rate_stop(void);

#else /* PPAML_DISABLE */

static inline int ppaml_counters_open(ppaml_counters_t **counters, const char *events)
{
    *counters = NULL;
    return (void)events, 0;
}

static inline int ppaml_counters_start(ppaml_counters_t *counters)
{
    return (void)counters, 0;
}

static inline int ppaml_counters_stop(ppaml_counters_t *counters)
{
    return (void)counters, 0;
}

static inline int ppaml_counters_clear(ppaml_counters_t *counters)
{
    return (void)counters, 0;
}

static inline int ppaml_counters_close(ppaml_counters_t *counters)
{
    return (void)counters, 0;
}

static inline int ppaml_counters_size(const ppaml_counters_t *counters, size_t *events)
{
    *events = 0;
    return (void)counters, 0;
}

static inline const char *ppaml_counters_name(const ppaml_counters_t *counters, size_t index)
{
    return (void)counters, (void)index, "";
}

static inline int ppaml_counters_preset(ppaml_counters_t *counters, size_t index, uint64_t value)
{
    return (void)counters, (void)index, (void)value, 0;
}

static inline int ppaml_counters_read(ppaml_counters_t *counters, size_t index, uint64_t *value,
                                      double *coverage)
{
    *value = 0;
    if (coverage)
        *coverage = 0;
    return (void)counters, (void)index, 0;
}

static inline int ppaml_counters_print(ppaml_counters_t *counters, FILE *file)
{
    return (void)counters, (void)file, 0;
}

static inline int ppaml_ipc_rate(ppaml_rate_t *rate)
{
    rate->real_seconds = rate->cpu_seconds = rate->rate = 0;
    rate->count = 0;
    return 0;
}

static inline int ppaml_flops_rate(ppaml_precision_t precision, ppaml_rate_t *rate)
{
    return (void)precision, ppaml_ipc_rate(rate);
}

static inline int ppaml_event_rate(const char *event, ppaml_rate_t *rate)
{
    return (void)event, ppaml_ipc_rate(rate);
}

static inline int ppaml_rate_stop(void)
{
    return 0;
}

#endif

#ifdef __cplusplus
}
#endif

#endif
