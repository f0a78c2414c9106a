/* Each phase's inclusive cost against its size: the consumer behind `scaling`. It takes the cost of
 * tracing nested calls out by itself, so its pass must not compensate. */
#ifndef PPAML_ANALYSIS_SCALING_H
#define PPAML_ANALYSIS_SCALING_H

#include "analysis/consumer.h"
#include "analysis/fit.h"

enum ppaml_statistic {
    PPAML_MEDIAN,
    PPAML_MEAN,
    PPAML_MAXIMUM
};

struct ppaml_curve {
    uint32_t phase;
    uint64_t calls;
    /* Sizes from 128 on are pooled, 16 points an octave, so there are at most about 1,000. */
    PPAML_ARRAY(struct ppaml_point) points;
    struct ppaml_fit fit;
    bool means_grow_faster; /* than the medians that were fitted; and then: */
    struct ppaml_fit fit_of_means;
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
    enum ppaml_statistic statistic;
    bool has_further_runs;                  /* so the pass fits nothing yet */
    const bool *chosen_phases;              /* NULL: all */
    PPAML_ARRAY(struct ppaml_curve) curves; /* after the pass: for each phase with sized calls */
    struct ppaml_pools pools;
};

struct ppaml_consumer ppaml_scaling_consumer(struct ppaml_scaling *scaling);

/* These two give 0, or -ENOMEM with a message. The first pools another run's calls with its own,
 * and `phases` has its own number for each of theirs. */
int ppaml_scaling_add_run(struct ppaml_scaling *scaling, const struct ppaml_scaling *run,
                          const uint32_t *phases);
int ppaml_scaling_fit(struct ppaml_scaling *scaling);

void ppaml_scaling_free(struct ppaml_scaling *scaling);

#endif
