/* How each phase's cost changes from run to run with their ranks, their threads or a tag. */
#ifndef PPAML_ANALYSIS_SPEEDUP_H
#define PPAML_ANALYSIS_SPEEDUP_H

#include "analysis/profile.h"

struct ppaml_speedup_point {
    double at, cost; /* the mean over its runs */
    uint64_t runs;
    double speedup, efficiency; /* against the first point */
    double growth;              /* the exponent since the point before */
};

struct ppaml_speedup_curve {
    const char *phase;
    PPAML_ARRAY(struct ppaml_speedup_point) points;
    double exponent; /* of the closest power */
};

/* Zero-initialise. */
struct ppaml_speedups {
    struct ppaml_intern phases;
    PPAML_ARRAY(struct ppaml_speedup_curve) curves;
    bool has_throttled; /* their costs are NaN */
};

/* Takes a profile by phase that compares its units; a phase's cost is its slowest unit's. `chosen`
 * may be NULL. Gives 0, or -ENOMEM with a message. */
int ppaml_speedups_add_run(struct ppaml_speedups *speedups, const struct ppaml_profile *profile,
                           const bool *chosen, double at);

/* Once all runs are added. The costliest phase at the last point comes first. */
void ppaml_speedups_settle(struct ppaml_speedups *speedups);

void ppaml_speedups_free(struct ppaml_speedups *speedups);

#endif
