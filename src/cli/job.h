/* A command that is run so that all its processes join one trace. */
#ifndef PPAML_CLI_JOB_H
#define PPAML_CLI_JOB_H

#include "base/launcher.h"
#include "base/settings.h"
#include "cli/automatic.h"
#include "cli/supervise.h"

struct ppaml_job {
    char **command;
    bool ignores_failure; /* any exit status is as good as 0; a signal is not */
    struct ppaml_automatic automatic;
    struct ppaml_settings settings;
    struct ppaml_launch launch; /* of this process: mpirun may start one record a rank */
    struct ppaml_ending ending;
};

/* These two give 0, or a negative errno with a message. After the first, free the settings. */
int ppaml_job_prepare(struct ppaml_job *job);

/* With no base it is not traced. Fails only if the command was not run: what becomes of the trace
 * does not change its status. */
int ppaml_job_run(struct ppaml_job *job, const char *base);

#endif
