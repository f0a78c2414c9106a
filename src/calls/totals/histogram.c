#include "calls/totals/histogram.h"

/* Bins with calls are scattered, so a branch on each would often be guessed wrong. */
static uint64_t mask_of_used(const uint16_t *bins)
{
    uint8_t used[PPAML_OCTAVE_BINS];
    for (size_t i = 0; i < PPAML_OCTAVE_BINS; i++)
        used[i] = bins[i] != 0;
    uint64_t mask = 0;
    /* The product gathers the low bits of eight bytes in its highest. */
    for (size_t i = 0; i < PPAML_OCTAVE_BINS; i += 8)
        mask |= ppaml_word_at(used + i) * UINT64_C(0x0102040810204080) >> 56 << i;
    return mask;
}

bool ppaml_bin_walk_on(struct ppaml_bin_walk *walk)
{
    while (!walk->left && walk->octaves < PPAML_OCTAVES) {
        uint32_t first = walk->row->octaves[walk->octaves++];
        if (first)
            walk->left = mask_of_used(walk->totals->bins.items + first);
    }
    return walk->left;
}

uint64_t ppaml_totals_finished_calls(const struct ppaml_totals *totals,
                                     const struct ppaml_totals_row *row)
{
    struct ppaml_bin_walk walk = {.totals = totals, .row = row};
    uint64_t sum = 0;
    for (uint64_t calls; (calls = ppaml_bin_walk_next(&walk));)
        sum += calls;
    return sum;
}
