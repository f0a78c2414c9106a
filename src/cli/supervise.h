/* Runs a command as a shell would, and outlives it. */
#ifndef PPAML_CLI_SUPERVISE_H
#define PPAML_CLI_SUPERVISE_H

#include <sys/types.h>

struct ppaml_ending {
    pid_t pid;
    int wait_status;
    int stop_signal; /* one that asked us to end while the command ran, or 0 */
};

/* Gives 0 if there is a program of this name to run. Else says why not, and gives the exit status
 * that a shell would. */
int ppaml_supervise_look_for(const char *program);

/* From here on, a write that fails raises no signal that would replace the command's status. */
void ppaml_supervise_prepare(void);

/* Signals that ask us to end are passed on to the command. */
struct ppaml_ending ppaml_supervise(char **command);

/* Gives the command's exit status, or dies of its signal. */
int ppaml_supervise_end_like(int wait_status);

#endif
