/* This copy of the library, as the owner of the tracers that it opens. */
#ifndef PPAML_RECORD_OWNER_H
#define PPAML_RECORD_OWNER_H

#include "record/tracer.h"

extern const struct ppaml_owner ppaml_this_copy;

#endif
