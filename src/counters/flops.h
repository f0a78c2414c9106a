/* Floating-point operations, as a weighted sum of each CPU model's own events. */
#ifndef PPAML_COUNTERS_FLOPS_H
#define PPAML_COUNTERS_FLOPS_H

#include "counters/event.h"
#include "counters/machine.h"

#include <ppaml/counters.h>

enum {
    PPAML_WEIGHT_SVE = 0 /* stands for the SVE vector length, in units of 128 bits */
};

struct ppaml_flop_term {
    uint32_t weight;
    uint64_t config;
    const char *native; /* as libpfm4 names it; NULL ends a formula */
};

struct ppaml_flop_model {
    const char *name;
    const char *pfm_pmu; /* libpfm4's name for the model; NULL if 4.13 does not know it */
    enum ppaml_vendor vendor;
    unsigned family;
    struct {
        unsigned first, last;
    } models[7];                               /* ended by a `last` of 0 */
    const struct ppaml_flop_term *formulas[3]; /* by precision; NULL: the CPU cannot tell */
};

/* Ended by a NULL name. */
extern const struct ppaml_flop_model ppaml_flop_models[];

/* The term of that name in one of the machine's formulas, in any letter case; or NULL. */
const struct ppaml_flop_term *ppaml_flops_find_term(const struct ppaml_machine *machine,
                                                    const char *native);

/* Gives the event its terms and its formula, or refuses it. */
void ppaml_flops_resolve(struct ppaml_event *event, const struct ppaml_machine *machine,
                         ppaml_precision_t precision);

#endif
