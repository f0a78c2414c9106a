/* For uftrace: the calls that -finstrument-functions makes, here around fib alone. */
#include "workload.h"

void __cyg_profile_func_enter(void *function, void *caller);
void __cyg_profile_func_exit(void *function, void *caller);

static void tracer_open(const char *folder)
{
    (void)folder;
}

static inline void tracer_start(void)
{
    __cyg_profile_func_enter((void *)fib, (void *)count_transitions);
}

static inline void tracer_stop(void)
{
    __cyg_profile_func_exit((void *)fib, (void *)count_transitions);
}

static void tracer_close(void)
{
}
