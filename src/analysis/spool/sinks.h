/* The two sinks through which a spool is analysed. */
#ifndef PPAML_ANALYSIS_SPOOL_SINKS_H
#define PPAML_ANALYSIS_SPOOL_SINKS_H

#include "analysis/stack.h"
#include "calls/description.h"
#include "calls/sink.h"

/* One that only counts events, to be freed. NULL without memory. */
struct ppaml_sink *ppaml_counting_sink_new(const void *unused, bool has_spare_core);

/* The metric of each of a process's amounts, and the trace's number for each of its values. */
struct ppaml_name_numbers {
    uint32_t *amounts, *values;
};

/* One that moves a stack of calls. The trace's threads are those of the description. */
struct ppaml_stack_sink {
    struct ppaml_sink sink;
    struct ppaml_stack *stack;
    const struct ppaml_description *description;
    const struct ppaml_assignment *assignment;
    const struct ppaml_name_numbers *numbers; /* by process */
    const struct ppaml_name_numbers *own_numbers;
    size_t metrics[PPAML_SPOOL_COUNTERS_MAX]; /* by counter */
    uint64_t first_totals[PPAML_SPOOL_COUNTERS_MAX];
    size_t counters_read;
    int status;
};

void ppaml_stack_sink_init(struct ppaml_stack_sink *self, struct ppaml_stack *stack,
                           const struct ppaml_description *description,
                           const struct ppaml_name_numbers *numbers);

#endif
