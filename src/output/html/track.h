/* Rows of bars along a time axis, kept within a budget however many are added.
 *
 * Every bar is kept as it is until the budget is used up. From then on, bars of a row that are
 * shorter than the grain and start in the same grain-sized cell of time become one. The grain
 * doubles whenever the budget is used up again. Cells nest, so no merge is ever undone. */
#ifndef PPAML_OUTPUT_HTML_TRACK_H
#define PPAML_OUTPUT_HTML_TRACK_H

#include "base/array.h"

#include <stdint.h>

#define PPAML_BAR_ABSENT UINT64_MAX

enum {
    PPAML_BAR_SHARES = 3,
    /* A budget must allow this many for each row, or the coarsest grain may not meet it. */
    PPAML_TRACK_BARS_PER_ROW = 4
};

/* page/lanes.js knows the first three. */
enum ppaml_bar_mark {
    PPAML_BAR_UNFINISHED = 1,
    PPAML_BAR_SUSPENDED = 2,
    PPAML_BAR_CONTINUED = 4,
    PPAML_BAR_SIZED = 8
};

struct ppaml_bar {
    uint64_t start, end;
    uint64_t calls, busy_ns; /* how many were merged, and the sum of their lengths */
    uint64_t size;
    unsigned marks, share_count;
    /* The phases with most of busy_ns. Among more than fit, each time is a lower bound. */
    struct ppaml_share {
        uint32_t phase;
        uint64_t ns;
    } shares[PPAML_BAR_SHARES];
};

struct ppaml_track_row {
    PPAML_ARRAY(struct ppaml_bar) bars;
    PPAML_ARRAY(uint64_t) counts; /* counter_count for each bar */
};

/* Set the first two and zero the rest. */
struct ppaml_track {
    size_t budget, counter_count;
    size_t bar_count;
    uint64_t grain; /* a power of two, or 0 */
    PPAML_ARRAY(struct ppaml_track_row) rows;
};

static inline struct ppaml_bar ppaml_bar_of(uint32_t phase, uint64_t start, uint64_t end)
{
    return (struct ppaml_bar){.start = start,
                              .end = end,
                              .calls = 1,
                              .busy_ns = end - start,
                              .share_count = 1,
                              .shares = {{phase, end - start}}};
}

/* A row's bars must come in order of time, and not overlap. A count may be PPAML_BAR_ABSENT, and
 * then so is any sum with it. Gives 0, or -ENOMEM with a message. */
int ppaml_track_add(struct ppaml_track *track, size_t row, const struct ppaml_bar *bar,
                    const uint64_t *counts);

void ppaml_track_free(struct ppaml_track *track);

#endif
