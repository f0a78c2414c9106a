/* The benchmark's program: recursive Fibonacci numbers, with a transition on each entry and exit.
 * A tracer defines the four functions declared here, and includes this file.
 *
 * usage: PROGRAM FOLDER NUMBERS REPEATS THREADS */
#include "base/clock.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void tracer_open(const char *folder);
static inline void tracer_start(void);
static inline void tracer_stop(void);
static void tracer_close(void);

static unsigned numbers, repeats;

static PPAML_NOINLINE unsigned long fib(unsigned n)
{
    tracer_start();
    unsigned long result = n < 2 ? 1 : fib(n - 1) + fib(n - 2);
    tracer_stop();
    return result;
}

/* fib(n) makes 2 fib(n) - 1 calls. */
static void *count_transitions(void *count)
{
    unsigned long transitions = 0;
    for (unsigned repeat = 0; repeat < repeats; repeat++)
        for (unsigned n = 0; n < numbers; n++)
            transitions += 2 * (2 * fib(n) - 1);
    *(unsigned long *)count = transitions;
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    numbers = (unsigned)atoi(argv[2]);
    repeats = (unsigned)atoi(argv[3]);
    bool two_threads = atoi(argv[4]) == 2;
    tracer_open(argv[1]);

    unsigned long mine = 0, theirs = 0;
    pthread_t other;
    uint64_t began = ppaml_clock_ns(CLOCK_MONOTONIC);
    if (two_threads && pthread_create(&other, NULL, count_transitions, &theirs) != 0)
        return 1;
    count_transitions(&mine);
    if (two_threads)
        pthread_join(other, NULL);
    uint64_t ended = ppaml_clock_ns(CLOCK_MONOTONIC);

    tracer_close();
    printf("transitions=%lu loop_ns=%f\n", mine + theirs,
           (double)(ended - began) / (double)(mine + theirs));
    return 0;
}
