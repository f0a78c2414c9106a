/* The statistics, over more seeded trials than traces on disk would allow. */
#include "../support/unit.h"
#include "analysis/compare.h"
#include "analysis/fit.h"
#include "analysis/student.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double gaussian(void)
{
    double radius = sqrt(-2 * log(1 - drand48()));
    return radius * cos(2 * M_PI * drand48());
}

static int rising(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* One and two degrees of freedom have closed forms, and many approach the normal distribution. */
START_TEST(critical_values)
{
    for (int digits = 1; digits < 7; digits++) {
        double risk = pow(10, -digits), inside = 1 - risk;
        ck_assert_double_eq_tol(ppaml_student_critical(risk, 1) * tan(M_PI * risk / 2), 1, 1e-9);
        ck_assert_double_eq_tol(
            ppaml_student_critical(risk, 2) / (inside * sqrt(2 / (risk * (1 + inside)))), 1, 1e-9);
        ck_assert_double_eq_tol(erfc(ppaml_student_critical(risk, 1e6) / M_SQRT2) / risk, 1, 1e-3);
    }
}
END_TEST

START_TEST(percentiles_are_within_one_percent_after_merging)
{
    static const size_t counts[] = {1, 2, 128, 129, 300, 20000};
    static double values[20000];
    size_t count = counts[_i];
    struct ppaml_distribution parts[3] = {{0}}, all = {0};
    srand48(_i);
    for (size_t i = 0; i < count; i++) {
        values[i] = i % 10 == 9 ? 0 : exp(8 + 4 * gaussian());
        ck_assert_int_eq(ppaml_distribution_add(&parts[i % 7 ? i % 50 != 1 : 2], values[i]), 0);
    }
    for (size_t i = 0; i < PPAML_LENGTH(parts); i++) {
        ck_assert_int_eq(ppaml_distribution_merge(&all, &parts[i]), 0);
        ppaml_distribution_free(&parts[i]);
    }
    qsort(values, count, sizeof *values, rising);
    ck_assert(all.count == count && all.min == values[0] && all.max == values[count - 1]);
    for (size_t percent = 1; percent <= 100; percent++) {
        double exact = values[(percent * count + 99) / 100 - 1];
        double found = ppaml_distribution_quantile(&all, (double)percent / 100);
        ck_assert_double_le(fabs(found - exact), 0.008 * exact);
    }
    ppaml_distribution_free(&all);
}
END_TEST

enum {
    COMPARISONS = 1000,
    PHASES = 20,
    RUNS = 10
};

/* In how many comparisons a phase is flagged: any, or if one is planted, that one as worse. */
static int count_flagged(double planted)
{
    int flagged = 0;
    for (int trial = 0; trial < COMPARISONS; trial++) {
        struct ppaml_comparison comparison = {0};
        int status = 0;
        for (int i = 0; i < PHASES * RUNS * PPAML_SIDES; i++) {
            enum ppaml_side side = i % PPAML_SIDES;
            const char phase[] = {(char)('a' + i / PPAML_SIDES % PHASES), '\0'};
            double mean = 1e4 * *phase * (side == PPAML_AFTER && *phase == 'a' ? 1 + planted : 1);
            struct ppaml_observation run = {.total = mean * (1 + 0.05 * gaussian()),
                                            .calls = 1,
                                            .transitions = 1,
                                            .transition_cost = 20};
            status |= ppaml_comparison_add(&comparison, side, phase, run);
        }
        ck_assert(status == 0 && comparison.changes.count == PHASES);
        ppaml_comparison_judge(&comparison);
        bool any = false;
        for (const struct ppaml_change *change = comparison.changes.items;
             change < comparison.changes.items + PHASES; change++)
            any |= planted > 0 ? *change->phase == 'a' && change->verdict == PPAML_WORSE
                               : change->verdict != PPAML_SAME;
        flagged += any;
        ppaml_comparison_free(&comparison);
    }
    printf("planted %.0f%%: flagged in %d of %d\n", 100 * planted, flagged, COMPARISONS);
    return flagged;
}

START_TEST(diff_is_rarely_fooled_by_noise)
{
    srand48(1);
    ck_assert_int_le(count_flagged(0), 70);
}
END_TEST

START_TEST(diff_finds_a_planted_change)
{
    srand48(2);
    ck_assert_int_ge(count_flagged(0.15), 950);
}
END_TEST

static double true_cost(enum ppaml_model model, double n)
{
    const double costs[PPAML_MODELS] = {1, log2(n), n, n * log2(n), n * n, n * n * n, exp2(n)};
    return costs[model];
}

/* Five calls at each size with 10% noise, and a fixed cost of up to twice the smallest call's. */
static struct ppaml_fit fit_noisy(enum ppaml_model model)
{
    struct ppaml_point points[16];
    bool exponential = model == PPAML_MODEL_EXPONENTIAL;
    size_t count = exponential ? 16 : 13;
    double fixed = model == PPAML_MODEL_LOG ? 0 : 2 * drand48();
    for (size_t i = 0; i < count; i++) {
        double calls[5], n = exponential ? (double)(10 + i) : (double)(16 << i);
        points[i] = (struct ppaml_point){n, 0, PPAML_LENGTH(calls), false};
        double cost = true_cost(model, n) + fixed * true_cost(model, points[0].size);
        for (size_t call = 0; call < PPAML_LENGTH(calls); call++)
            calls[call] = cost * (1 + 0.1 * gaussian());
        qsort(calls, PPAML_LENGTH(calls), sizeof *calls, rising);
        points[i].cost = calls[2];
    }
    struct ppaml_fit fit;
    ck_assert_int_eq(ppaml_fit(&fit, points, count), 0);
    return fit;
}

START_TEST(scaling_always_names_the_model)
{
    enum {
        TRIALS = 100
    };
    const double exponents[PPAML_MODELS] = {
        [PPAML_MODEL_LINEAR] = 1, [PPAML_MODEL_QUADRATIC] = 2, [PPAML_MODEL_CUBIC] = 3};
    int covered = 0;
    srand48(_i);
    for (int trial = 0; trial < TRIALS; trial++) {
        struct ppaml_fit fit = fit_noisy(_i);
        ck_assert_msg(!*fit.doubt && fit.law.model == (enum ppaml_model)_i, "%s is %s: %s",
                      ppaml_model_name(_i), ppaml_model_name(fit.law.model), fit.doubt);
        covered += fit.exponent_low <= exponents[_i] && exponents[_i] <= fit.exponent_high;
    }
    if (exponents[_i] > 0)
        ck_assert_int_ge(covered, TRIALS * 88 / 100);
}
END_TEST

Suite *unit_suite(void)
{
    Suite *suite = suite_create("statistics");
    TCase *tests = tcase_create("statistics");
    tcase_add_test(tests, critical_values);
    tcase_add_loop_test(tests, percentiles_are_within_one_percent_after_merging, 0, 6);
    tcase_add_test(tests, diff_is_rarely_fooled_by_noise);
    tcase_add_test(tests, diff_finds_a_planted_change);
    tcase_add_loop_test(tests, scaling_always_names_the_model, PPAML_MODEL_LINEAR,
                        PPAML_MODEL_POWER);
    suite_add_tcase(suite, tests);
    return suite;
}
