#include "base/launcher.h"

#include "base/compiler.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

/* Gives -1 for a variable that is not a count. */
static int number_in(const char *variable)
{
    const char *text = secure_getenv(variable);
    char *end;
    long number = text ? strtol(text, &end, 10) : -1;
    return number >= 0 && number < INT_MAX && end > text && !*end ? (int)number : -1;
}

static void name_job(char *name, size_t size)
{
    const char *name_space = secure_getenv("PMIX_NAMESPACE");
    int job = number_in("SLURM_JOB_ID"), step = number_in("SLURM_STEP_ID");
    int restarts = MAX(number_in("SLURM_RESTART_COUNT"), 0);
    /* Namespaces recur: a requeued Slurm job keeps its own, and Open MPI 4 makes one from the host
     * name and PID, which repeat in containers. The key for its transports is random. */
    if (name_space && *name_space)
        snprintf(name, size, "pmix %d %.40s %s", restarts,
                 secure_getenv("OMPI_MCA_orte_precondition_transports") ?: "", name_space);
    /* A step of one task may be an interactive shell, whose programs are separate runs. */
    else if (job >= 0 && step >= 0 && number_in("SLURM_STEP_NUM_TASKS") != 1)
        snprintf(name, size, "slurm %d.%d.%d", job, step, restarts);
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
    if (launch->ranks > 1)
        name_job(launch->job, sizeof launch->job);
}
