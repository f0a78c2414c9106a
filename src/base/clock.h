/* The cheapest clock that can be trusted. */
#ifndef PPAML_BASE_CLOCK_H
#define PPAML_BASE_CLOCK_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

struct ppaml_clock {
    bool in_cpu; /* the TSC or arm64's virtual counter; else ticks are CLOCK_MONOTONIC's ns */
    uint64_t ticks_per_second; /* the TSC's is measured, to about 1 part in 10,000 */
    const char *name;
};

/* Three clocks at one moment. */
struct ppaml_clock_reading {
    uint64_t ticks, monotonic_ns, realtime_ns;
};

/* What is added to a location's timestamps at this one. */
struct ppaml_time_offset {
    uint64_t time;
    int64_t offset;
};

/* A timestamp with the offset that lies on the line through two of them, as libotf2 gives it. */
uint64_t ppaml_time_corrected(const struct ppaml_time_offset offsets[2], uint64_t time);

/* This process's clock. The first call chooses it, and is not async-signal-safe. */
const struct ppaml_clock *ppaml_clock_get(void);

enum {
    PPAML_CLOCK_DOMAIN_MAX = 320
};

/* Text that is equal for processes whose ticks can be compared. */
void ppaml_clock_domain(char domain[PPAML_CLOCK_DOMAIN_MAX]);

struct ppaml_clock_reading ppaml_clock_read_all(const struct ppaml_clock *clock);

static inline uint64_t ppaml_clock_ns(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Waits for the instructions before it. Without this, a reading of the clock or of a hardware
 * counter overtakes the cache misses that are still under way. */
PPAML_INLINE void ppaml_clock_fence(void)
{
#if defined(__x86_64__)
    __asm__ volatile("lfence" : : : "memory");
#elif defined(__aarch64__)
    __asm__ volatile("isb" : : : "memory");
#endif
}

/* Only for a clock that is in_cpu. */
PPAML_INLINE uint64_t ppaml_clock_cpu_ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0;
#endif
}

PPAML_INLINE uint64_t ppaml_clock_ticks(const struct ppaml_clock *clock)
{
    return PPAML_LIKELY(clock->in_cpu) ? ppaml_clock_cpu_ticks() : ppaml_clock_ns(CLOCK_MONOTONIC);
}

#endif
