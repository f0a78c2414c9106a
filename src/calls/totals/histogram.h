/* The durations of a row's finished calls. Async-signal-safe. */
#ifndef PPAML_CALLS_HISTOGRAM_H
#define PPAML_CALLS_HISTOGRAM_H

#include "calls/totals/totals.h"

/* Bin 0 is for 0 ns. From bin 64 on, an octave from 2^n ns has 64 bins of equal width. */
PPAML_INLINE uint32_t ppaml_totals_bin(uint64_t ns)
{
    double real = (double)(int64_t)(ns & INT64_MAX >> 1);
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    int32_t bin = (int32_t)(bits >> 46) - 1022 * PPAML_OCTAVE_BINS;
    return bin < 0 ? 0 : (uint32_t)bin;
}

/* ---- Counting ---- */

/* Where a row's bin is among all the bins. Of no use if this sets `out_of_memory`. */
PPAML_INLINE uint32_t ppaml_totals_place(struct ppaml_totals *totals, struct ppaml_totals_row *row,
                                         uint32_t bin)
{
    uint32_t octave = bin / PPAML_OCTAVE_BINS, first = row->octaves[octave];
    return (PPAML_LIKELY(first) ? first : ppaml_totals_add_octave(totals, row, octave)) +
           bin % PPAML_OCTAVE_BINS;
}

PPAML_INLINE void ppaml_totals_add_at(struct ppaml_totals *totals, uint32_t place, uint64_t calls)
{
    if (PPAML_UNLIKELY(totals->out_of_memory))
        return;
    calls += totals->bins.items[place];
    if (PPAML_LIKELY(calls <= UINT16_MAX))
        totals->bins.items[place] = (uint16_t)calls;
    else
        ppaml_totals_carry(totals, place, calls);
}

PPAML_INLINE void ppaml_totals_add_to_bin(struct ppaml_totals *totals, struct ppaml_totals_row *row,
                                          uint32_t bin, uint64_t calls)
{
    ppaml_totals_add_at(totals, ppaml_totals_place(totals, row, bin), calls);
}

PPAML_INLINE void ppaml_totals_widen_range(struct ppaml_totals_row *row, uint64_t ns)
{
    if (PPAML_UNLIKELY(ns < row->min_ns))
        row->min_ns = ns;
    if (PPAML_UNLIKELY(ns > row->max_ns))
        row->max_ns = ns;
}

static inline void ppaml_totals_count_call(struct ppaml_totals *totals,
                                           struct ppaml_totals_row *row, uint64_t ns)
{
    ppaml_totals_widen_range(row, ns);
    ppaml_totals_add_to_bin(totals, row, ppaml_totals_bin(ns), 1);
}

/* ---- Reading ---- */

/* Goes through the bins that have calls, in order. Set the first two, and zero the rest. */
struct ppaml_bin_walk {
    const struct ppaml_totals *totals;
    const struct ppaml_totals_row *row;
    uint32_t bin;     /* the latest */
    uint32_t octaves; /* that it has begun */
    uint64_t left;    /* a mask of the bins to come in the last of those */
};

/* Begins the next octave that has calls. False if there is none. */
bool ppaml_bin_walk_on(struct ppaml_bin_walk *walk);

/* Goes to the next bin, and gives its calls; 0 at the end. */
PPAML_INLINE uint64_t ppaml_bin_walk_next(struct ppaml_bin_walk *walk)
{
    if (!walk->left && !ppaml_bin_walk_on(walk))
        return 0;
    uint32_t octave = walk->octaves - 1, within = (uint32_t)__builtin_ctzll(walk->left);
    uint32_t place = walk->row->octaves[octave] + within;
    walk->left &= walk->left - 1;
    walk->bin = octave * PPAML_OCTAVE_BINS + within;
    return walk->totals->bins.items[place] +
           (walk->totals->has_carries ? ppaml_totals_carried(walk->totals, place) : 0);
}

uint64_t ppaml_totals_finished_calls(const struct ppaml_totals *totals,
                                     const struct ppaml_totals_row *row);

#endif
