/* Each phase's inclusive cost against its size: the consumer behind `scaling`. It takes the cost of
 * tracing nested calls out by itself, so its pass must not compensate. */
#ifndef PPAML_ANALYSIS_SCALING_H
#define PPAML_ANALYSIS_SCALING_H

#include "analysis/consumer.h"
#include "analysis/fit.h"

struct ppaml_curve {
    uint32_t phase;
    uint64_t calls;
    /* Sizes from 128 on are pooled, 16 points an octave, so there are at most about 1,000. */
    PPAML_ARRAY(struct ppaml_point) points;
    struct ppaml_fit fit;
};

/* Finished calls of one phase and of about one size. */
struct ppaml_pools {
    PPAML_ARRAY(struct ppaml_pool) all;
    struct ppaml_keymap index;
};

/* Initialise as {.trace = trace, .metric = metric}. */
struct ppaml_scaling {
    const struct ppaml_trace *trace;
    size_t metric;
    const bool *chosen_phases;              /* NULL: all */
    PPAML_ARRAY(struct ppaml_curve) curves; /* after the pass: for each phase with sized calls */
    struct ppaml_pools pools;
};

struct ppaml_consumer ppaml_scaling_consumer(struct ppaml_scaling *scaling);
void ppaml_scaling_free(struct ppaml_scaling *scaling);

#endif
