/* The least that any program waits for its first counter. */
#include "base/clock.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
    struct perf_event_attr event = {.size = sizeof event,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .exclude_kernel = 1};
    uint64_t began = ppaml_clock_ns(CLOCK_MONOTONIC);
    if (syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) < 0) {
        perror("perf_event_open");
        return 1;
    }
    printf("first_open_ms=%f\n", (double)(ppaml_clock_ns(CLOCK_MONOTONIC) - began) / 1e6);
    return 0;
}
