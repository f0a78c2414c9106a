/* The floor: reading the CPU's clock behind a fence, and nothing else. */
#include "workload.h"

static void tracer_open(const char *folder)
{
    (void)folder;
}

static inline void tracer_start(void)
{
    ppaml_clock_fence();
    __asm__ volatile("" : : "r"(ppaml_clock_cpu_ticks()));
}

static inline void tracer_stop(void)
{
    tracer_start();
}

static void tracer_close(void)
{
}
