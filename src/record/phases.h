/* Registering phases. Functions give 0, or a negative errno with a message, and keep errno. */
#ifndef PPAML_RECORD_PHASES_H
#define PPAML_RECORD_PHASES_H

#include "record/tracer.h"

/* Leaves *phase alone for one that is excluded, and if the tracer is closed. */
int ppaml_phases_register(struct ppaml_tracer *tracer, const char *name,
                          const struct ppaml_phase **phase);

/* The same for a name of any kind. The phase that it gives stands for the name. */
int ppaml_phases_register_name(struct ppaml_tracer *tracer, enum ppaml_name_kind kind,
                               const char *name, const struct ppaml_phase **phase);

int ppaml_phases_store_binding_cost(const struct ppaml_phase *phase, double nanoseconds);

#endif
