/* holds PHASES: times every call, and prints the median and the longest of those that were held up.
 * Each is a child of one of PHASES others. */
#include "base/clock.h"

#include <ppaml/tracer.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PHASES_MAX = 1000,
    CALLS = 5000000,
    HELD_NS = 30000, /* an interrupt takes less */
    HOLDS_MAX = 100000
};

static int rising(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    static ppaml_phase_t phases[PHASES_MAX];
    static uint64_t holds[HOLDS_MAX];
    ppaml_tracer_t tracer;
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > PHASES_MAX || ppaml_tracer_init_from_env(&tracer))
        return 2;
    for (long i = 0; i < count; i++) {
        char name[32];
        sprintf(name, "phase %ld", i);
        ppaml_phase_init(&tracer, &phases[i], name);
    }
    size_t held = 0;
    for (uint64_t call = 0, before = ppaml_clock_ns(CLOCK_MONOTONIC); call < CALLS; call++) {
        {
            PPAML_SCOPE(&phases[random() % count]);
            PPAML_SCOPE(&phases[random() % count]);
        }
        uint64_t now = ppaml_clock_ns(CLOCK_MONOTONIC);
        if (now - before > HELD_NS && held < HOLDS_MAX)
            holds[held++] = now - before;
        before = now;
    }
    qsort(holds, held, sizeof *holds, rising);
    printf("median_us=%f longest_us=%f\n", (double)holds[held >> 1] / 1e3,
           (double)holds[held ? held - 1 : 0] / 1e3);
    return ppaml_tracer_done(&tracer);
}
