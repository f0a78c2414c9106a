/* Which law a cost follows as the size grows. doc/analysis.md describes the method. */
#ifndef PPAML_ANALYSIS_FIT_H
#define PPAML_ANALYSIS_FIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum ppaml_model {
    PPAML_MODEL_CONSTANT,
    PPAML_MODEL_LOG,
    PPAML_MODEL_LINEAR,
    PPAML_MODEL_N_LOG_N,
    PPAML_MODEL_QUADRATIC,
    PPAML_MODEL_CUBIC,
    PPAML_MODEL_EXPONENTIAL,
    PPAML_MODEL_POWER, /* any other; it is never the closest model */
    PPAML_MODELS
};

struct ppaml_point {
    double size, cost; /* the median, mean or largest cost of the calls of about this size */
    uint64_t calls;
    bool left_out; /* of the fit: an outlier, or a cost of zero */
};

/* cost = exp(log_factor) * (shape(size) + exp(log_fixed)) */
struct ppaml_law {
    enum ppaml_model model;
    double log_base; /* of the exponential */
    double log_factor, log_fixed;
    double exponent; /* of the power */
};

/* A figure that there were too few points for is NaN. */
struct ppaml_fit {
    struct ppaml_law law; /* the closest, even if there is doubt */
    struct ppaml_law power;
    bool is_power;  /* that fits cleanly, and no model does; `doubt` says so */
    char doubt[96]; /* why the model is unclear, or "" */
    double exponent, exponent_low, exponent_high; /* of the closest a + b * size^k; 95% */
    double error;                                 /* the points' typical distance, as a share */
};

/* The points are in rising order of size. Gives 0, or -ENOMEM with a message. */
int ppaml_fit(struct ppaml_fit *fit, struct ppaml_point *points, size_t count);

double ppaml_law_cost(const struct ppaml_law *law, double size);

/* "1", "log n", "n", "n log n", "n^2", "n^3" or "2^n". */
const char *ppaml_model_name(enum ppaml_model model);

static inline const struct ppaml_law *ppaml_fit_best_law(const struct ppaml_fit *fit)
{
    return fit->is_power ? &fit->power : &fit->law;
}

static inline bool ppaml_fit_is_clear(const struct ppaml_fit *fit)
{
    return !*fit->doubt || fit->is_power;
}

static inline const char *ppaml_fit_verdict(const struct ppaml_fit *fit)
{
    return *fit->doubt ? "unclear" : ppaml_model_name(fit->law.model);
}

#endif
