/* Least squares on logarithms, so that every point's error counts in proportion to its cost. */
#include "analysis/fit.h"

#include "analysis/student.h"
#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEWEST_TO_FIT = 3,
    FEWEST_TO_JUDGE = 5,
    FEWEST_GROWN = 3,
    POINTS_AN_OUTLIER = 8,
    INDEPENDENT_POINTS = 16, /* points beyond this many have correlated errors */
    REFINEMENTS = 22
};

static const double narrowest_range = 4; /* largest size over smallest */
static const double flat_growth = 1.25, telling_growth = 2;
/* A jump at the last sizes, as when a cache runs out, fits any steep model. */
static const double largest_jump = 20;
static const double least_noise = 0.02, worst_error = 0.5, worst_flat_error = 0.15,
                    clean_error = 0.1;
static const double bend = 0.05;
static const double least_margin = 0.035; /* of an exponent's interval */
static const double outlier_errors = 5;
static const double clear_lead = 3; /* how many times larger a rival's squared errors must be */
static const double exponent_slack = 0.25;
static const double least_exponent = -4, most_exponent = 40;
static const double least_base = 1.1, most_base = 100;
static const double largest_exponential_size = 1024; /* a larger call would never end */

struct sample {
    struct ppaml_point *point;
    double size, log_cost;
    double log_shape; /* under the law being tried */
};

struct problem {
    struct sample *samples;
    size_t count;
    bool has_fixed_cost;
    struct ppaml_law law; /* the latest one tried */
};

struct candidate {
    struct ppaml_law law;
    double squares; /* the sum of the squared errors */
};

const char *ppaml_model_name(enum ppaml_model model)
{
    static const char *const names[PPAML_MODELS] = {"1",   "log n", "n",   "n log n",
                                                    "n^2", "n^3",   "2^n", "n^k"};
    return names[model];
}

static double log_shape(const struct ppaml_law *law, double size)
{
    double log_size = log(fmax(size, 1)), log_log = log(log2(fmax(size, 2)));
    const double shapes[PPAML_MODELS] = {0,
                                         log_log,
                                         log_size,
                                         log_size + log_log,
                                         2 * log_size,
                                         3 * log_size,
                                         size * law->log_base,
                                         law->exponent * log_size};
    return shapes[law->model];
}

static double log_of_sum(double log_a, double log_b)
{
    return fmax(log_a, log_b) + log1p(exp(-fabs(log_a - log_b)));
}

double ppaml_law_cost(const struct ppaml_law *law, double size)
{
    return exp(law->log_factor + log_of_sum(log_shape(law, size), law->log_fixed));
}

typedef double objective(struct problem *problem, double parameter);

/* Searches a grid, then refines by golden section. The result is the last value that it tries. */
static double minimise(struct problem *problem, objective *squares_at, double low, double high,
                       int steps, double *least)
{
    double step = (high - low) / steps, best = low;
    *least = INFINITY;
    for (int i = 0; i <= steps; i++) {
        double squares = squares_at(problem, low + i * step);
        best = squares < *least ? low + i * step : best;
        *least = fmin(squares, *least);
    }
    double left = fmax(low, best - step), right = fmin(high, best + step);
    for (int i = 0; i < REFINEMENTS; i++) {
        bool rightwards = right - best > best - left;
        double trial = best + 0.381966 * ((rightwards ? right : left) - best);
        double squares = squares_at(problem, trial);
        if (squares < *least) {
            *(rightwards ? &left : &right) = best;
            best = trial;
            *least = squares;
        } else {
            *(rightwards ? &right : &left) = trial;
        }
    }
    squares_at(problem, best);
    return best;
}

/* The best factor is the mean error, found together with the squares by Welford's method. */
static double try_fixed_cost(struct problem *problem, double log_fixed)
{
    double mean = 0, squares = 0;
    for (size_t i = 0; i < problem->count; i++) {
        const struct sample *sample = &problem->samples[i];
        double error = sample->log_cost - log_of_sum(sample->log_shape, log_fixed);
        double change = error - mean;
        mean += change / (double)(i + 1);
        squares += change * (error - mean);
    }
    problem->law.log_factor = mean;
    problem->law.log_fixed = log_fixed;
    return squares;
}

