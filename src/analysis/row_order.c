#include "analysis/row_order.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A row, or a path, with all that it is sorted by at hand. */
struct entry {
    double rank;
    uint32_t group; /* the place of its path in the tree; for a path, its parent */
    struct ppaml_row_key key;
    struct ppaml_row *row;
};

static double figure_of(const struct ppaml_row *row, struct ppaml_order order)
{
    static const size_t percents[] = {
        [PPAML_SORT_MIN] = 0, [PPAML_SORT_P50] = 50, [PPAML_SORT_P99] = 99, [PPAML_SORT_MAX] = 100};
    switch (order.key) {
    case PPAML_SORT_INCLUSIVE:
        return row->costs[order.metric].inclusive;
    case PPAML_SORT_EXCLUSIVE:
        return row->costs[order.metric].exclusive;
    case PPAML_SORT_CALLS:
        return (double)ppaml_row_all_calls(row);
    case PPAML_SORT_OVERHEAD:
        return row->overhead_ns;
    case PPAML_SORT_NAME:
        return 0;
    case PPAML_SORT_FIRST:
        return -(double)row->first_ns;
    case PPAML_SORT_IMBALANCE:
        return row->across ? row->across->imbalance_percent : NAN;
    default:
        return ppaml_row_percentile(row, percents[order.key]);
    }
}

double ppaml_row_rank(const struct ppaml_row *row, struct ppaml_order order)
{
    double figure = figure_of(row, order);
    return isnan(figure) ? -INFINITY : figure;
}

static int compare(const void *left, const void *right, void *trace)
{
    const struct entry *a = left, *b = right;
    const struct ppaml_phase_info *phases = ((const struct ppaml_trace *)trace)->phases.items,
                                  *ours = &phases[a->key.phase], *theirs = &phases[b->key.phase];
    return COMPARE(a->group, b->group) ?: COMPARE(b->rank, a->rank)
           ?: (ours == theirs ? 0 : strcmp(ours->name, theirs->name) ?: COMPARE(ours->is_span, theirs->is_span))
           ?: COMPARE(a->key.place, b->key.place) ?: COMPARE(a->key.depth, b->key.depth)
           ?: COMPARE(b->key.is_sized, a->key.is_sized) ?: COMPARE(a->key.size, b->key.size);
}

/* The rank of each phase, or each path, from all its rows. To be freed; NULL without memory. */
static double *rank_groups(const struct ppaml_rows *rows, size_t groups, struct ppaml_order order)
{
    bool adds_up = order.key <= PPAML_SORT_OVERHEAD, by_path = rows->by & PPAML_BY_PATH;
    double *ranks = calloc(groups + 1, sizeof *ranks);
    for (size_t i = 0; ranks && i < groups; i++)
        ranks[i] = NAN;
    for (size_t i = 0; ranks && i < rows->count; i++) {
        const struct ppaml_row *row = rows->items[i];
        double *sum = &ranks[by_path ? row->key.path : row->key.phase],
               rank = ppaml_row_rank(row, order);
        /* The first depth's inclusive cost already holds the deeper ones'. */
        if (isnan(*sum) || by_path || row->key.depth <= 1)
            *sum = adds_up && !isnan(*sum)          ? *sum + rank
                   : !by_path && row->key.depth > 1 ? 0
                                                    : fmax(*sum, rank);
    }
    return ranks;
}

/* Each path's place in the tree, with parents first and siblings by rank. To be freed; NULL without
 * memory. */
static uint32_t *place_paths(const struct ppaml_paths *paths, const struct ppaml_trace *trace,
                             const double *ranks)
{
    const struct ppaml_path_step *steps = paths->steps.items;
    size_t count = paths->steps.count;
    struct entry *sorted = calloc(count + 1, sizeof *sorted);
    uint32_t *places = sorted ? calloc(2 * count + 1, sizeof *places) : NULL;
    if (places) {
        uint32_t *sizes = places + count;
        for (uint32_t i = (uint32_t)count; i-- > 0;) {
            sorted[i] = (struct entry){isnan(ranks[i]) ? -INFINITY : ranks[i],
                                       steps[i].parent + 1,
                                       {steps[i].phase, .path = i},
                                       NULL};
            if (++sizes[i] && steps[i].parent != PPAML_NONE)
                sizes[steps[i].parent] += sizes[i];
        }
        /* A path's number is above its parent's, so the parent has its place by then. */
        qsort_r(sorted, count, sizeof *sorted, compare, (void *)trace);
        for (uint32_t i = 0, next = 0; i < count; next += sizes[sorted[i++].key.path]) {
            if (sorted[i].group && (!i || sorted[i].group != sorted[i - 1].group))
                next = places[sorted[i].group - 1] + 1;
            places[sorted[i].key.path] = next;
        }
    }
    free(sorted);
    return places;
}

int ppaml_rows_sort(struct ppaml_rows *rows, const struct ppaml_trace *trace,
                    struct ppaml_order order)
{
    bool by_path = rows->by & PPAML_BY_PATH;
    double *ranks =
        rank_groups(rows, by_path ? rows->paths.steps.count : trace->phases.count, order);
    uint32_t *places = ranks ? place_paths(&rows->paths, trace, ranks) : NULL;
    struct entry *entries = places ? calloc(rows->count + 1, sizeof *entries) : NULL;
    for (size_t i = 0; entries && i < rows->count; i++) {
        struct ppaml_row *row = rows->items[i];
        entries[i] = (struct entry){order.flat ? ppaml_row_rank(row, order)
                                    : by_path  ? 0
                                               : ranks[row->key.phase],
                                    by_path ? places[row->key.path] : 0, row->key, row};
    }
    int status = entries ? 0 : ppaml_fail_memory();
    if (entries)
        qsort_r(entries, rows->count, sizeof *entries, compare, (void *)trace);
    for (size_t i = 0; entries && i < rows->count; i++)
        rows->items[i] = entries[i].row;
    free(entries);
    free(places);
    free(ranks);
    return status;
}

static int falling(const void *left, const void *right)
{
    return COMPARE(*(const double *)right, *(const double *)left);
}

int ppaml_rows_keep_top(struct ppaml_row **rows, size_t count, size_t top, struct ppaml_order order)
{
    double *ranks = calloc(count + 1, sizeof *ranks);
    if (!ranks)
        return ppaml_fail_memory();
    for (size_t i = 0; i < count; i++)
        ranks[i] = ppaml_row_rank(rows[i], order);
    qsort(ranks, count, sizeof *ranks, falling);
    double least = ranks[top - 1];
    size_t ties = 0;
    for (size_t i = 0; i < top; i++)
        ties += ranks[i] == least;
    for (size_t i = 0, kept = 0; i < count; i++) {
        double rank = ppaml_row_rank(rows[i], order);
        if (rank > least || (rank == least && ties && ties--))
            rows[kept++] = rows[i];
    }
    free(ranks);
    return 0;
}
