#include "analysis/row_order.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

struct ranking {
    const struct ppaml_trace *trace;
    enum ppaml_grouping by;
    struct ppaml_order order;
    double *phase_totals; /* NULL: each row is ranked by its own value */
};

/* What was not measured goes last. */
static double value_of(const struct ppaml_row *row, struct ppaml_order order)
{
    double value = 0;
    switch (order.key) {
    case PPAML_SORT_INCLUSIVE:
        value = row->costs[order.metric].inclusive;
        break;
    case PPAML_SORT_EXCLUSIVE:
        value = row->costs[order.metric].exclusive;
        break;
    case PPAML_SORT_CALLS:
        return (double)ppaml_row_calls(row);
    case PPAML_SORT_OVERHEAD:
        value = row->overhead_ns;
        break;
    case PPAML_SORT_MIN:
        value = ppaml_row_percentile(row, 0);
        break;
    case PPAML_SORT_P50:
        value = ppaml_row_percentile(row, 50);
        break;
    case PPAML_SORT_P99:
        value = ppaml_row_percentile(row, 99);
        break;
    case PPAML_SORT_MAX:
        value = ppaml_row_percentile(row, 100);
        break;
    case PPAML_SORT_NAME:
        break;
    }
    return isnan(value) ? -INFINITY : value;
}

static int compare_siblings(const struct ppaml_row *a, const struct ppaml_row *b,
                            const struct ranking *ranking)
{
    const double *totals = ranking->phase_totals;
    double left = totals ? totals[a->phase] : value_of(a, ranking->order);
    double right = totals ? totals[b->phase] : value_of(b, ranking->order);
    if (left != right)
        return left > right ? -1 : 1;
    const struct ppaml_phase_info *phases = ranking->trace->phases.items;
    if (a->phase != b->phase)
        return strcmp(phases[a->phase].name, phases[b->phase].name)
                   ?: phases[a->phase].is_span - phases[b->phase].is_span;
    if (a->unsized != b->unsized)
        return a->unsized ? 1 : -1;
    return (a->key > b->key) - (a->key < b->key);
}

/* Two paths compare as the first rows in which they differ do. */
static int compare_paths(const struct ppaml_row *a, const struct ppaml_row *b,
                         const struct ranking *ranking)
{
    int shorter_first = (a->path_length > b->path_length) - (a->path_length < b->path_length);
    while (a->path_length > b->path_length)
        a = ppaml_row_parent(a);
    while (b->path_length > a->path_length)
        b = ppaml_row_parent(b);
    if (a == b)
        return shorter_first;
    while (ppaml_row_parent(a) != ppaml_row_parent(b)) {
        a = ppaml_row_parent(a);
        b = ppaml_row_parent(b);
    }
    return compare_siblings(a, b, ranking);
}

static int compare(const void *a, const void *b, void *context)
{
    const struct ranking *ranking = context;
    const struct ppaml_row *const *left = a, *const *right = b;
    return ranking->by == PPAML_BY_PATH ? compare_paths(*left, *right, ranking)
                                        : compare_siblings(*left, *right, ranking);
}

int ppaml_rows_sort(struct ppaml_rows *rows, const struct ppaml_trace *trace,
                    enum ppaml_grouping by, struct ppaml_order order)
{
    struct ranking ranking = {trace, by, order, NULL};
    if (rows->count == 0)
        return 0;
    if (!order.flat && by != PPAML_BY_PATH) {
        ranking.phase_totals = calloc(trace->phases.count, sizeof(double));
        if (!ranking.phase_totals)
            return ppaml_fail_memory();
        for (size_t i = 0; i < rows->count; i++) {
            const struct ppaml_row *row = rows->items[i];
            /* The first depth's inclusive cost already holds the deeper ones'. */
            if (by != PPAML_BY_DEPTH || row->key == 1)
                ranking.phase_totals[row->phase] += value_of(row, order);
        }
    }
    qsort_r(rows->items, rows->count, sizeof *rows->items, compare, &ranking);
    free(ranking.phase_totals);
    return 0;
}
