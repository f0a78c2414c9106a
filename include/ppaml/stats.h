/* A cheap clock, and histograms kept inside the program. See ppaml-stats(3).
 *
 * All of it is thread-safe and leaves errno alone. A forked child goes on from its parent's counts.
 * None of it may be called from a signal handler. */
#ifndef PPAML_STATS_H
#define PPAML_STATS_H

#include <ppaml/common.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What PPAML_STATS_DECLARE defines. Bin i counts the values from i * divisor up to the next bin's;
 * larger ones go to an overflow bin. `private_state` starts as NULL, and is never freed. */
typedef struct ppaml_stats_t {
    const char *name;
    uint64_t bins, divisor;
    void *private_state;
} ppaml_stats_t;

#if PPAML_ENABLED

/* The clock that the tracer uses, and its rate. Only differences mean anything. Since 1.0. */
PPAML_API uint64_t ppaml_ticks(void);
PPAML_API uint64_t ppaml_ticks_per_second(void);

/* The functions behind the macros. They give 0, -ENOMEM, or -EINVAL unless there are 1 to 65,536
 * bins, the divisor is at least 1 and their product fits 64 bits. Printing is -EIO if the file
 * cannot be written. Since 1.0. */
PPAML_API int ppaml_stats_count(ppaml_stats_t *stats, uint64_t value);
PPAML_API int ppaml_stats_print(ppaml_stats_t *stats, FILE *file);

/* Defines a static histogram, in a file or in a function. `name` is an identifier, and `bins` and
 * `divisor` are constants. Since 1.0. */
#define PPAML_STATS_DECLARE(name, bins, divisor) \
    static ppaml_stats_t ppaml_histogram_##name = {#name, (bins), (divisor), NULL}

#else /* PPAML_DISABLE */

static inline uint64_t ppaml_ticks(void)
{
    return 0;
}

static inline uint64_t ppaml_ticks_per_second(void)
{
    return 0;
}

static inline int ppaml_stats_count(ppaml_stats_t *stats, uint64_t value)
{
    return (void)stats, (void)value, 0;
}

static inline int ppaml_stats_print(ppaml_stats_t *stats, FILE *file)
{
    return (void)stats, (void)file, 0;
}

#define PPAML_STATS_DECLARE(name, bins, divisor) \
    static ppaml_stats_t ppaml_histogram_##name = {NULL, (bins), (divisor), NULL}

#endif

/* Adds one value. Since 1.0. */
#define PPAML_STATS_COUNT(name, value) ppaml_stats_count(&ppaml_histogram_##name, (value))

/* Writes the calls, minimum, maximum and mean, and each bin with a bar. Since 1.0. */
#define PPAML_STATS_PRINT(name, file) ppaml_stats_print(&ppaml_histogram_##name, (file))

#ifdef __cplusplus
}
#endif

#endif
