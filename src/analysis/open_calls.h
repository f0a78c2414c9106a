/* What each thread was in when its records ended: the consumer behind `top`. It needs totals. */
#ifndef PPAML_ANALYSIS_OPEN_CALLS_H
#define PPAML_ANALYSIS_OPEN_CALLS_H

#include "analysis/consumer.h"

struct ppaml_open_call_info {
    uint32_t thread, phase;
    uint64_t ns;
};

/* Zero-initialise; free(calls.items) releases it. A thread's are together, outermost first. */
struct ppaml_open_calls {
    struct ppaml_open_call_info *items;
    size_t count, capacity;
};

struct ppaml_consumer ppaml_open_calls_consumer(struct ppaml_open_calls *calls);

#endif
