#include "cli/job.h"

#include "base/error.h"
#include "base/trace_names.h"
#include "cli/finishing.h"
#include "cli/options.h"
#include "cli/other_hosts.h"
#include "spool/run/claim.h"
#include "spool/run/death.h"
#include "spool/run/folder.h"
#include "spool/run/presence.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* A signal to the whole job reaches its processes one by one. */
    STRAGGLER_NAPS = 100,
    STRAGGLER_NAP_US = 10000,
};

/* Being present keeps the command's processes from finishing the run as each of them ends. */
static int begin_run(const struct ppaml_job *job, const char *base, struct ppaml_claim *claim,
                     struct ppaml_presence *presence)
{
    char own_id[64];
    sprintf(own_id, PPAML_JOB_PREFIX "record %d %llu", (int)getpid(),
            (unsigned long long)ppaml_clock_ns(CLOCK_REALTIME));
    const char *run_id = job->settings.run_id ?: job->launch.job[0] ? job->launch.job : own_id;
    int status = ppaml_claim_take(claim, base, run_id, run_id == own_id ? 0 : job->launch.ranks);
    if (status)
        return status;
    if ((status = ppaml_presence_announce(presence, claim->folder, PPAML_NO_RANK)))
        (void)ppaml_fail_path(-status, "write a trace to", claim->folder);
    else
        ppaml_presence_hold(presence);
    ppaml_claim_release(claim, status == 0);
    if (!status && !job->settings.quiet)
        ppaml_claim_explain(claim, base);
    /* The slash guards white space at the name's end, which a setting would lose. */
    char output[PATH_MAX + 1];
    sprintf(output, "%s/", claim->folder);
    setenv("PPAMLTRACER_OUTPUT", output, true);
    setenv("PPAMLTRACER_RUN_ID", run_id, true);
    return status;
}

static int finish_locked(const struct ppaml_job *job, struct ppaml_claim *claim, bool *wrote)
{
    /* Once the command has ended, so have its ranks on other hosts; but not if it is one of them.
     */
    enum ppaml_liveness liveness = ppaml_run_liveness(claim->folder);
    bool shares_run =
        ppaml_launch_is_parallel(&job->launch) && (job->settings.run_id || job->launch.job[0]);
    if (shares_run && (liveness != PPAML_OVER || ppaml_launch_lacks_size(&job->launch)))
        return 0;
    if (liveness == PPAML_ALIVE)
        return ppaml_fail(EBUSY, "some process is still tracing; the last to end finishes %s",
                          claim->folder);
    /* Ranks that called ppaml_tracer_init_mpi may have finished it themselves. */
    unsigned roles = 0;
    bool is_finished = ppaml_folder_kind(claim->folder) == PPAML_FOLDER_FINISHED;
    int status = is_finished ? 0 : ppaml_cli_finish(claim->folder, &roles);
    if (!is_finished && (!status || status == -ENODATA) && !job->settings.quiet)
        ppaml_automatic_explain(&job->automatic, roles);
    if (status == -ENODATA && ppaml_automatic_is_wanted(&job->automatic))
        ppaml_error_set("nothing was recorded in %s", claim->folder);
    *wrote = status == 0;
    if (status && status != -ENODATA)
        ppaml_error_set("%s; then run `ppaml-trace recover %s`", ppaml_last_error(), claim->folder);
    return status;
}

static int end_run(const struct ppaml_job *job, struct ppaml_claim *claim,
                   struct ppaml_presence *presence)
{
    /* Without the lock, which a straggler needs in order to leave. */
    if (job->ending.wait_status) {
        ppaml_presence_end(presence, claim->folder);
        for (int naps = STRAGGLER_NAPS; naps && ppaml_run_liveness(claim->folder) == PPAML_ALIVE;
             naps--)
            usleep(STRAGGLER_NAP_US);
    }
    int status = ppaml_lock_await(&claim->lock, claim->folder, job->settings.quiet);
    ppaml_presence_end(presence, claim->folder);
    if (status)
        return ppaml_fail_path(-status, "finish the trace in", claim->folder);

    bool wrote = false;
    status = finish_locked(job, claim, &wrote);
    ppaml_claim_release(claim, status != -ENODATA);
    if (wrote && !job->settings.quiet)
        ppaml_cli_say("wrote %s/" PPAML_TRACE_ANCHOR, claim->folder);
    return status;
}

static void run_command(struct ppaml_job *job)
{
    if (ppaml_other_hosts_prepare(job->command, &job->automatic))
        ppaml_cli_say("%s", ppaml_last_error());
    job->ending = ppaml_supervise(job->command);
}

static int record(struct ppaml_job *job, const char *base)
{
    struct ppaml_claim claim;
    struct ppaml_presence presence;
    int status = begin_run(job, base, &claim, &presence);
    if (status)
        return status;
    const struct ppaml_clock *clock = ppaml_clock_get();
    run_command(job);
    ppaml_run_note_death(claim.folder, job->ending.pid, ppaml_clock_read_all(clock));
    if (end_run(job, &claim, &presence))
        ppaml_cli_say("%s", ppaml_last_error());
    return 0;
}

int ppaml_job_prepare(struct ppaml_job *job)
{
    ppaml_launch_detect(&job->launch);
    ppaml_supervise_prepare();
    int status =
        ppaml_automatic_is_wanted(&job->automatic) ? ppaml_automatic_prepare(&job->automatic) : 0;
    return status ?: ppaml_settings_load(&job->settings, NULL);
}

int ppaml_job_run(struct ppaml_job *job, const char *base)
{
    int status = base ? record(job, base) : 0;
    if (!base)
        run_command(job);
    if (job->ignores_failure && WIFEXITED(job->ending.wait_status))
        job->ending.wait_status = 0;
    return status;
}
