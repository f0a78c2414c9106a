/* Gets our variables to the ranks on other hosts. srun and MPICH pass all variables on, but Open
 * MPI only those that it is told of. */
#ifndef PPAML_CLI_OTHER_HOSTS_H
#define PPAML_CLI_OTHER_HOSTS_H

#include "cli/automatic.h"

/* For each command that is about to run. May replace one of its words. */
int ppaml_other_hosts_prepare(char **command, const struct ppaml_automatic *automatic);

#endif
