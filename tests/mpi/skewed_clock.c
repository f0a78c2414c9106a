/* A time namespace shifts only the monotonic clock. With SKEWED_CLOCK set, this also makes the wall
 * clock wrong, and the monotonic one run fast, as on a host of its own. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    WALL_SKEW_SECONDS = 3,
    NS_PER_GAINED_NS = 200,
    NS_PER_SECOND = 1000000000
};

static bool skewed;

__attribute__((constructor)) static void read_setting(void)
{
    skewed = getenv("SKEWED_CLOCK") != NULL;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
__attribute__((visibility("default"))) int clock_gettime(clockid_t id, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, id, now);
    if (skewed && id == CLOCK_REALTIME)
        now->tv_sec += WALL_SKEW_SECONDS;
    if (skewed && id == CLOCK_MONOTONIC) {
        int64_t ns = now->tv_sec * NS_PER_SECOND + now->tv_nsec;
        ns += ns / NS_PER_GAINED_NS;
        *now = (struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND};
    }
    return result;
}
