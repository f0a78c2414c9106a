/* Removes a temporary file if this process ends first, as by Ctrl-C, a closed pipe or
 * SIGKILL, which no handler sees. A child process does it. */
#ifndef PPAML_CLI_SWEEPER_H
#define PPAML_CLI_SWEEPER_H

#include <sys/types.h>

struct ppaml_sweeper {
    pid_t child;  /* 0 if there is none */
    int lifeline; /* a pipe, which the child watches for its end */
};

/* Forks, so no other thread may be running. If there is no process to spare, nothing is swept. */
struct ppaml_sweeper ppaml_sweeper_start(const char *path);

/* Leaves the path alone. Does nothing to a sweeper that is zeroed or already dismissed. */
void ppaml_sweeper_dismiss(struct ppaml_sweeper *sweeper);

#endif
