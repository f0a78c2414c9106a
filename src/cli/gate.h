/* What --fail-above makes of a comparison. */
#ifndef PPAML_CLI_GATE_H
#define PPAML_CLI_GATE_H

#include "analysis/compare.h"

struct ppaml_gate {
    double limit_percent;
    bool requires_proof;
    size_t runs[PPAML_SIDES];
};

/* Gives 0 if it passes; PPAML_EXIT_NO, having said which phases fail; or -EDOM with a message if it
 * cannot judge. */
int ppaml_gate_judge(const struct ppaml_comparison *comparison, struct ppaml_gate gate);

#endif
