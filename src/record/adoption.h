/* A tracer that the program opens on the base of the implicit one adopts that recording. It is a
 * tracer with filters and a pause of its own, whose phases are written by its host's recorders. */
#ifndef PPAML_RECORD_ADOPTION_H
#define PPAML_RECORD_ADOPTION_H

#include "record/opening.h"

/* NULL unless the request is for the host's base, is sound, and the host has no open adopter. */
struct ppaml_tracer *ppaml_adopter_make(struct ppaml_tracer *host,
                                        const struct ppaml_open_request *request);

#endif
