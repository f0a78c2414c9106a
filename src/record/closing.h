/* Closing a tracer. Functions give 0, or a negative errno with a message. */
#ifndef PPAML_RECORD_CLOSING_H
#define PPAML_RECORD_CLOSING_H

#include "record/tracer.h"

/* Seals this process's spool and leaves the run. With `may_finish`, the last one out writes the
 * archive. Does nothing to a tracer that is closed already. Keeps errno. */
int ppaml_tracer_close(struct ppaml_tracer *tracer, bool may_finish);

#endif
