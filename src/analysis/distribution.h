/* Percentiles in bounded memory. The first few values are kept exactly; from then on they are
 * counted in 64 bins an octave, whose middles are within 0.8% of any value in them. */
#ifndef PPAML_ANALYSIS_DISTRIBUTION_H
#define PPAML_ANALYSIS_DISTRIBUTION_H

#include "base/compiler.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Zero-initialise. A value below zero counts as zero. */
struct ppaml_distribution {
    uint64_t count;
    double min, max;
    uint32_t first_bin, bin_count; /* no bins: the values themselves are kept */
    union {
        uint64_t *bins; /* the zeros are in none of them */
        double *values; /* NULL while `min` is the only one */
    };
};

struct ppaml_bar {
    double low, high; /* low <= value < high */
    uint64_t count;
};

/* These three give 0, or -ENOMEM with a message. */
int ppaml_distribution_add_slowly(struct ppaml_distribution *distribution, double value);
int ppaml_distribution_add_many(struct ppaml_distribution *distribution, double value,
                                uint64_t count);
int ppaml_distribution_merge(struct ppaml_distribution *into,
                             const struct ppaml_distribution *from);

/* The smallest value that at least this share of all do not exceed. NaN if there are none. */
double ppaml_distribution_quantile(const struct ppaml_distribution *distribution, double share);

/* A histogram on a logarithmic axis, as fine as `most` (at least 4) bars allow; gives their number.
 * Zeros get a first bar of their own. */
size_t ppaml_distribution_histogram(const struct ppaml_distribution *distribution,
                                    struct ppaml_bar *bars, size_t most);

void ppaml_distribution_free(struct ppaml_distribution *distribution);

enum {
    PPAML_BITS_BELOW_BIN = 46
};

/* A double's exponent and the first six bits of its fraction. */
PPAML_INLINE uint32_t ppaml_bin_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint32_t)(bits >> PPAML_BITS_BELOW_BIN);
}

PPAML_INLINE int ppaml_distribution_add(struct ppaml_distribution *distribution, double value)
{
    uint32_t offset = ppaml_bin_of(value) - distribution->first_bin;
    if (PPAML_UNLIKELY(offset >= distribution->bin_count))
        return ppaml_distribution_add_slowly(distribution, value);
    distribution->bins[offset]++;
    distribution->count++;
    distribution->min = distribution->min < value ? distribution->min : value;
    distribution->max = distribution->max > value ? distribution->max : value;
    return 0;
}

enum {
    PPAML_QUEUED_VALUES = 16
};

/* Many distributions together outgrow the cache. So a value waits here while its bin is fetched.
 * Zero-initialise. */
struct ppaml_value_queue {
    size_t added;
    struct ppaml_queued_value {
        struct ppaml_distribution *distribution;
        double value;
    } values[PPAML_QUEUED_VALUES];
};

/* Both give 0, or -ENOMEM with a message. No distribution is whole before the second. */
PPAML_INLINE int ppaml_value_queue_add(struct ppaml_value_queue *queue,
                                       struct ppaml_distribution *distribution, double value)
{
    uint32_t offset = ppaml_bin_of(value) - distribution->first_bin;
    if (PPAML_UNLIKELY(offset >= distribution->bin_count))
        return ppaml_distribution_add_slowly(distribution, value);
    __builtin_prefetch(&distribution->bins[offset], 1);
    struct ppaml_queued_value *place = &queue->values[queue->added++ % PPAML_QUEUED_VALUES],
                              oldest = *place;
    *place = (struct ppaml_queued_value){distribution, value};
    return oldest.distribution ? ppaml_distribution_add(oldest.distribution, oldest.value) : 0;
}

int ppaml_value_queue_empty(struct ppaml_value_queue *queue);

#endif
