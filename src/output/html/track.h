/* Rows of slices along a time axis, kept within a budget however many are added.
 *
 * Every slice is kept as it is until the budget is used up. From then on, slices of a row that are
 * shorter than the grain and start in the same grain-sized cell of time become one. The grain
 * doubles whenever the budget is used up again. Cells nest, so no merge is ever undone. */
#ifndef PPAML_OUTPUT_HTML_TRACK_H
#define PPAML_OUTPUT_HTML_TRACK_H

#include "base/array.h"

#include <stdint.h>

enum {
    PPAML_SLICE_SHARES = 3,
    /* A budget must allow this many for each row, or the coarsest grain may not meet it. */
    PPAML_TRACK_SLICES_PER_ROW = 4
};

struct ppaml_slice {
    int64_t start, end;
    uint64_t calls, busy_ns; /* how many were merged, and the sum of their lengths */
    uint64_t size;
    uint32_t traits; /* the flags of any of its calls */
    uint32_t share_count;
    /* The phases with most of busy_ns. Among more than fit, each time is a lower bound. */
    struct ppaml_share {
        uint32_t phase;
        uint64_t ns;
    } shares[PPAML_SLICE_SHARES];
};

struct ppaml_track_row {
    PPAML_ARRAY(struct ppaml_slice) slices;
    PPAML_ARRAY(double) values; /* value_count for each slice */
};

/* Set the first two and zero the rest. */
struct ppaml_track {
    size_t budget, value_count;
    size_t slice_count;
    uint64_t grain; /* a power of two, or 0 */
    PPAML_ARRAY(struct ppaml_track_row) rows;
};

static inline struct ppaml_slice ppaml_slice_of(uint32_t phase, int64_t start, int64_t end)
{
    return (struct ppaml_slice){.start = start,
                                .end = end,
                                .calls = 1,
                                .busy_ns = end - start,
                                .share_count = 1,
                                .shares = {{phase, end - start}}};
}

/* A row's slices must come in order of time, and not overlap. Merging sums their values.
 * Gives 0, or -ENOMEM with a message. */
int ppaml_track_add(struct ppaml_track *track, size_t row, const struct ppaml_slice *slice,
                    const double *values);

void ppaml_track_free(struct ppaml_track *track);

#endif
