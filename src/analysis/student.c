#include "analysis/student.h"

#include <math.h>

enum {
    FRACTION_TERMS = 200,
    BISECTIONS = 52
};

/* The regularised incomplete beta function, for x below the distribution's mean: the continued
 * fraction of DLMF 8.17.22, from its tail. */
static double beta_lower_tail(double x, double a, double b)
{
    double fraction = 1;
    for (int term = FRACTION_TERMS; term > 0; term--) {
        double m = floor(term / 2.0);
        double top = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        fraction = 1 + top * x / ((a + term - 1) * (a + term) * fraction);
    }
    double log_beta = lgamma(a) + lgamma(b) - lgamma(a + b);
    return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * fraction);
}

static double both_tails(double t, double freedom)
{
    double x = freedom / (freedom + t * t), a = freedom / 2, b = 0.5;
    return x < (a + 1) / (a + b + 2) ? beta_lower_tail(x, a, b) : 1 - beta_lower_tail(1 - x, b, a);
}

double ppaml_student_critical(double risk, double freedom)
{
    double low = 0, high = 1;
    while (both_tails(high, freedom) > risk)
        high *= 2;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(both_tails(middle, freedom) > risk ? &low : &high) = middle;
    }
    return high;
}
