/* The limit that the trial of events and the recorder's probe share. */
#ifndef PPAML_COUNTERS_LIMITS_H
#define PPAML_COUNTERS_LIMITS_H

enum {
    PPAML_MAX_TRACED = 32 /* counters in one trace; sets of them are uint32_t masks */
};

#endif
