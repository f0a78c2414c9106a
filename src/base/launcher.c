#include "base/launcher.h"

#include "base/compiler.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* Gives -1 for a variable that is not a count. */
static int number_in(const char *variable)
{
    const char *text = secure_getenv(variable);
    char *end;
    long number = text ? strtol(text, &end, 10) : -1;
    return number >= 0 && number < INT_MAX && end > text && !*end ? (int)number : -1;
}

void ppaml_launch_detect(struct ppaml_launch *launch)
{
    /* An mpirun inside a Slurm job comes first: there, Slurm's tasks are its daemons. A batch
     * script has a SLURM_PROCID too, but no step. */
    static const char *const variables[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    *launch = (struct ppaml_launch){.rank = -1};
    for (size_t i = 0; i < PPAML_LENGTH(variables) && !launch->ranks; i++) {
        int rank = number_in(variables[i][0]), ranks = number_in(variables[i][1]);
        if (rank >= 0 && rank < ranks)
            *launch = (struct ppaml_launch){.rank = rank, .ranks = ranks};
    }
    /* A step of one task may be an interactive shell, whose programs are separate runs. */
    if (launch->ranks <= 1)
        return;
    const char *name_space = secure_getenv("PMIX_NAMESPACE");
    int job = number_in("SLURM_JOB_ID"), step = number_in("SLURM_STEP_ID");
    int restarts = number_in("SLURM_RESTART_COUNT");
    if (name_space && *name_space)
        snprintf(launch->job, sizeof launch->job, "pmix %s", name_space);
    else if (job >= 0 && step >= 0)
        snprintf(launch->job, sizeof launch->job, "slurm %d.%d.%d", job, step,
                 restarts < 0 ? 0 : restarts);
}
