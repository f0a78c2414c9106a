#include "cli/gate.h"

#include "base/error.h"
#include "cli/options.h"

#include <math.h>
#include <stdio.h>

static const double notable_share = 0.05;

/* Those of this file that give an int give 0, or -EDOM with a message if there is a doubt. */

/* They are added up, since many small phases can be renamed as well as one large one. */
static int doubt_one_sided(const struct ppaml_comparison *comparison, enum ppaml_side side)
{
    const struct ppaml_change *largest = NULL;
    double share = 0;
    size_t count = 0;
    for (size_t i = 0; i < comparison->changes.count; i++) {
        const struct ppaml_change *change = &comparison->changes.items[i];
        if (ppaml_change_is_paired(change) || !change->runs[side].count)
            continue;
        largest =
            largest && largest->mean[side].share >= change->mean[side].share ? largest : change;
        share += change->mean[side].share;
        count++;
    }
    if (!largest || share < notable_share)
        return 0;
    char others[64] = "";
    if (count > 1)
        sprintf(others, "as are %zu more, ", count - 1);
    return ppaml_fail(EDOM,
                      "cannot judge '%s': it is %s, %swith %.0f%% of the run; give a phase one "
                      "name on both sides, or choose other phases with --phase",
                      largest->phase, largest->reason, others, 100 * fmin(share, 1));
}

/* Its figures are of the runs that have it, so they hide a rise in the number of those. */
static int doubt_occasional(const struct ppaml_change *change, const struct ppaml_gate *gate)
{
    size_t before = change->runs[PPAML_BEFORE].count, after = change->runs[PPAML_AFTER].count;
    double rise =
        (double)(after * gate->runs[PPAML_BEFORE]) / (double)(before * gate->runs[PPAML_AFTER]);
    if (rise > 1 && change->mean[PPAML_AFTER].share >= notable_share &&
        rise * (100 + change->percent) > 100 + gate->limit_percent)
        return ppaml_fail(EDOM,
                          "cannot judge '%s': it is in %zu of %zu runs before, and %zu of %zu "
                          "after; choose a phase around it with --phase",
                          change->phase, before, gate->runs[PPAML_BEFORE], after,
                          gate->runs[PPAML_AFTER]);
    return 0;
}

static int doubt_paired(const struct ppaml_change *change, const struct ppaml_gate *gate)
{
    double limit = gate->limit_percent;
    if (isnan(change->low_percent) || (change->verdict == PPAML_UNKNOWN && change->percent > limit))
        return ppaml_fail(EDOM, "cannot judge '%s': %s", change->phase, change->reason);
    if (gate->requires_proof && change->high_percent > limit)
        return ppaml_fail(EDOM,
                          "cannot judge '%s': it may be worse by up to %.1f%%, and the limit is "
                          "%g%%; take more runs, or choose other phases with --phase",
                          change->phase, change->high_percent, limit);
    return doubt_occasional(change, gate);
}

/* Its time is in its callers', and is judged with theirs. */
static int doubt_throttled(const struct ppaml_change *change)
{
    return change->mean[PPAML_AFTER].lacks_caller
               ? ppaml_fail(EDOM,
                            "cannot judge '%s': it is throttled, and inside no other phase; mark "
                            "one around it, or set throttle = off",
                            change->phase)
               : 0;
}

int ppaml_gate_judge(const struct ppaml_comparison *comparison, struct ppaml_gate gate)
{
    int doubt =
        doubt_one_sided(comparison, PPAML_AFTER) ?: doubt_one_sided(comparison, PPAML_BEFORE);
    bool failed = false, compared = false;
    fflush(stdout);
    for (size_t i = 0; i < comparison->changes.count; i++) {
        const struct ppaml_change *change = &comparison->changes.items[i];
        if (!ppaml_change_is_paired(change))
            continue;
        bool is_throttled = ppaml_change_is_throttled(change);
        compared |= !is_throttled;
        doubt = doubt ?: is_throttled ? doubt_throttled(change) : doubt_paired(change, &gate);
        if (change->low_percent > gate.limit_percent) {
            ppaml_cli_say("'%s' is worse by at least %.1f%%; the limit is %g%%", change->phase,
                          change->low_percent, gate.limit_percent);
            failed = true;
        }
    }
    return failed     ? PPAML_EXIT_NO
           : compared ? doubt
                      : ppaml_fail(EDOM, "cannot judge: no phase is on both sides, and timed");
}
