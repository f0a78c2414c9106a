/* Figures derived from two metrics: IPC, miss rates and MFLOPS. */
#ifndef PPAML_ANALYSIS_RATES_H
#define PPAML_ANALYSIS_RATES_H

#include "analysis/pass.h"

enum {
    PPAML_MAX_RATES = 12
};

struct ppaml_rate {
    const char *name, *heading;
    size_t numerator, denominator; /* metrics */
    double scale;
};

/* Those that the trace's counters allow; gives their number. */
size_t ppaml_rates_find(const struct ppaml_trace *trace, struct ppaml_rate rates[PPAML_MAX_RATES]);

/* From the inclusive costs. */
static inline double ppaml_rate_of(const struct ppaml_rate *rate, const struct ppaml_cost *costs)
{
    return rate->scale * costs[rate->numerator].inclusive / costs[rate->denominator].inclusive;
}

#endif
