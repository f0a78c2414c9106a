/* Puts a profile's rows in order. */
#ifndef PPAML_ANALYSIS_ROW_ORDER_H
#define PPAML_ANALYSIS_ROW_ORDER_H

#include "analysis/row.h"

enum ppaml_sort_key {
    PPAML_SORT_INCLUSIVE, /* the default */
    PPAML_SORT_EXCLUSIVE,
    PPAML_SORT_CALLS,
    PPAML_SORT_OVERHEAD,
    PPAML_SORT_MIN,
    PPAML_SORT_P50,
    PPAML_SORT_P99,
    PPAML_SORT_MAX,
    PPAML_SORT_NAME
};

struct ppaml_order {
    enum ppaml_sort_key key;
    size_t metric; /* for the first two keys */
    bool flat;     /* else a phase's rows stay together, by rising depth, size, thread or process */
};

/* Largest first. Paths stay a tree, each parent before its children. Gives 0, or -ENOMEM with a
 * message. */
int ppaml_rows_sort(struct ppaml_rows *rows, const struct ppaml_trace *trace,
                    enum ppaml_grouping by, struct ppaml_order order);

#endif
