/* ppamltracer, with the events that the environment names. */
#include "workload.h"

#include <ppaml/tracer.h>

static ppaml_tracer_t tracer;
static ppaml_phase_t phase;

static void tracer_open(const char *folder)
{
    if (ppaml_tracer_init_with(&tracer, folder, "strict = on") ||
        ppaml_phase_init(&tracer, &phase, "fib"))
        exit(1);
}

static inline void tracer_start(void)
{
    ppaml_phase_start(&phase);
}

static inline void tracer_stop(void)
{
    ppaml_phase_stop(&phase);
}

static void tracer_close(void)
{
    if (ppaml_tracer_done(&tracer))
        exit(1);
}
