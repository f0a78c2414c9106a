#include "analysis/distribution.h"

#include "base/error.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_KEPT = 128,
    BINS_AN_OCTAVE = 64
};

static double low_edge(uint32_t bin)
{
    uint64_t bits = (uint64_t)bin << PPAML_BITS_BELOW_BIN;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Of a distribution without bins. Rows by size or depth often have one call, and need no array. */
static const double *values_of(const struct ppaml_distribution *distribution)
{
    return distribution->values ? distribution->values : &distribution->min;
}

/* Widens the bins, by whole octaves, to hold this one. */
static int cover(struct ppaml_distribution *distribution, uint32_t bin)
{
    if (distribution->bin_count && bin - distribution->first_bin < distribution->bin_count)
        return 0;
    uint32_t first = bin - bin % BINS_AN_OCTAVE, end = first + BINS_AN_OCTAVE;
    if (distribution->bin_count) {
        first = MIN(first, distribution->first_bin);
        end = MAX(end, distribution->first_bin + distribution->bin_count);
    }
    uint64_t *bins = calloc(end - first, sizeof *bins);
    if (!bins)
        return ppaml_fail_memory();
    if (distribution->bin_count)
        memcpy(bins + (distribution->first_bin - first), distribution->bins,
               distribution->bin_count * sizeof *bins);
    free(distribution->bins);
    distribution->bins = bins;
    distribution->first_bin = first;
    distribution->bin_count = end - first;
    return 0;
}

static int count_in_bin(struct ppaml_distribution *distribution, uint32_t bin, uint64_t count)
{
    int status = cover(distribution, bin);
    if (status == 0)
        distribution->bins[bin - distribution->first_bin] += count;
    return status;
}

static int switch_to_bins(struct ppaml_distribution *distribution)
{
    struct ppaml_distribution binned = *distribution;
    binned.bins = NULL;
    binned.bin_count = 0;
    int status = cover(&binned, ppaml_bin_of(distribution->max > 0 ? distribution->max : 1));
    for (size_t i = 0; i < distribution->count && status == 0; i++) {
        double value = values_of(distribution)[i];
        if (value > 0)
            status = count_in_bin(&binned, ppaml_bin_of(value), 1);
    }
    free(status == 0 ? (void *)distribution->values : binned.bins);
    if (status == 0)
        *distribution = binned;
    return status;
}

/* In order. The room doubles whenever the count is a power of two. */
static int keep(struct ppaml_distribution *distribution, double value)
{
    size_t at = distribution->count;
    if (at == 0)
        return 0;
    if ((at & (at - 1)) == 0) {
        double *values = reallocarray(distribution->values, 2 * at, sizeof *values);
        if (!values)
            return ppaml_fail_memory();
        values[0] = distribution->min;
        distribution->values = values;
    }
    for (; at > 0 && distribution->values[at - 1] > value; at--)
        distribution->values[at] = distribution->values[at - 1];
    distribution->values[at] = value;
    return 0;
}

static void widen(struct ppaml_distribution *distribution, double min, double max, uint64_t count)
{
    distribution->min = distribution->count ? MIN(distribution->min, min) : min;
    distribution->max = MAX(distribution->max, max);
    distribution->count += count;
}

int ppaml_distribution_add_slowly(struct ppaml_distribution *distribution, double value)
{
    value = value > 0 ? MIN(value, 0x1p1000) : 0;
    int status = 0;
    if (!distribution->bin_count)
        status = distribution->count < MOST_KEPT ? keep(distribution, value)
                                                 : switch_to_bins(distribution);
    if (status == 0 && distribution->bin_count && value > 0)
        status = count_in_bin(distribution, ppaml_bin_of(value), 1);
    if (status == 0)
        widen(distribution, value, value, 1);
    return status;
}

int ppaml_value_queue_empty(struct ppaml_value_queue *queue)
{
    int status = 0;
    for (size_t i = 0; i < MIN(queue->added, PPAML_QUEUED_VALUES) && !status; i++)
        status = ppaml_distribution_add(queue->values[i].distribution, queue->values[i].value);
    *queue = (struct ppaml_value_queue){0};
    return status;
}

int ppaml_distribution_add_many(struct ppaml_distribution *distribution, double value,
                                uint64_t count)
{
    int status = 0;
    for (; count && !status && (count == 1 || !distribution->bin_count); count--)
        status = ppaml_distribution_add(distribution, value);
    value = value > 0 ? MIN(value, 0x1p1000) : 0;
    if (count && !status && value > 0)
        status = count_in_bin(distribution, ppaml_bin_of(value), count);
    if (count && !status)
        widen(distribution, value, value, count);
    return status;
}

int ppaml_distribution_merge(struct ppaml_distribution *into, const struct ppaml_distribution *from)
{
    int status = 0;
    if (!from->bin_count) {
        for (size_t i = 0; i < from->count && status == 0; i++)
            status = ppaml_distribution_add(into, values_of(from)[i]);
        return status;
    }
    if (!into->bin_count)
        status = switch_to_bins(into);
    for (uint32_t i = 0; i < from->bin_count && status == 0; i++) {
        if (from->bins[i])
            status = count_in_bin(into, from->first_bin + i, from->bins[i]);
    }
    widen(into, from->min, from->max, from->count);
    return status;
}

double ppaml_distribution_quantile(const struct ppaml_distribution *distribution, double share)
{
    if (!distribution->count)
        return NAN;
    uint64_t rank = (uint64_t)fmax(1, ceil(share * (double)distribution->count - 1e-9));
    if (!distribution->bin_count)
        return values_of(distribution)[rank - 1];
    uint64_t below = distribution->count;
    for (uint32_t i = distribution->bin_count; i-- > 0;) {
        below -= distribution->bins[i];
        if (below < rank) {
            uint32_t bin = distribution->first_bin + i;
            double middle = (low_edge(bin) + low_edge(bin + 1)) / 2;
            return fmin(fmax(middle, distribution->min), distribution->max);
        }
    }
    return 0;
}

/* The distribution as groups of like values, in rising order. */
static size_t group_count(const struct ppaml_distribution *distribution)
{
    return distribution->bin_count ? distribution->bin_count : distribution->count;
}

static uint64_t group(const struct ppaml_distribution *distribution, size_t index, uint32_t *bin)
{
    if (distribution->bin_count) {
        *bin = distribution->first_bin + (uint32_t)index;
        return distribution->bins[index];
    }
    *bin = ppaml_bin_of(values_of(distribution)[index]);
    return values_of(distribution)[index] > 0;
}

size_t ppaml_distribution_histogram(const struct ppaml_distribution *distribution,
                                    struct ppaml_bar *bars, size_t most)
{
    uint32_t first = UINT32_MAX, last = ppaml_bin_of(distribution->max), bin, step = 1;
    uint64_t zeros = distribution->count;
    for (size_t i = 0; i < group_count(distribution); i++) {
        uint64_t count = group(distribution, i, &bin);
        first = count ? MIN(first, bin) : first;
        zeros -= count;
    }
    size_t used = zeros > 0;
    if (zeros)
        bars[0] = (struct ppaml_bar){0, first == UINT32_MAX ? 1 : low_edge(first), zeros};
    if (first == UINT32_MAX)
        return used;

    /* No bar is narrower than 1, or whole numbers would leave gaps. */
    while (last / step - first / step >= most - used ||
           (step < BINS_AN_OCTAVE && low_edge(first + step) - low_edge(first) < 1))
        step *= 2;
    struct ppaml_bar *rest = bars + used;
    for (uint32_t bar = first / step; bar <= last / step; bar++)
        bars[used++] = (struct ppaml_bar){low_edge(bar * step), low_edge((bar + 1) * step), 0};
    for (size_t i = 0; i < group_count(distribution); i++) {
        uint64_t count = group(distribution, i, &bin);
        if (count)
            rest[bin / step - first / step].count += count;
    }
    if (zeros)
        bars[0].high = rest[0].low;
    return used;
}

void ppaml_distribution_free(struct ppaml_distribution *distribution)
{
    free(distribution->bins);
    *distribution = (struct ppaml_distribution){0};
}
