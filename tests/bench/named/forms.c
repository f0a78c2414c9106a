/* Times each short form beside a handle and an empty library call, by turns. The environment says
 * whether there is a tracer. */
#include "../recording/empty.h"
#include "base/clock.h"

#include <stdio.h>

enum {
    PAIRS = 20000,
    TURNS = 15
};

#define TIME_PAIRS(name, pair)                                                   \
    do {                                                                         \
        uint64_t began = ppaml_clock_ns(CLOCK_MONOTONIC);                        \
        for (int i = 0; i < PAIRS; i++) {                                        \
            pair;                                                                \
        }                                                                        \
        printf(name ":%d=%f\n", turn,                                            \
               (double)(ppaml_clock_ns(CLOCK_MONOTONIC) - began) / (2 * PAIRS)); \
    } while (0)

int main(void)
{
    ppaml_phase_t handle;
    ppaml_span_t span;
    ppaml_phase_init(ppaml_default_tracer(), &handle, "handle");
    for (int turn = 0; turn < TURNS; turn++) {
        TIME_PAIRS("empty", (empty_call(&handle), empty_call(&handle)));
        TIME_PAIRS("handle", (ppaml_phase_start(&handle), ppaml_phase_stop(&handle)));
        TIME_PAIRS("region", PPAML_REGION("region"));
        TIME_PAIRS("begin", (ppaml_begin("by its name"), ppaml_end("by its name")));
        TIME_PAIRS("span", (ppaml_span_begin(&span, PPAML_PHASE("span")), ppaml_span_end(&span)));
        TIME_PAIRS("add", (ppaml_add("bytes", 4096), ppaml_add("flops", 100)));
    }
    return 0;
}
