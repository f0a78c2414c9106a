/* What changed between two sets of runs, beyond noise. doc/analysis.md describes the method. */
#ifndef PPAML_ANALYSIS_COMPARE_H
#define PPAML_ANALYSIS_COMPARE_H

#include "analysis/profile.h"
#include "base/intern.h"

enum ppaml_side {
    PPAML_BEFORE,
    PPAML_AFTER,
    PPAML_SIDES
};

enum ppaml_verdict {
    PPAML_UNKNOWN,
    PPAML_SAME,
    PPAML_BETTER,
    PPAML_WORSE
};

/* Time, and the metric that is compared. */
struct ppaml_weight {
    double ns, count;
};

/* One phase in one run. */
struct ppaml_observation {
    double total, calls;
    double transitions;         /* inside the total */
    double transition_cost;     /* the tracer's cost in the total, divided by them; may be NaN */
    struct ppaml_weight weight; /* exclusive; or with its children, if phases were chosen */
    bool partial;               /* the run is incomplete */
    bool at_least;              /* an unfinished call makes the total a lower bound */
    double throttled;           /* 1 if some of its calls were only counted */
    bool lacks_caller;          /* none of its calls was inside another */
};

struct ppaml_observations {
    struct ppaml_observation *items;
    size_t count, capacity;
};

struct ppaml_change {
    const char *phase;
    struct ppaml_observations runs[PPAML_SIDES];
    struct ppaml_observation mean[PPAML_SIDES];
    double percent, low_percent, high_percent;
    enum ppaml_verdict verdict;
    const char *reason; /* why it is unknown, or NULL */
};

enum ppaml_across_choice {
    PPAML_ACROSS_MAX,
    PPAML_ACROSS_MEAN,
    PPAML_ACROSS_SUM,
    PPAML_ACROSS_USUAL /* the maximum of ranks' times, and else the sum */
};

/* Which figure of a row is compared. */
struct ppaml_measure {
    enum ppaml_across_choice across;
    size_t percentile;         /* of single calls' times, or 0 for the total */
    const bool *chosen_phases; /* NULL: all */
};

/* Zero-initialise. */
struct ppaml_comparison {
    struct ppaml_intern phases;
    PPAML_ARRAY(struct ppaml_change) changes;
    struct ppaml_weight weights[PPAML_SIDES]; /* of all phases in all runs */
};

/* What PPAML_ACROSS_USUAL comes to for the profile. */
enum ppaml_across_choice ppaml_across_choice_for(const struct ppaml_profile *profile,
                                                 enum ppaml_across_choice choice);

/* These two give 0, or -ENOMEM with a message. The second takes a profile by phase that compares
 * its units, in the metric wanted. */
int ppaml_comparison_add(struct ppaml_comparison *comparison, enum ppaml_side side,
                         const char *phase, struct ppaml_observation observation);
int ppaml_comparison_add_run(struct ppaml_comparison *comparison, enum ppaml_side side,
                             const struct ppaml_profile *profile, struct ppaml_measure measure);

/* Once all runs are added: gives each change its figures, and puts the costliest phase first. */
void ppaml_comparison_judge(struct ppaml_comparison *comparison);

void ppaml_comparison_free(struct ppaml_comparison *comparison);

/* The phase's part of all that side's time, or of its metric if that is more. */
double ppaml_change_share(const struct ppaml_comparison *comparison,
                          const struct ppaml_change *change, enum ppaml_side side);

/* No change was detected, but the noise could hide a large one. */
bool ppaml_change_is_inconclusive(const struct ppaml_change *change);

/* In every run. */
static inline bool ppaml_change_is_throttled(const struct ppaml_change *change)
{
    return change->mean[PPAML_BEFORE].throttled == 1 && change->mean[PPAML_AFTER].throttled == 1;
}

static inline bool ppaml_change_is_paired(const struct ppaml_change *change)
{
    return change->runs[PPAML_BEFORE].count && change->runs[PPAML_AFTER].count;
}

#endif
