/* Histograms, by what they print, against a reference that sorts values by comparing. */
#include "helpers.h"

#include <inttypes.h>
#include <ppaml/stats.h>
#include <pthread.h>
#include <unistd.h>

static char text[1 << 16];

static void print(ppaml_stats_t *stats)
{
    FILE *file = fmemopen(text, sizeof text, "w");
    ck_assert_int_eq(ppaml_stats_print(stats, file), 0);
    fclose(file);
}

START_TEST(the_table_is_as_documented)
{
    PPAML_STATS_DECLARE(sizes, 3, 10);
    static const uint64_t values[] = {3, 9, 9, 9, 20, 30, 1000};
    FILE *file = fmemopen(text, sizeof text, "w");
    PPAML_STATS_PRINT(sizes, file);
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        PPAML_STATS_COUNT(sizes, values[i]);
    PPAML_STATS_PRINT(sizes, file);
    fclose(file);
    ck_assert_str_eq(text, "sizes: 0 calls\n"
                           "    0 ..   9  0\n"
                           "   10 ..  19  0\n"
                           "   20 ..  29  0\n"
                           "   30 and up  0\n"
                           "sizes: 7 calls, minimum 3, maximum 1000, mean 154.29\n"
                           "    0 ..   9  4  ########################################\n"
                           "   10 ..  19  0\n"
                           "   20 ..  29  1  ##########\n"
                           "   30 and up  2  ####################\n");
}
END_TEST

enum {
    VALUES = 2000,
    MOST_BINS = 40
};

static void check_against_reference(ppaml_stats_t *stats, const uint64_t *values)
{
    uint64_t least = UINT64_MAX, most = 0, sum = 0;
    for (size_t i = 0; i < VALUES; i++) {
        least = values[i] < least ? values[i] : least;
        most = values[i] > most ? values[i] : most;
        sum += values[i];
    }
    char summary[200], *rest = text;
    snprintf(summary, sizeof summary,
             "random: %d calls, minimum %" PRIu64 ", maximum %" PRIu64 ", mean %.2Lf", VALUES,
             least, most, (long double)sum / VALUES);
    print(stats);
    const char *line = strsep(&rest, "\n");
    ck_assert_str_eq(line, summary);
    uint64_t next = 0;
    for (uint64_t bin = 0; bin <= stats->bins; bin++) {
        uint64_t first, last = UINT64_MAX, count, expected = 0;
        line = strsep(&rest, "\n");
        if (bin < stats->bins)
            ck_assert(sscanf(line, "%" SCNu64 " .. %" SCNu64 "%" SCNu64, &first, &last, &count) ==
                          3 &&
                      last - first + 1 == stats->divisor);
        else
            ck_assert(sscanf(line, "%" SCNu64 " and up %" SCNu64, &first, &count) == 2);
        for (size_t i = 0; i < VALUES; i++)
            expected += first <= values[i] && values[i] <= last;
        ck_assert_uint_eq(first, next);
        ck_assert_uint_eq(count, expected);
        next = last + 1;
    }
    ck_assert_str_eq(rest, "");
}

START_TEST(counts_equal_a_reference)
{
    static ppaml_stats_t histograms[50];
    srandom(20130901);
    for (ppaml_stats_t *stats = histograms; stats < histograms + 50; stats++) {
        uint64_t values[VALUES], divisor = 1 + random() % (1 << random() % 30);
        *stats = (ppaml_stats_t){"random", 1 + random() % MOST_BINS, divisor, NULL};
        for (size_t i = 0; i < VALUES; i++) {
            uint64_t offsets[] = {0, divisor - 1, random() % divisor};
            values[i] = random() % (stats->bins + 3) * divisor + offsets[i % 3];
            ppaml_stats_count(stats, values[i]);
        }
        check_against_reference(stats, values);
    }
}
END_TEST

START_TEST(the_sum_does_not_wrap)
{
    static ppaml_stats_t stats = {"huge", 1, UINT64_C(1) << 63, NULL};
    for (int i = 0; i < 5; i++)
        ppaml_stats_count(&stats, UINT64_C(1) << 63);
    print(&stats);
    ASSERT_HAS(text, "mean 9223372036854775808.00\n");
    ASSERT_HAS(text, "9223372036854775808 and up                  5  #");
}
END_TEST

static void *count_many(void *stats)
{
    for (uint64_t i = 0; i < 100000; i++)
        ppaml_stats_count(stats, 1 + i % 4);
    return NULL;
}

START_TEST(threads_lose_nothing)
{
    static ppaml_stats_t stats = {"shared", 1, 3, NULL};
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, count_many, &stats);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    print(&stats);
    ASSERT_HAS(text, "400000 calls, minimum 1, maximum 4, mean 2.50\n    0 ..   2  200000  #");
}
END_TEST

START_TEST(impossible_shapes_are_refused)
{
    ppaml_stats_t shapes[] = {{"a", 0, 1, NULL},
                              {"a", 65537, 1, NULL},
                              {"a", 1, 0, NULL},
                              {"a", 2, UINT64_C(1) << 63, NULL}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        ASSERT_FAILS(ppaml_stats_count(&shapes[i], 1), EINVAL, "histogram a cannot have");
        ASSERT_FAILS(ppaml_stats_print(&shapes[i], stdout), EINVAL, "histogram a cannot have");
    }
    ASSERT_FAILS(ppaml_stats_count(NULL, 1), EINVAL, "NULL");
}
END_TEST

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

START_TEST(ticks_agree_with_the_system_clock)
{
    double before = seconds_now();
    uint64_t start = ppaml_ticks();
    usleep(20000);
    double seconds = (double)(ppaml_ticks() - start) / (double)ppaml_ticks_per_second();
    ck_assert_double_ge(seconds, 0.02 * 0.99);
    ck_assert_double_le(seconds, (seconds_now() - before) * 1.01);
}
END_TEST

Suite *unit_suite(void)
{
    return SUITE_OF("stats", the_table_is_as_documented, counts_equal_a_reference,
                    the_sum_does_not_wrap, threads_lose_nothing, impossible_shapes_are_refused,
                    ticks_agree_with_the_system_clock);
}
