/* Counts what it costs to touch memory for the first time, and for the second.
 *
 *     counter_set [EVENTS]
 */
#include <ppaml/counters.h>
#include <stdlib.h>

enum {
    BYTES = 16 << 20
};

static void touch(volatile char *memory)
{
    for (size_t at = 0; at < BYTES; at += 64)
        memory[at] = 1;
}

int main(int argc, char **argv)
{
    ppaml_counters_t *counters;
    if (ppaml_counters_open(&counters, argc > 1 ? argv[1] : NULL) != 0) {
        fprintf(stderr, "%s\n", ppaml_last_error());
        return 1;
    }
    char *memory = malloc(BYTES);
    for (int pass = 1; memory && pass <= 2; pass++) {
        ppaml_counters_clear(counters);
        ppaml_counters_start(counters);
        touch(memory);
        ppaml_counters_stop(counters);
        printf("Pass %d\n", pass);
        ppaml_counters_print(counters, stdout);
    }
    free(memory);
    return ppaml_counters_close(counters);
}