static double try_shapes(struct problem *problem)
{
    if (!problem->has_fixed_cost)
        return try_fixed_cost(problem, -INFINITY);
    double first = problem->samples[0].log_shape;
    double last = problem->samples[problem->count - 1].log_shape, least;
    minimise(problem, try_fixed_cost, fmin(first, last) - 8, fmax(first, last) + 8, 16, &least);
    return least;
}

static double try_law(struct problem *problem)
{
    for (size_t i = 0; i < problem->count; i++)
        problem->samples[i].log_shape = log_shape(&problem->law, problem->samples[i].size);
    return try_shapes(problem);
}

static double try_base(struct problem *problem, double log_log_base)
{
    problem->law.log_base = exp(log_log_base);
    return try_law(problem);
}

static double try_exponent(struct problem *problem, double exponent)
{
    for (size_t i = 0; i < problem->count; i++)
        problem->samples[i].log_shape = exponent * log(problem->samples[i].size);
    return try_shapes(problem);
}

static struct candidate fit_model(struct problem *problem, enum ppaml_model model)
{
    double squares;
    problem->law = (struct ppaml_law){.model = model};
    problem->has_fixed_cost = model != PPAML_MODEL_CONSTANT;
    if (model == PPAML_MODEL_EXPONENTIAL)
        minimise(problem, try_base, log(log(least_base)), log(log(most_base)), 16, &squares);
    else
        squares = try_law(problem);
    return (struct candidate){problem->law, squares};
}

/* Finds the two closest models, apart from the constant one. */
static void find_best_two(struct problem *problem, struct candidate *best, struct candidate *rival)
{
    *best = *rival = (struct candidate){.squares = INFINITY};
    bool small = problem->samples[problem->count - 1].size <= largest_exponential_size;
    enum ppaml_model steepest = small ? PPAML_MODEL_EXPONENTIAL : PPAML_MODEL_CUBIC;
    for (enum ppaml_model model = PPAML_MODEL_LOG; model <= steepest; model++) {
        struct candidate candidate = fit_model(problem, model);
        if (candidate.squares < best->squares) {
            *rival = *best;
            *best = candidate;
        } else if (candidate.squares < rival->squares) {
            *rival = candidate;
        }
    }
}

static double variance(const struct problem *problem, double squares, size_t parameters)
{
    return squares / fmax(1, (double)problem->count - (double)parameters);
}

static double error_of(const struct sample *sample, const struct ppaml_law *law)
{
    return fabs(sample->log_cost - log(ppaml_law_cost(law, sample->size)));
}

/* Drops a point if it lies far from the law that the others give without it. */
static bool drop_if_outlier(struct problem *problem, struct sample *place)
{
    const struct sample suspect = *place;
    size_t bytes_after = (size_t)(problem->samples + --problem->count - place) * sizeof *place;
    memmove(place, place + 1, bytes_after);

    struct candidate others, rival;
    find_best_two(problem, &others, &rival);
    double scatter = fmax(sqrt(variance(problem, others.squares, 2)), 2 * least_noise);
    suspect.point->left_out = error_of(&suspect, &others.law) > outlier_errors * scatter;
    if (!suspect.point->left_out) {
        memmove(place + 1, place, bytes_after);
        *place = suspect;
        problem->count++;
    }
    return suspect.point->left_out;
}

/* The smallest size is always tested as an outlier: a cold cache slows it most, and the fitted
 * fixed cost would absorb that. */
static bool drop_outlier(struct problem *problem, const struct ppaml_law *law)
{
    struct sample *samples = problem->samples, *worst = samples;
    for (struct sample *sample = samples; sample < samples + problem->count; sample++)
        worst = error_of(sample, law) > error_of(worst, law) ? sample : worst;
    return drop_if_outlier(problem, worst) || drop_if_outlier(problem, samples);
}

