/* Counts a loop inside the program, for the guest test. Prints JSON.
 *
 *     counted set EVENTS TURNS    each event's count and coverage; the table goes to stderr
 *     counted ipc                 what ppaml_ipc_rate gives for a short and a long loop
 *     counted together BASE       the same from a set and a rate, inside traced phases
 */
#include "work.h"

#include <inttypes.h>
#include <ppaml/counters.h>
#include <ppaml/tracer.h>
#include <string.h>

static void count_in_set(const char *events, uint64_t turns)
{
    ppaml_counters_t *set;
    must(ppaml_counters_open(&set, events));
    for (int half = 0; half < 2; half++) {
        must(ppaml_counters_start(set));
        turn(turns / 2);
        getppid();
        must(ppaml_counters_stop(set));
        turn(turns / 10);
    }
    size_t size;
    must(ppaml_counters_size(set, &size));
    for (size_t i = 0; i < size; i++) {
        uint64_t value;
        double coverage;
        must(ppaml_counters_read(set, i, &value, &coverage));
        printf("%s[%" PRIu64 ", %f]", i ? ", " : "[", value, coverage);
    }
    puts("]");
    must(ppaml_counters_print(set, stderr));
    must(ppaml_counters_close(set));
}

/* A null set and an inert phase leave the rate alone. The first round warms up. */
static void count_rounds(ppaml_counters_t *set, ppaml_phase_t *phase)
{
    static const volatile uint64_t turns[] = {1, 1000, 501000};
    for (int round = 0; round < 3; round++) {
        ppaml_rate_t rate;
        uint64_t before = 0, after = 0;
        if (set) {
            must(ppaml_counters_start(set));
            must(ppaml_counters_read(set, 0, &before, NULL));
        }
        ppaml_phase_start(phase);
        must(ppaml_ipc_rate(&rate));
        turn(turns[round]);
        must(ppaml_ipc_rate(&rate));
        ppaml_phase_stop(phase);
        if (set) {
            must(ppaml_counters_read(set, 0, &after, NULL));
            must(ppaml_counters_stop(set));
        }
        printf("%s{\"rate\": %" PRIu64 ", \"ipc\": %f, \"set\": %" PRIu64 "}", round ? ", " : "[",
               rate.count, rate.rate, after - before);
    }
    puts("]");
}

static void count_together(const char *base)
{
    ppaml_tracer_t tracer;
    ppaml_phase_t phase;
    ppaml_counters_t *set;
    must(ppaml_counters_open(&set, "instructions"));
    must(ppaml_tracer_init(&tracer, base));
    must(ppaml_phase_init(&tracer, &phase, "round"));
    count_rounds(set, &phase);
    must(ppaml_counters_close(set));
    must(ppaml_tracer_done(&tracer));
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "set") == 0)
        count_in_set(argv[2], strtoull(argv[3], NULL, 10));
    else if (argc == 2 && strcmp(argv[1], "ipc") == 0)
        count_rounds(NULL, &(ppaml_phase_t){0});
    else if (argc == 3 && strcmp(argv[1], "together") == 0)
        count_together(argv[2]);
    else
        return 2;
    return 0;
}
