#include "analysis/clock_order.h"

#include <string.h>

static size_t count_processes(const struct ppaml_trace *trace, const char *order)
{
    size_t count = 0;
    for (size_t i = 0; i < trace->processes.count; i++) {
        const char *stated = trace->processes.items[i].clock_order;
        count += stated && strcmp(stated, order) == 0;
    }
    return count;
}

bool ppaml_trace_has_fast_clock(const struct ppaml_trace *trace)
{
    return count_processes(trace, "fast") > 0;
}

const char *ppaml_trace_clock_order(const struct ppaml_trace *trace)
{
    if (ppaml_trace_has_fast_clock(trace))
        return "fast";
    size_t ordered = count_processes(trace, "ordered");
    return ordered && ordered == trace->processes.count ? "ordered" : NULL;
}
