#include "analysis/rows.h"

#include "base/error.h"

#include <stdlib.h>

struct ppaml_row *ppaml_rows_add(struct ppaml_rows *rows, struct ppaml_row_key key,
                                 struct ppaml_keymap *index, uint32_t space, uint64_t within)
{
    struct ppaml_row *row = calloc(1, sizeof *row + rows->metric_count * sizeof *row->costs);
    if (!row || !PPAML_RESERVE(rows, rows->count + 1) ||
        ppaml_keymap_set(index, space, within, rows->count)) {
        free(row);
        return NULL;
    }
    row->key = key;
    row->first_ns = INT64_MAX;
    row->number = (uint32_t)rows->count;
    return rows->items[rows->count++] = row;
}

/* For each of their paths, ours. To be freed; NULL without memory. */
static uint32_t *match_paths(struct ppaml_paths *ours, const struct ppaml_paths *theirs,
                             const uint32_t *phases)
{
    uint32_t *matches = calloc(theirs->steps.count + 1, sizeof *matches);
    for (size_t i = 0; matches && i < theirs->steps.count; i++) {
        struct ppaml_path_step step = theirs->steps.items[i];
        matches[i] =
            ppaml_paths_extend(ours, step.parent == PPAML_NONE ? PPAML_NONE : matches[step.parent],
                               phases ? phases[step.phase] : step.phase, false);
        if (matches[i] == PPAML_NONE) {
            free(matches);
            return NULL;
        }
    }
    return matches;
}

int ppaml_rows_merge(struct ppaml_rows *into, const struct ppaml_rows *from,
                     struct ppaml_renumbering numbers,
                     int (*also)(struct ppaml_row *twin, struct ppaml_row *row))
{
    uint32_t *paths = match_paths(&into->paths, &from->paths, numbers.phases);
    int status = paths ? 0 : ppaml_fail_memory();
    for (size_t i = 0; i < from->count && !status; i++) {
        struct ppaml_row *row = from->items[i];
        struct ppaml_row_key key = row->key;
        key.phase = numbers.phases ? numbers.phases[key.phase] : key.phase;
        key.path = paths[key.path];
        struct ppaml_row *twin = ppaml_rows_unsized(into, key);
        twin = twin && key.is_sized ? ppaml_rows_sized(into, twin, key.size) : twin;
        status = twin ? ppaml_row_merge(twin, row, into->metric_count, numbers.metrics)
                            ?: also(twin, row)
                      : ppaml_fail_memory();
    }
    free(paths);
    return status;
}

void ppaml_rows_free(struct ppaml_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        ppaml_row_free(rows->items[i]);
    free(rows->items);
    ppaml_paths_free(&rows->paths);
    free(rows->unsized.slots);
    free(rows->sized.slots);
    *rows = (struct ppaml_rows){0};
}