/* Whether squared errors of `worse` are beyond what noise would add to those of `better`. */
static bool clearly_worse(const struct problem *problem, double worse, double better)
{
    double count = (double)problem->count, independent = fmin(count, INDEPENDENT_POINTS);
    double noise = fmax(variance(problem, better, 2), least_noise * least_noise);
    double t = ppaml_student_critical(0.01, independent - 2);
    return worse > clear_lead * better && (worse - better) * independent / count > t * t * noise;
}

/* Where the squared errors reach `limit`, between the best exponent and `outer`. */
static double interval_end(struct problem *problem, double inner, double outer, double limit)
{
    if (try_exponent(problem, outer) <= limit)
        return NAN;
    for (int i = 0; i < REFINEMENTS; i++) {
        double middle = (inner + outer) / 2;
        *(try_exponent(problem, middle) <= limit ? &inner : &outer) = middle;
    }
    return outer;
}

/* Gives the power law's squared errors. A cost that barely grows is all fixed cost, and any
 * exponent would fit what is left: then the plain slope says more. */
static double fit_exponent(struct problem *problem, bool grows, struct ppaml_fit *fit)
{
    double squares;
    problem->has_fixed_cost = grows && problem->count > FEWEST_TO_FIT;
    size_t parameters = problem->has_fixed_cost ? 3 : 2;
    fit->exponent = minimise(problem, try_exponent, least_exponent, most_exponent, 44, &squares);
    double t = ppaml_student_critical(0.05, (double)(problem->count - parameters));
    fit->power = (struct ppaml_law){PPAML_MODEL_POWER, 0, problem->law.log_factor,
                                    problem->law.log_fixed, fit->exponent};
    /* Caches bend a curve by a few percent, however little its points scatter, and more points do
     * not average that out. */
    double independent = fmin((double)problem->count, INDEPENDENT_POINTS);
    double noise = fmax(variance(problem, squares, parameters), bend * bend) *
                   (double)problem->count / independent;
    double limit = squares + t * t * noise;
    fit->exponent_low = interval_end(problem, fit->exponent, least_exponent, limit);
    fit->exponent_high = interval_end(problem, fit->exponent, most_exponent, limit);
    /* They tilt it too. An end that is NaN stays so. */
    if (fit->exponent_low > fit->exponent - least_margin)
        fit->exponent_low = fit->exponent - least_margin;
    if (fit->exponent_high < fit->exponent + least_margin)
        fit->exponent_high = fit->exponent + least_margin;
    return squares;
}

/* Whether the cost follows a power that is none of the models, such as n^1.5. */
static bool follows_another_power(const struct problem *problem, const struct candidate *best,
                                  double exponent, double power_squares)
{
    double first = problem->samples[0].size, last = problem->samples[problem->count - 1].size;
    double slope = (log_shape(&best->law, last) - log_shape(&best->law, first)) / log(last / first);
    return clearly_worse(problem, best->squares, power_squares) &&
           (best->law.model == PPAML_MODEL_EXPONENTIAL || fabs(exponent - slope) > exponent_slack);
}

/* Whether the interval lies beside every slope that the model has among the sizes. */
static bool excludes_model(const struct problem *problem, const struct ppaml_fit *fit)
{
    static const double exponents[PPAML_MODELS] = {[PPAML_MODEL_LINEAR] = 1,
                                                   [PPAML_MODEL_N_LOG_N] = 1,
                                                   [PPAML_MODEL_QUADRATIC] = 2,
                                                   [PPAML_MODEL_CUBIC] = 3};
    double least = exponents[fit->law.model], most = least;
    if (fit->law.model == PPAML_MODEL_N_LOG_N) {
        least += 1 / log(fmax(problem->samples[problem->count - 1].size, 2));
        most += 1 / log(fmax(problem->samples[0].size, 2));
    }
    return least && (fit->exponent_high < least || fit->exponent_low > most);
}

