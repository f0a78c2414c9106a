/* This process's place in a parallel job, from what mpirun or srun put in the environment. */
#ifndef PPAML_BASE_LAUNCHER_H
#define PPAML_BASE_LAUNCHER_H

struct ppaml_launch {
    int rank, ranks; /* -1 and 0 outside a job */
    char job[320];   /* "" if the launcher names none, or there is one rank */
};

void ppaml_launch_detect(struct ppaml_launch *launch);

#endif
