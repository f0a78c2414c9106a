/* This process's place in a parallel job, from what its launcher put in the environment. */
#ifndef PPAML_BASE_LAUNCHER_H
#define PPAML_BASE_LAUNCHER_H

#include <stdbool.h>
#include <string.h>

/* Begins a run's ID that no later run will have: that of a launcher's job, of `ppaml-trace record`,
 * or of a family of processes. */
#define PPAML_JOB_PREFIX "job: "

struct ppaml_launch {
    int rank;      /* -1 outside a job */
    int ranks;     /* 0 outside a job, and if the launcher gives no size */
    char job[320]; /* "" if the launcher names none, or there is one rank */
};

void ppaml_launch_detect(struct ppaml_launch *launch);

static inline bool ppaml_is_job_name(const char *run_id)
{
    return strncmp(run_id, PPAML_JOB_PREFIX, strlen(PPAML_JOB_PREFIX)) == 0;
}

/* Whether there may be other ranks, and so other hosts. */
static inline bool ppaml_launch_is_parallel(const struct ppaml_launch *launch)
{
    return launch->rank >= 0 && launch->ranks != 1;
}

/* In such a job, no rank can know that it is the last. */
static inline bool ppaml_launch_lacks_size(const struct ppaml_launch *launch)
{
    return launch->rank >= 0 && !launch->ranks;
}

#endif
