#include "base/clock.h"

#include "base/file.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

static struct ppaml_clock chosen = {false, 1000000000, "clock_gettime"};

struct ppaml_clock_reading ppaml_clock_read_all(const struct ppaml_clock *clock)
{
    /* The tightest of three, since any one may be interrupted. */
    struct ppaml_clock_reading best = {0};
    uint64_t best_width = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = ppaml_clock_ticks(clock);
        uint64_t monotonic = ppaml_clock_ns(CLOCK_MONOTONIC);
        uint64_t middle = ppaml_clock_ticks(clock);
        uint64_t realtime = ppaml_clock_ns(CLOCK_REALTIME);
        uint64_t width = ppaml_clock_ticks(clock) - before;
        if (width <= best_width) {
            uint64_t ticks = clock->in_cpu ? before + (middle - before) / 2 : monotonic;
            best = (struct ppaml_clock_reading){ticks, monotonic, realtime};
            best_width = width;
        }
    }
    return best;
}

/* The kernel compares the CPUs' counters, and abandons a source that drifts. */
__attribute__((unused)) static bool kernel_keeps_time_by(const char *source)
{
    char current[64];
    ppaml_file_first_line("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                          current, sizeof current);
    return strcmp(current, source) == 0;
}

#if defined(__x86_64__)
static void choose(void)
{
    enum {
        POWER_LEAF = 0x80000007,
        INVARIANT_TSC = 1 << 8,
        CALIBRATION_NS = 400000
    };
    unsigned a, b, c, d;
    if (!__get_cpuid(POWER_LEAF, &a, &b, &c, &d) || !(d & INVARIANT_TSC) ||
        !kernel_keeps_time_by("tsc"))
        return;
    chosen = (struct ppaml_clock){true, 0, "tsc"};
    struct ppaml_clock_reading first = ppaml_clock_read_all(&chosen), last;
    do
        last = ppaml_clock_read_all(&chosen);
    while (last.monotonic_ns - first.monotonic_ns < CALIBRATION_NS);
    chosen.ticks_per_second = (uint64_t)((double)(last.ticks - first.ticks) * 1e9 /
                                         (double)(last.monotonic_ns - first.monotonic_ns));
}
#elif defined(__aarch64__)
static void choose(void)
{
    uint64_t frequency;
    __asm__("mrs %0, cntfrq_el0" : "=r"(frequency));
    if (frequency && kernel_keeps_time_by("arch_sys_counter"))
        chosen = (struct ppaml_clock){true, frequency, "cntvct"};
}
#else
static void choose(void)
{
}
#endif

const struct ppaml_clock *ppaml_clock_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    return &chosen;
}

void ppaml_clock_domain(char domain[PPAML_CLOCK_DOMAIN_MAX])
{
    struct utsname host;
    char boot[64], time_namespace[64] = "";
    uname(&host);
    ppaml_file_first_line("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    (void)!readlink("/proc/self/ns/time", time_namespace, sizeof time_namespace - 1);
    snprintf(domain, PPAML_CLOCK_DOMAIN_MAX, "%s %s %s %s", host.nodename, boot, time_namespace,
             ppaml_clock_get()->name);
}

uint64_t ppaml_time_corrected(const struct ppaml_time_offset offsets[2], uint64_t time)
{
    double rise = (double)(int64_t)((uint64_t)offsets[1].offset - (uint64_t)offsets[0].offset);
    double slope = rise / (double)(offsets[1].time - offsets[0].time);
    double drift = slope * (double)(int64_t)(time - offsets[0].time);
    /* Rounds to even without libm. Only a damaged file drifts further. */
    drift = drift > -0x1p51 && drift < 0x1p51 ? (drift + 0x1.8p52) - 0x1.8p52 : 0;
    return time + (uint64_t)offsets[0].offset + (uint64_t)(int64_t)drift;
}
