/* Finds out whether a seccomp filter would kill the program for counting. */
#ifndef PPAML_COUNTERS_SANDBOX_H
#define PPAML_COUNTERS_SANDBOX_H

#include <errno.h>

/* Errors that perf_event_open never gives. */
enum {
    PPAML_FILTER_KILLS = EOWNERDEAD, /* it kills or traps one of perf_event's system calls */
    PPAML_FILTER_UNTESTED = ECHILD   /* no child could be made to find out */
};

/* Gives 0 if the calling thread survives those calls, though they may fail, or else one of the
 * above, negated. Async-signal-safe. */
int ppaml_sandbox_check(void);

#endif
