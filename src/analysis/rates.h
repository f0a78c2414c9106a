/* Figures derived from two metrics: IPC, miss rates and MFLOPS. */
#ifndef PPAML_ANALYSIS_RATES_H
#define PPAML_ANALYSIS_RATES_H

#include "analysis/row.h"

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

/* From the inclusive counts, and the time of the same calls. */
static inline double ppaml_rate_of(const struct ppaml_rate *rate, const struct ppaml_row *row)
{
    double denominator =
        rate->denominator == PPAML_TIME ? row->counted_ns : row->costs[rate->denominator].inclusive;
    return rate->scale * row->costs[rate->numerator].inclusive / denominator;
}

#endif
