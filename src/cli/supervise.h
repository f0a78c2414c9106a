/* Runs a command as a shell would, and outlives it. */
#ifndef PPAML_CLI_SUPERVISE_H
#define PPAML_CLI_SUPERVISE_H

/* Gives the wait status, or a negative errno with a message if the command cannot be started.
 * Signals that ask us to end are passed on to it. */
int ppaml_supervise(char **command);

/* Gives the command's exit status, or dies of its signal. */
int ppaml_supervise_end_like(int wait_status);

#endif
