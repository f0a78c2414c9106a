/* Figures derived from two metrics: IPC, miss rates, MFLOPS, and each amount's by the second. */
#ifndef PPAML_ANALYSIS_RATES_H
#define PPAML_ANALYSIS_RATES_H

#include "analysis/row.h"
#include "spool/format/records.h"

enum {
    PPAML_RATE_NAME_BYTES = PPAML_AMOUNT_NAME_MAX * 4 + 16, /* with its bytes escaped */
    PPAML_MAX_RATES = 64
};

struct ppaml_rate {
    char name[PPAML_RATE_NAME_BYTES], heading[PPAML_RATE_NAME_BYTES];
    bool is_amounts;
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
