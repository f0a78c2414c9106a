/* Sums calls up in rows: the consumer behind `report`. */
#ifndef PPAML_ANALYSIS_PROFILE_H
#define PPAML_ANALYSIS_PROFILE_H

#include "analysis/rows.h"

/* Set what comes before `rows`, and zero the rest. */
struct ppaml_profile {
    const struct ppaml_trace *trace;
    unsigned by;      /* a summary serves only one of PPAML_BY_VIEWS */
    bool is_unfolded; /* by path; not from a summary */
    /* With these, rows that are not divided by place get `across`. */
    bool compares_units, units_are_threads;
    bool has_further_runs; /* so the pass leaves it unfinished */
    size_t across_metric;

    struct ppaml_rows rows; /* once finished: in the default order, and no more can be found */
    struct ppaml_units units;
    uint32_t *places; /* by thread */
};

struct ppaml_consumer ppaml_profile_consumer(struct ppaml_profile *profile);

/* Once its pass has started. */
static inline bool ppaml_profile_has_across(const struct ppaml_profile *profile)
{
    return profile->compares_units && profile->units.count > 1 && !(profile->by & PPAML_BY_PLACES);
}

/* These two give 0, or a negative errno with a message. The first adds another run's profile, which
 * must be unfinished too. The second divides by the number of runs, except the calls, whose times
 * stay pooled. */
int ppaml_profile_add_run(struct ppaml_profile *profile, const struct ppaml_profile *run,
                          struct ppaml_renumbering numbers);
int ppaml_profile_finish_runs(struct ppaml_profile *profile);

/* By phase: whether it has a row. To be freed; NULL without memory. */
bool *ppaml_profile_list_phases(const struct ppaml_profile *profile);

void ppaml_profile_free(struct ppaml_profile *profile);

#endif
