#include "cli/gate.h"

#include "base/error.h"
#include "cli/options.h"

#include <math.h>
#include <stdio.h>

static const double notable_share = 0.05;

/* Those of this file that give an int give 0, or -EDOM with a message if there is a doubt. */

/* Time that no comparison covers. It is added up, since many small phases can hide as much as a
 * large one. */
struct blind_spot {
    const struct ppaml_change *largest;
    double largest_share, share;
    size_t count;
};

static double part_of_runs(const struct ppaml_change *change, enum ppaml_side side,
                           const struct ppaml_gate *gate)
{
    return (double)change->runs[side].count / (double)gate->runs[side];
}

static void add_to_spot(struct blind_spot *spot, const struct ppaml_change *change, double share)
{
    if (share > spot->largest_share) {
        spot->largest = change;
        spot->largest_share = share;
    }
    spot->share += share;
    spot->count++;
}

static bool is_notable(const struct blind_spot *spot)
{
    return spot->largest && spot->share >= notable_share;
}

static int doubt_one_sided(const struct ppaml_comparison *comparison, enum ppaml_side side)
{
    struct blind_spot spot = {0};
    for (size_t i = 0; i < comparison->changes.count; i++) {
        const struct ppaml_change *change = &comparison->changes.items[i];
        if (!ppaml_change_is_paired(change) && change->runs[side].count)
            add_to_spot(&spot, change, ppaml_change_share(comparison, change, side));
    }
    if (!is_notable(&spot))
        return 0;
    char others[64] = "";
    if (spot.count > 1)
        sprintf(others, "as are %zu more, ", spot.count - 1);
    return ppaml_fail(EDOM,
                      "cannot judge '%s': it is %s, %swith %.0f%% of the run; give a phase one "
                      "name on both sides, or choose other phases with --phase",
                      spot.largest->phase, spot.largest->reason, others, 100 * fmin(spot.share, 1));
}

/* A phase's figures are of the runs that have it, so they hide a rise in the number of those. */
static int doubt_occasional(const struct ppaml_comparison *comparison,
                            const struct ppaml_gate *gate)
{
    struct blind_spot spot = {0};
    for (size_t i = 0; i < comparison->changes.count; i++) {
        const struct ppaml_change *change = &comparison->changes.items[i];
        double before = part_of_runs(change, PPAML_BEFORE, gate),
               after = part_of_runs(change, PPAML_AFTER, gate);
        if (before > 0 && after > before &&
            after * (100 + change->percent) > before * (100 + gate->limit_percent))
            add_to_spot(&spot, change,
                        (1 - before / after) * ppaml_change_share(comparison, change, PPAML_AFTER));
    }
    if (!is_notable(&spot))
        return 0;
    return ppaml_fail(EDOM,
                      "cannot judge '%s': it is in %zu of %zu runs before, and %zu of %zu after; "
                      "choose a phase around it with --phase",
                      spot.largest->phase, spot.largest->runs[PPAML_BEFORE].count,
                      gate->runs[PPAML_BEFORE], spot.largest->runs[PPAML_AFTER].count,
                      gate->runs[PPAML_AFTER]);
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
    return 0;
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
    int doubt = doubt_one_sided(comparison, PPAML_AFTER);
    doubt = doubt ?: doubt_one_sided(comparison, PPAML_BEFORE);
    doubt = doubt ?: doubt_occasional(comparison, &gate);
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
