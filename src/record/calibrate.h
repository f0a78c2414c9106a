/* Measures what a transition costs, so that reports can say how much of a phase is the tracer's. */
#ifndef PPAML_RECORD_CALIBRATE_H
#define PPAML_RECORD_CALIBRATE_H

#include "record/tracer.h"

/* Zero where it could not be measured. */
struct ppaml_transition_cost {
    double ns;
    double counts[PPAML_MAX_TRACED];
    struct ppaml_further_costs further;
};

/* Runs the real start and stop into a scratch buffer, before the tracer is in use. That also brings
 * their code into memory, so that no phase is charged with its page faults. */
struct ppaml_transition_cost ppaml_calibrate(struct ppaml_tracer *tracer);

#endif
