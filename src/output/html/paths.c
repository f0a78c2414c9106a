/* The flame graph's call paths. The rows are a tree in preorder. */
#include "base/error.h"
#include "output/html/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MOST_PATH_FIGURES = 12000, /* paths times metrics */
    LONGEST_PATH = 100
};

struct flame {
    const struct ppaml_rows *rows;
    size_t metric_count;
    double *widths; /* by row, then metric; and after the last row, the totals */
    double *scores; /* by row: its greatest share of any total */
};

static double *widths_of(const struct flame *flame, size_t row)
{
    return flame->widths + row * flame->metric_count;
}

/* A path longer than LONGEST_PATH is not drawn, but still widens its ancestors. */
static void measure_widths(struct flame *flame)
{
    size_t ancestors[LONGEST_PATH + 1] = {flame->rows->count};
    for (size_t i = 0; i < flame->rows->count; i++) {
        const struct ppaml_row *row = flame->rows->items[i];
        size_t length = ppaml_path_length(flame->rows, row);
        if (length <= LONGEST_PATH)
            ancestors[length] = i;
        for (size_t step = 0; step <= length && step <= LONGEST_PATH; step++) {
            for (size_t m = 0; m < flame->metric_count; m++)
                widths_of(flame, ancestors[step])[m] += fmax(row->costs[m].exclusive, 0);
        }
    }
}

static int descending(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left < right) - (left > right);
}

/* Gives the least score that is written, and how many rows of just that score are. No child scores
 * above its parent, so what is written stays a tree. */
static double score_rows(struct flame *flame, size_t *ties)
{
    size_t count = flame->rows->count, most = MAX(MOST_PATH_FIGURES / flame->metric_count, 1);
    for (size_t i = 0; i < count; i++) {
        for (size_t m = 0; m < flame->metric_count; m++)
            flame->scores[i] =
                fmax(flame->scores[i], widths_of(flame, i)[m] / widths_of(flame, count)[m]);
    }
    *ties = count;
    if (count <= most)
        return 0;
    double *sorted = memcpy(flame->scores + count, flame->scores, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, descending);
    *ties = 1;
    while (*ties < most && sorted[most - 1 - *ties] == sorted[most - 1])
        ++*ties;
    return sorted[most - 1];
}

static void write_path(const struct ppaml_page *page, struct ppaml_json *json,
                       const struct flame *flame, size_t index, int parent)
{
    const struct ppaml_row *row = flame->rows->items[index];
    ppaml_json_open_array(json, NULL);
    ppaml_json_real(json, NULL, parent);
    ppaml_json_real(json, NULL, page->phases[row->key.phase].listed_as);
    ppaml_json_integer(json, NULL, ppaml_row_calls(row));
    ppaml_json_integer(json, NULL, row->open_ended);
    ppaml_page_write_costs(page, json, row, NULL, NULL);
    ppaml_page_write_reals(json, NULL, widths_of(flame, index), flame->metric_count);
    if (row->across)
        ppaml_page_write_across(page, json, NULL, row);
    ppaml_json_close_array(json);
}

static void write_flame(const struct ppaml_page *page, struct ppaml_json *json, struct flame *flame)
{
    size_t ties;
    measure_widths(flame);
    double least = score_rows(flame, &ties);
    int written = 0, written_at[LONGEST_PATH + 1] = {-1};
    ppaml_json_open_array(json, "paths");
    for (size_t i = 0; i < flame->rows->count; i++) {
        size_t length = ppaml_path_length(flame->rows, flame->rows->items[i]);
        if (length > LONGEST_PATH || flame->scores[i] < least)
            continue;
        if (flame->scores[i] == least && ties == 0)
            continue;
        ties -= flame->scores[i] == least;
        write_path(page, json, flame, i, written_at[length - 1]);
        written_at[length] = written++;
    }
    ppaml_json_close_array(json);
    ppaml_json_integer(json, "pathsLeftOut", flame->rows->count - (size_t)written);
    ppaml_page_write_reals(json, "totals", widths_of(flame, flame->rows->count),
                           flame->metric_count);
}

int ppaml_page_write_paths(const struct ppaml_page *page, struct ppaml_json *json)
{
    size_t count = page->by_path.rows.count, metrics = page->trace->metrics.count;
    struct flame flame = {&page->by_path.rows, metrics,
                          calloc(count + 1, metrics * sizeof *flame.widths),
                          calloc(2 * count + 1, sizeof *flame.scores)};
    int status = flame.widths && flame.scores ? 0 : ppaml_fail_memory();
    if (status == 0)
        write_flame(page, json, &flame);
    free(flame.widths);
    free(flame.scores);
    return status;
}
