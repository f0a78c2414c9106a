/* Rows by their keys. */
#ifndef PPAML_ANALYSIS_ROWS_H
#define PPAML_ANALYSIS_ROWS_H

#include "analysis/paths.h"
#include "analysis/row.h"

/* Zero-initialise, and set the first two. It owns its rows. */
struct ppaml_rows {
    unsigned by;
    size_t metric_count;
    struct ppaml_row **items;
    size_t count, capacity;
    struct ppaml_paths paths;
    struct ppaml_keymap unsized, sized; /* the second by the number of the row without a size */
};

struct ppaml_row *ppaml_rows_add(struct ppaml_rows *rows, struct ppaml_row_key key,
                                 struct ppaml_keymap *index, uint32_t space, uint64_t within);

/* These two find or add, and give NULL without memory. The first takes no size from the key. */
PPAML_INLINE struct ppaml_row *ppaml_rows_unsized(struct ppaml_rows *rows, struct ppaml_row_key key)
{
    uint32_t what = rows->by & PPAML_BY_PATH ? key.path : key.phase;
    uint64_t where = (uint64_t)key.place << 32 | key.depth;
    uint32_t number = ppaml_keymap_find(&rows->unsized, what, where);
    key.is_sized = false;
    key.size = 0;
    return PPAML_LIKELY(number != PPAML_NONE)
               ? rows->items[number]
               : ppaml_rows_add(rows, key, &rows->unsized, what, where);
}

PPAML_INLINE struct ppaml_row *ppaml_rows_sized(struct ppaml_rows *rows,
                                                const struct ppaml_row *unsized, uint64_t size)
{
    uint32_t number = ppaml_keymap_find(&rows->sized, unsized->number, size);
    struct ppaml_row_key key = unsized->key;
    key.is_sized = true;
    key.size = size;
    return PPAML_LIKELY(number != PPAML_NONE)
               ? rows->items[number]
               : ppaml_rows_add(rows, key, &rows->sized, unsized->number, size);
}

/* How another set's phases and metrics are numbered here; see ppaml_row_merge. NULL for the same.
 */
struct ppaml_renumbering {
    const uint32_t *phases;
    const size_t *metrics;
};

/* Adds each row of `from` to its twin, and then calls `also`. Gives 0, or -ENOMEM with a message.
 */
int ppaml_rows_merge(struct ppaml_rows *into, const struct ppaml_rows *from,
                     struct ppaml_renumbering numbers,
                     int (*also)(struct ppaml_row *twin, struct ppaml_row *row));

static inline uint32_t ppaml_path_length(const struct ppaml_rows *rows, const struct ppaml_row *row)
{
    return rows->paths.steps.items[row->key.path].length;
}

void ppaml_rows_free(struct ppaml_rows *rows);

#endif
