#include "base/error.h"

#include <inttypes.h>
#include <ppaml/stats.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MAX_BINS = 65536
};

/* Each figure stands alone, so all are relaxed. Only a print that races a count can see one of them
 * ahead of another. */
struct histogram {
    uint64_t bins, divisor;
    _Atomic uint64_t minimum, maximum, sum_low, sum_high;
    _Atomic uint64_t counts[]; /* the bins, then the overflow bin */
};

#define LOAD(place) atomic_load_explicit(place, memory_order_relaxed)
#define ADD(place, value) atomic_fetch_add_explicit(place, value, memory_order_relaxed)
#define SWAP(place, seen, value)                                                    \
    atomic_compare_exchange_weak_explicit(place, seen, value, memory_order_relaxed, \
                                          memory_order_relaxed)

static const char *name_of(const ppaml_stats_t *stats)
{
    return stats->name ? stats->name : "";
}

PPAML_COLD static int create(ppaml_stats_t *stats)
{
    PPAML_KEEP_ERRNO();
    if (!stats)
        return ppaml_fail(EINVAL, "the histogram is NULL; declare one with PPAML_STATS_DECLARE");
    if (stats->bins < 1 || stats->bins > MAX_BINS || stats->divisor < 1 ||
        stats->divisor > UINT64_MAX / stats->bins)
        return ppaml_fail(EINVAL,
                          "histogram %s cannot have %" PRIu64 " bins of width %" PRIu64
                          "; give it 1 to %d bins and a divisor from 1 to 2^64 / bins",
                          name_of(stats), stats->bins, stats->divisor, MAX_BINS);
    struct histogram *made = calloc(1, sizeof *made + (stats->bins + 1) * sizeof made->counts[0]);
    if (!made)
        return ppaml_fail_memory();
    made->bins = stats->bins;
    made->divisor = stats->divisor;
    made->minimum = UINT64_MAX;
    /* Publishes the fields above to the acquire in find. Of threads that race here, one wins. */
    void *none = NULL;
    if (!__atomic_compare_exchange_n(&stats->private_state, &none, made, false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED))
        free(made);
    return 0;
}

PPAML_INLINE int find(ppaml_stats_t *stats, struct histogram **histogram)
{
    while (PPAML_UNLIKELY(
        !stats || !(*histogram = __atomic_load_n(&stats->private_state, __ATOMIC_ACQUIRE)))) {
        int status = create(stats);
        if (status)
            return status;
    }
    return 0;
}

int ppaml_stats_count(ppaml_stats_t *stats, uint64_t value)
{
    struct histogram *histogram;
    int status = find(stats, &histogram);
    if (status)
        return status;
    for (uint64_t seen = LOAD(&histogram->minimum); value < seen;)
        if (SWAP(&histogram->minimum, &seen, value))
            break;
    for (uint64_t seen = LOAD(&histogram->maximum); value > seen;)
        if (SWAP(&histogram->maximum, &seen, value))
            break;
    if (ADD(&histogram->sum_low, value) > UINT64_MAX - value)
        ADD(&histogram->sum_high, 1);
    ADD(&histogram->counts[MIN(value / histogram->divisor, histogram->bins)], 1);
    return 0;
}

static void print_summary(struct histogram *histogram, const char *name, uint64_t calls, FILE *file)
{
    fprintf(file, "%s: %" PRIu64 " call%s", name, calls, calls == 1 ? "" : "s");
    long double sum = 0x1p64L * LOAD(&histogram->sum_high) + LOAD(&histogram->sum_low);
    if (calls)
        fprintf(file, ", minimum %" PRIu64 ", maximum %" PRIu64 ", mean %.2Lf",
                LOAD(&histogram->minimum), LOAD(&histogram->maximum), sum / calls);
    fputc('\n', file);
}

static int digits_of(uint64_t number)
{
    return snprintf(NULL, 0, "%" PRIu64, number);
}

static void print_bins(const struct histogram *histogram, const uint64_t *counts, FILE *file)
{
    static const char bar[] = "########################################";
    uint64_t largest = 1;
    for (uint64_t bin = 0; bin <= histogram->bins; bin++)
        largest = MAX(largest, counts[bin]);
    int width = MAX(digits_of(histogram->bins * histogram->divisor), 3);
    for (uint64_t bin = 0; bin <= histogram->bins; bin++) {
        uint64_t first = bin * histogram->divisor;
        if (bin < histogram->bins)
            fprintf(file, "  %*" PRIu64 " .. %*" PRIu64, width, first, width,
                    first + histogram->divisor - 1);
        else
            fprintf(file, "  %*" PRIu64 " %-*s", width, first, width + 3, "and up");
        /* Only an empty bin has no bar. */
        int length = (int)((double)counts[bin] / (double)largest * (sizeof bar - 1));
        fprintf(file, "  %*" PRIu64 "%s%.*s\n", digits_of(largest), counts[bin],
                counts[bin] ? "  " : "", MAX(length, counts[bin] != 0), bar);
    }
}

int ppaml_stats_print(ppaml_stats_t *stats, FILE *file)
{
    PPAML_KEEP_ERRNO();
    if (!file)
        return ppaml_fail(EINVAL, "the file to print to is NULL");
    struct histogram *histogram;
    int status = find(stats, &histogram);
    if (status)
        return status;
    uint64_t calls = 0, *counts = calloc(histogram->bins + 1, sizeof *counts);
    if (!counts)
        return ppaml_fail_memory();
    for (uint64_t bin = 0; bin <= histogram->bins; bin++)
        calls += counts[bin] = LOAD(&histogram->counts[bin]);
    flockfile(file);
    print_summary(histogram, name_of(stats), calls, file);
    print_bins(histogram, counts, file);
    funlockfile(file);
    free(counts);
    return fflush(file) || ferror(file)
               ? ppaml_fail(EIO, "cannot print the histogram: %s", ppaml_file_advice(errno))
               : 0;
}
