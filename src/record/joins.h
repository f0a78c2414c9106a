/* Passes counts from the threads of a team to the one that forked it. See ppaml_client_services. */
#ifndef PPAML_RECORD_JOINS_H
#define PPAML_RECORD_JOINS_H

#include "record/tracer.h"

size_t ppaml_joins_read(struct ppaml_tracer *tracer, uint64_t counts[PPAML_JOINED_MAX]);
void ppaml_joins_add(struct ppaml_tracer *tracer, const uint64_t counts[PPAML_JOINED_MAX]);

#endif
