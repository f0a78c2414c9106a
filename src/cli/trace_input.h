/* Turns a TRACE argument into a trace that can be read. */
#ifndef PPAML_CLI_TRACE_INPUT_H
#define PPAML_CLI_TRACE_INPUT_H

#include "analysis/trace.h"

/* A dead run is finished first. A run that is still going, or cannot be written, is read from its
 * spool. Either is said on stderr. Gives 0, or a negative errno with a message and nothing to
 * close. */
int ppaml_trace_input_open(struct ppaml_trace *trace, const char *argument);

#endif
