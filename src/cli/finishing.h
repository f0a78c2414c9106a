/* Finishing a run from the command line, for record, recover and the readers. */
#ifndef PPAML_CLI_FINISHING_H
#define PPAML_CLI_FINISHING_H

#include "archive/finish.h"

#include <limits.h>

/* The folder that a TRACE argument stands for: itself, or the one that holds our anchor. */
void ppaml_cli_trace_folder(char folder[PATH_MAX], const char *argument);

/* Finishes the locked run, showing progress. Says what the trace
 * lacks. Gives 0, or a negative errno with a message. */
int ppaml_cli_finish(const char *folder, unsigned *roles /* of its phases; may be NULL */);

#endif
