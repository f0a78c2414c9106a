/* The timeline's reduction, against the calls that went in. */
#include "../support/unit.h"
#include "output/html/track.h"

#include <math.h>
#include <stdlib.h>

enum {
    CALLS = 20000,
    ROWS = 3
};

struct call {
    struct ppaml_slice slice;
    double count;
};

static struct call calls[ROWS][CALLS];

/* From 0 ns to a millisecond, the short ones most often. */
static uint64_t random_length(unsigned *seed)
{
    return (uint64_t)rand_r(seed) % (1u << (rand_r(seed) % 50 ? 8 : 20));
}

static struct ppaml_track random_track(unsigned seed, size_t budget, uint32_t phases)
{
    struct ppaml_track track = {.budget = budget, .value_count = 1};
    for (size_t i = 0; i < CALLS; i++) {
        for (size_t row = 0; row < ROWS; row++) {
            struct call *call = &calls[row][i];
            uint64_t start = (i ? call[-1].slice.end : 0) + random_length(&seed);
            uint64_t end = start + random_length(&seed);
            call->slice = ppaml_slice_of((uint32_t)rand_r(&seed) % phases, start, end);
            call->count = (double)random_length(&seed);
            if (ppaml_track_add(&track, row, &call->slice, &call->count) ||
                track.slice_count > budget)
                ck_abort_msg("call %zu failed, or went over the budget", i);
        }
    }
    return track;
}

static void assert_sums_up(const struct ppaml_slice *slice, double count, const struct call *first,
                           uint64_t grain, uint32_t phases)
{
    uint64_t busy_ns = 0, longest = 0, phase_ns[16] = {0};
    double counted = 0;
    for (const struct call *call = first; call < first + slice->calls; call++) {
        uint64_t ns = call->slice.end - call->slice.start;
        busy_ns += ns;
        phase_ns[call->slice.shares[0].phase] += ns;
        longest = ns > longest ? ns : longest;
        counted += call->count;
    }
    ck_assert_uint_eq(slice->start, first->slice.start);
    ck_assert_uint_eq(slice->end, first[slice->calls - 1].slice.end);
    ck_assert_uint_eq(slice->busy_ns, busy_ns);
    ck_assert_double_eq(count, counted);
    if (slice->calls > 1) {
        ck_assert_uint_lt(longest, grain);
        ck_assert_uint_lt(slice->end - slice->start, 2 * grain);
    }
    for (const struct ppaml_share *share = slice->shares;
         share < slice->shares + slice->share_count; share++) {
        if (phases <= PPAML_SLICE_SHARES)
            ck_assert_uint_eq(share->ns, phase_ns[share->phase]);
        else
            ck_assert_uint_le(share->ns, phase_ns[share->phase]);
    }
}

START_TEST(every_call_is_in_exactly_one_slice)
{
    const size_t budgets[] = {ROWS * PPAML_TRACK_SLICES_PER_ROW, 300, 5000};
    uint32_t phases = _i % 2 ? PPAML_SLICE_SHARES : 16;
    struct ppaml_track track = random_track((unsigned)_i, budgets[_i % 3], phases);
    ck_assert_uint_gt(track.slice_count, track.budget / 3);
    for (size_t r = 0; r < ROWS; r++) {
        const struct ppaml_track_row *row = &track.rows.items[r];
        size_t next = 0;
        for (size_t i = 0; i < row->slices.count; next += row->slices.items[i++].calls)
            assert_sums_up(&row->slices.items[i], row->values.items[i], &calls[r][next],
                           track.grain, phases);
        ck_assert_uint_eq(next, CALLS);
    }
    ppaml_track_free(&track);
}
END_TEST

START_TEST(nothing_is_merged_within_the_budget)
{
    struct ppaml_track track = random_track(1, ROWS * CALLS, 2);
    ck_assert_uint_eq(track.slice_count, ROWS * CALLS);
    ck_assert_uint_eq(track.grain, 0);
    ppaml_track_free(&track);
}
END_TEST

START_TEST(a_merge_keeps_absence_and_traits)
{
    struct ppaml_track track = {.budget = 1, .value_count = 3};
    struct ppaml_slice first = ppaml_slice_of(0, 0, 1), second = ppaml_slice_of(0, 1, 2);
    first.traits = 1;
    second.traits = 4;
    ck_assert_int_eq(ppaml_track_add(&track, 0, &first, (double[]){NAN, 0, 3}), 0);
    ck_assert_int_eq(ppaml_track_add(&track, 0, &second, (double[]){5, NAN, 4}), 0);

    const struct ppaml_track_row *row = track.rows.items;
    ck_assert_uint_eq(row->slices.items[0].traits, 5);
    ck_assert_double_nan(row->values.items[0]);
    ck_assert_double_nan(row->values.items[1]);
    ck_assert_double_eq(row->values.items[2], 7);
    ppaml_track_free(&track);
}
END_TEST

Suite *unit_suite(void)
{
    Suite *suite = suite_create("track");
    TCase *cases = tcase_create("reduction");
    tcase_add_loop_test(cases, every_call_is_in_exactly_one_slice, 0, 6);
    tcase_add_test(cases, nothing_is_merged_within_the_budget);
    tcase_add_test(cases, a_merge_keeps_absence_and_traits);
    suite_add_tcase(suite, cases);
    return suite;
}