static double growth_to(const struct problem *problem, const struct ppaml_law *law, size_t sample)
{
    return ppaml_law_cost(law, problem->samples[sample].size) /
           ppaml_law_cost(law, problem->samples[0].size);
}

static void judge(struct problem *problem, struct ppaml_fit *fit)
{
    struct candidate best, rival;
    size_t droppable = problem->count / POINTS_AN_OUTLIER;
    do
        find_best_two(problem, &best, &rival);
    while (droppable-- > 0 && drop_outlier(problem, &best.law));

    double first = problem->samples[0].size, last = problem->samples[problem->count - 1].size;
    double growth = growth_to(problem, &best.law, problem->count - 1);
    bool flat = growth < flat_growth;
    if (flat)
        best = fit_model(problem, PPAML_MODEL_CONSTANT);
    double power_squares = fit_exponent(problem, growth >= telling_growth, fit);
    fit->law = best.law;
    fit->error = expm1(sqrt(variance(problem, best.squares, flat ? 1 : 2)));

    const size_t room = sizeof fit->doubt;
    if (problem->count < FEWEST_TO_JUDGE)
        return;
    bool is_no_model =
        !flat && (excludes_model(problem, fit) ||
                  follows_another_power(problem, &best, fit->exponent, power_squares));
    if (last < narrowest_range * first && best.law.model != PPAML_MODEL_EXPONENTIAL)
        snprintf(fit->doubt, room, "the sizes are too close; span %.0fx or more", narrowest_range);
    else if (fit->error > (flat ? worst_flat_error : worst_error) &&
             !(is_no_model && sqrt(variance(problem, power_squares, 3)) <= clean_error))
        snprintf(fit->doubt, room, "no model fits well");
    else if (flat)
        return;
    else if (growth < telling_growth)
        snprintf(fit->doubt, room, "the cost grows too little; add larger sizes");
    else if (growth < largest_jump &&
             growth_to(problem, &best.law, problem->count - FEWEST_GROWN) < telling_growth)
        snprintf(fit->doubt, room, "only the last two sizes cost much more; add larger ones");
    else if (is_no_model &&
             (fit->is_power = sqrt(variance(problem, power_squares, 3)) <= clean_error))
        snprintf(fit->doubt, room, "no model fits, but it is a clean power, n^%.2f", fit->exponent);
    else if (is_no_model)
        snprintf(fit->doubt, room, "n^%.1f fits better than any of the models", fit->exponent);
    else if (!clearly_worse(problem, rival.squares, best.squares))
        snprintf(fit->doubt, room, "%s and %s fit alike; add sizes or calls",
                 ppaml_model_name(best.law.model), ppaml_model_name(rival.law.model));
}

int ppaml_fit(struct ppaml_fit *fit, struct ppaml_point *points, size_t count)
{
    *fit = (struct ppaml_fit){.law = {PPAML_MODEL_CONSTANT, 0, NAN, NAN, 0},
                              .exponent = NAN,
                              .exponent_low = NAN,
                              .exponent_high = NAN,
                              .error = NAN};
    struct problem problem = {.samples = calloc(count + 1, sizeof *problem.samples)};
    if (!problem.samples)
        return ppaml_fail_memory();
    for (struct ppaml_point *point = points; point < points + count; point++) {
        point->left_out = !(point->cost > 0 && point->size > 0);
        if (!point->left_out)
            problem.samples[problem.count++] =
                (struct sample){point, point->size, log(point->cost), 0};
    }
    if (problem.count >= FEWEST_TO_FIT)
        judge(&problem, fit);
    if (problem.count < FEWEST_TO_JUDGE && count >= FEWEST_TO_JUDGE)
        snprintf(fit->doubt, sizeof fit->doubt, "the cost is zero at too many sizes");
    else if (problem.count < FEWEST_TO_JUDGE)
        snprintf(fit->doubt, sizeof fit->doubt, "too few sizes; use %d or more", FEWEST_TO_JUDGE);
    free(problem.samples);
    return 0;
}
