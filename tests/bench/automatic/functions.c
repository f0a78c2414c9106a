/* functions fib|leaf: nanoseconds for each call of a function. Built with -finstrument-functions.
 */
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    FIB_29_CALLS = 1664079,
    LEAF_CALLS = 20000000
};

static volatile long sink;

static __attribute__((noinline)) long fib(int n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static __attribute__((noinline)) void leaf(long value)
{
    sink = value;
}

static __attribute__((no_instrument_function)) double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    int is_fib = strcmp(argv[argc - 1], "fib") == 0;
    double began = now_ns();
    if (is_fib)
        sink = fib(29);
    for (long i = 0; !is_fib && i < LEAF_CALLS; i++)
        leaf(i);
    printf("call_ns=%f\n", (now_ns() - began) / (is_fib ? FIB_29_CALLS : LEAF_CALLS));
    return 0;
}
