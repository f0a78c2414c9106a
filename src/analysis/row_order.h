/* Puts a profile's rows in order. */
#ifndef PPAML_ANALYSIS_ROW_ORDER_H
#define PPAML_ANALYSIS_ROW_ORDER_H

#include "analysis/rows.h"

enum ppaml_sort_key {
    PPAML_SORT_INCLUSIVE, /* the default */
    PPAML_SORT_EXCLUSIVE,
    PPAML_SORT_CALLS,
    PPAML_SORT_OVERHEAD,
    PPAML_SORT_MIN,
    PPAML_SORT_P50,
    PPAML_SORT_P99,
    PPAML_SORT_MAX,
    PPAML_SORT_NAME,
    PPAML_SORT_FIRST,
    PPAML_SORT_IMBALANCE
};

struct ppaml_order {
    enum ppaml_sort_key key;
    size_t metric; /* for the first two keys */
    bool flat;     /* else a phase's rows stay together, by rising depth, size or place */
};

/* Largest first. Paths stay a tree, each parent before its children. Gives 0, or -ENOMEM with a
 * message. */
int ppaml_rows_sort(struct ppaml_rows *rows, const struct ppaml_trace *trace,
                    struct ppaml_order order);

/* Moves the `top` first by `order` to the front, and leaves them in the order that they had. Gives
 * 0, or -ENOMEM with a message. */
int ppaml_rows_keep_top(struct ppaml_row **rows, size_t count, size_t top,
                        struct ppaml_order order);

/* The figure that a row is sorted by. What was not measured gives the least of all. */
double ppaml_row_rank(const struct ppaml_row *row, struct ppaml_order order);

#endif
