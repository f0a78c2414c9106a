#include "analysis/speedup.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

static bool add_cost(struct ppaml_speedups *speedups, const char *phase, double at, double cost)
{
    uint32_t number = ppaml_intern_add_text(&speedups->phases, phase);
    if (number == PPAML_INTERN_NONE || !PPAML_RESERVE(&speedups->curves, number + (size_t)1))
        return false;
    speedups->curves.count = speedups->phases.keys.count;
    struct ppaml_speedup_curve *curve = &speedups->curves.items[number];
    curve->phase = speedups->phases.keys.items[number].bytes;
    size_t i = 0;
    while (i < curve->points.count && curve->points.items[i].at != at)
        i++;
    if (i == curve->points.count &&
        !PPAML_APPEND(&curve->points, (struct ppaml_speedup_point){.at = at}))
        return false;
    curve->points.items[i].cost += cost;
    curve->points.items[i].runs++;
    return true;
}

int ppaml_speedups_add_run(struct ppaml_speedups *speedups, const struct ppaml_profile *profile,
                           const bool *chosen, double at)
{
    bool *has_calls = ppaml_profile_list_phases(profile);
    bool added = has_calls != NULL;
    for (size_t i = 0; i < profile->rows.count && added; i++) {
        const struct ppaml_row *row = profile->rows.items[i];
        char *name = ppaml_phase_name_among(profile->trace, row->key.phase, has_calls);
        bool is_chosen = !chosen || chosen[row->key.phase];
        double cost = row->across ? row->across->max : row->costs[profile->across_metric].inclusive;
        speedups->has_throttled |= is_chosen && row->throttled;
        added = name && (!is_chosen || add_cost(speedups, name, at, row->throttled ? NAN : cost));
        free(name);
    }
    free(has_calls);
    return added ? 0 : ppaml_fail_memory();
}

static int rising(const void *left, const void *right)
{
    const struct ppaml_speedup_point *a = left, *b = right;
    return (a->at > b->at) - (a->at < b->at);
}

/* Least squares on the logarithms. */
static double exponent_of(const struct ppaml_speedup_point *points, size_t count)
{
    double x = 0, y = 0, xx = 0, xy = 0;
    for (size_t i = 0; i < count; i++) {
        x += log(points[i].at);
        y += log(points[i].cost);
        xx += log(points[i].at) * log(points[i].at);
        xy += log(points[i].at) * log(points[i].cost);
    }
    return count < 2 ? NAN : ((double)count * xy - x * y) / ((double)count * xx - x * x);
}

static void settle(struct ppaml_speedup_curve *curve)
{
    struct ppaml_speedup_point *first = curve->points.items;
    qsort(first, curve->points.count, sizeof *first, rising);
    for (struct ppaml_speedup_point *point = first; point < first + curve->points.count; point++) {
        point->cost /= (double)point->runs;
        point->speedup = first->cost / point->cost;
        point->efficiency = point->speedup * first->at / point->at;
        point->growth = point > first ? exponent_of(point - 1, 2) : NAN;
    }
    curve->exponent = exponent_of(first, curve->points.count);
}

static int costliest_first(const void *left, const void *right)
{
    const struct ppaml_speedup_curve *a = left, *b = right;
    double ours = fmax(a->points.items[a->points.count - 1].cost, 0),
           theirs = fmax(b->points.items[b->points.count - 1].cost, 0);
    return (ours < theirs) - (ours > theirs) ?: strcmp(a->phase, b->phase);
}

void ppaml_speedups_settle(struct ppaml_speedups *speedups)
{
    for (size_t i = 0; i < speedups->curves.count; i++)
        settle(&speedups->curves.items[i]);
    if (speedups->curves.count)
        qsort(speedups->curves.items, speedups->curves.count, sizeof *speedups->curves.items,
              costliest_first);
}

void ppaml_speedups_free(struct ppaml_speedups *speedups)
{
    for (size_t i = 0; i < speedups->curves.count; i++)
        free(speedups->curves.items[i].points.items);
    free(speedups->curves.items);
    ppaml_intern_free(&speedups->phases);
}
