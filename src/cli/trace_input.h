/* Turns a TRACE argument into an archive that can be read. */
#ifndef PPAML_CLI_TRACE_INPUT_H
#define PPAML_CLI_TRACE_INPUT_H

#include "cli/sweeper.h"

#include <limits.h>

struct ppaml_trace_input {
    char path[PATH_MAX];     /* a folder or an anchor file, for the analysis */
    char snapshot[PATH_MAX]; /* the temporary folder, or "" */
    struct ppaml_sweeper sweeper;
};

/* A dead run is finished first. A run that is still going, or cannot be written, is converted into
 * a temporary snapshot. Either is said on stderr. Any other argument is passed on as it is. Gives 0
 * or a negative errno with a message. */
int ppaml_trace_input_open(struct ppaml_trace_input *input, const char *argument);

/* Safe to repeat, and after an open that failed. */
void ppaml_trace_input_close(struct ppaml_trace_input *input);

#endif
