/* Prints the cost of one transition in each of 60 repeats of fib(22), as do its twins in the other
 * languages. */
#include <ppaml/tracer.h>
#include <stdio.h>
#include <time.h>

static ppaml_phase_t phase;

/* Gives the number of calls. */
static __attribute__((noinline)) long fib(int n)
{
    ppaml_phase_start(&phase);
    long calls = n < 2 ? 1 : 1 + fib(n - 1) + fib(n - 2);
    ppaml_phase_stop(&phase);
    return calls;
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * now.tv_sec + now.tv_nsec;
}

int main(void)
{
    ppaml_tracer_t tracer;
    if (ppaml_tracer_init_from_env(&tracer) || ppaml_phase_init(&tracer, &phase, "fib"))
        return 1;
    for (int round = 0; round < 60; round++) {
        double began = now_ns();
        long calls = fib(22);
        printf("fib:%d=%f\n", round, (now_ns() - began) / (2.0 * calls));
    }
    return ppaml_tracer_done(&tracer);
}
