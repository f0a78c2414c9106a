/* Start and stop. In the steady state there is no lock, allocation, system call or atomic
 * read-modify-write in them. */
#ifndef PPAML_RECORD_TRANSITION_H
#define PPAML_RECORD_TRANSITION_H

#include "record/tracer.h"

/* What the public functions do once they have found the phase. Gives 0. */
int ppaml_transition_make(const struct ppaml_phase *phase, enum ppaml_transition kind,
                          uint64_t size);

#endif
