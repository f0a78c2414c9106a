#include "base/launcher.h"

#include "base/compiler.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static const char *text_in(const char *variable)
{
    return secure_getenv(variable) ?: "";
}

/* Gives -1 for a variable that is not a count. */
static int number_in(const char *variable)
{
    const char *text = text_in(variable);
    char *end;
    long number = strtol(text, &end, 10);
    return number >= 0 && number < INT_MAX && end > text && !*end ? (int)number : -1;
}

static bool begins_with(const char *variable, const char *start)
{
    return strncmp(text_in(variable), start, strlen(start)) == 0;
}

static bool has_terminal(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

/* `srun --pty bash` makes the shell task 0, and each program typed there inherits that. The tasks
 * of a further srun inherit SLURM_PTY_PORT too, but they have no terminal. */
static bool is_in_slurm_shell(void)
{
    int task = number_in("SLURM_TASK_PID");
    return *text_in("SLURM_PTY_PORT") && number_in("SLURM_PROCID") == 0 && task != getpid() &&
           (task < 0 || has_terminal());
}

/* Open MPI puts a namespace and a rank in the environment of a program that runs by itself. */
static bool is_singleton(void)
{
    return begins_with("OMPI_MCA_ess", "singleton") || begins_with("PMIX_NAMESPACE", "singleton");
}

static void name_job(char *name, size_t size, bool in_slurm_shell)
{
    int job = number_in("SLURM_JOB_ID"), step = number_in("SLURM_STEP_ID");
    int restarts = MAX(number_in("SLURM_RESTART_COUNT"), 0);
    bool is_slurms_namespace = begins_with("PMIX_NAMESPACE", "slurm.");
    if (*text_in("PALS_APID"))
        snprintf(name, size, PPAML_JOB_PREFIX "pals %s", text_in("PALS_APID"));
    else if (*text_in("FLUX_JOB_ID"))
        snprintf(name, size, PPAML_JOB_PREFIX "flux %s", text_in("FLUX_JOB_ID"));
    /* Namespaces recur: a requeued Slurm job keeps its own, and Open MPI 4 makes one from the host
     * name and PID, which repeat in containers. The key for its transports is random. */
    else if (*text_in("PMIX_NAMESPACE") && !(in_slurm_shell && is_slurms_namespace))
        snprintf(name, size, PPAML_JOB_PREFIX "pmix %d %.40s %s", restarts,
                 text_in("OMPI_MCA_orte_precondition_transports"), text_in("PMIX_NAMESPACE"));
    /* A step of one task may be an interactive shell, whose programs are separate runs. */
    else if (job >= 0 && step >= 0 && number_in("SLURM_STEP_NUM_TASKS") != 1 && !in_slurm_shell)
        snprintf(name, size, PPAML_JOB_PREFIX "slurm %d.%d.%d", job, step, restarts);
}

void ppaml_launch_detect(struct ppaml_launch *launch)
{
    bool in_slurm_shell = is_in_slurm_shell();
    /* Slurm comes last: under another launcher, its tasks are that one's daemons. A batch script
     * has a SLURM_PROCID too, but no step. */
    const struct {
        const char *rank, *ranks;
        bool applies, needs_no_size;
    } launchers[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", true, false},
        /* Slurm sets these two as well, but only MPICH's mpirun sets MPI_LOCALRANKID. */
        {"PMI_RANK", "PMI_SIZE",
         !in_slurm_shell || number_in("PMI_RANK") > 0 || *text_in("MPI_LOCALRANKID"), false},
        {"PALS_RANKID", "PMI_SIZE", *text_in("PALS_APID") != 0, true},
        {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", *text_in("FLUX_JOB_ID") != 0, true},
        {"PMIX_RANK", "PMI_SIZE",
         *text_in("PMIX_NAMESPACE") && !begins_with("PMIX_NAMESPACE", "slurm.") && !is_singleton(),
         true},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", !in_slurm_shell, false},
    };
    *launch = (struct ppaml_launch){.rank = -1};
    for (size_t i = 0; i < PPAML_LENGTH(launchers) && launch->rank < 0; i++) {
        int rank = number_in(launchers[i].rank), ranks = number_in(launchers[i].ranks);
        if (launchers[i].applies && rank >= 0 && (rank < ranks || launchers[i].needs_no_size))
            *launch = (struct ppaml_launch){.rank = rank, .ranks = rank < ranks ? ranks : 0};
    }
    if (ppaml_launch_is_parallel(launch))
        name_job(launch->job, sizeof launch->job, in_slurm_shell);
}
