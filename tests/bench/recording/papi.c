/* PAPI_read of the same two software events; nothing is stored. */
#include "workload.h"

#include <papi.h>

static int set = PAPI_NULL;

static void tracer_open(const char *folder)
{
    (void)folder;
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_create_eventset(&set) != PAPI_OK ||
        PAPI_add_named_event(set, "perf::TASK-CLOCK") != PAPI_OK ||
        PAPI_add_named_event(set, "perf::PAGE-FAULTS") != PAPI_OK || PAPI_start(set) != PAPI_OK)
        exit(77);
}

static inline void tracer_start(void)
{
    long long values[2];
    PAPI_read(set, values);
}

static inline void tracer_stop(void)
{
    tracer_start();
}

static void tracer_close(void)
{
    PAPI_shutdown();
}
