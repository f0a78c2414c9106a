/* Start and stop. In the steady state there is no lock, allocation, system call or atomic
 * read-modify-write in them. */
#ifndef PPAML_RECORD_TRANSITION_H
#define PPAML_RECORD_TRANSITION_H

#include "record/tracer.h"

/* What the public functions do once they have found the phase. Gives 0. */
int ppaml_transition_make(const struct ppaml_phase *phase, enum ppaml_transition kind,
                          uint64_t size);

/* The public start and stop, for this copy of the library. */
int ppaml_transition_start(const ppaml_phase_t *handle);
int ppaml_transition_stop(const ppaml_phase_t *handle);

/* Gives 1 if the call needs no stop: it was only counted, or its phase is inert. Else it starts it.
 */
int ppaml_transition_start_or_count(const ppaml_phase_t *handle);

/* Gives the busy thread's recorder, once it has followed the tracer's modes. NULL if a record
 * cannot be written, which is counted. */
struct ppaml_recorder *ppaml_transition_admit(struct ppaml_tracer *tracer);

#endif
