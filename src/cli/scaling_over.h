/* `scaling --over`: speed-up across runs. */
#ifndef PPAML_CLI_SCALING_OVER_H
#define PPAML_CLI_SCALING_OVER_H

#include "analysis/scaling.h"
#include "output/table.h"

struct ppaml_scaling_request {
    char **traces; /* ends with NULL */
    const char *metric, *pattern, *over;
    enum ppaml_statistic statistic;
    enum ppaml_format format;
};

/* Gives 0, or a negative errno with a message. */
int ppaml_scaling_over(const struct ppaml_scaling_request *request);

#endif
