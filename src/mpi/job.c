#include "mpi/job.h"

#include "archive/finish.h"
#include "base/error.h"
#include "base/notice.h"
#include "base/shield.h"
#include "mpi/clocks.h"
#include "mpi/finish.h"
#include "spool/run/lock.h"
#include "spool/run/presence.h"

int ppaml_job_adopt(const struct ppaml_job *job, int status)
{
    return status ? ppaml_fail(-status, "%s", job->core->last_error()) : 0;
}

int ppaml_job_align_clocks(struct ppaml_job *job, ppaml_tracer_t *tracer)
{
    struct ppaml_clock_offset offset;
    if (!ppaml_clocks_measure(&job->peers, &offset))
        return 0;
    return ppaml_job_adopt(job, job->core->store_offset(tracer, &offset));
}

bool ppaml_job_speaks(const struct ppaml_job *job)
{
    return ppaml_peers_lead(&job->peers) && !job->quiet;
}

/* With a run_id, others are expected: `ppaml-trace record` sets one, and finishes the run. */
static bool are_last(struct ppaml_job *job, const char *folder)
{
    bool last = ppaml_peers_lead(&job->peers) && ppaml_joined_liveness(folder) == PPAML_OVER;
    if (!last && ppaml_job_speaks(job) && !job->has_run_id)
        ppaml_notice("a forked child may still be tracing; if %s has no traces.otf2 after the job, "
                     "run `ppaml-trace recover` on it",
                     folder);
    ppaml_peers_share(&job->peers, &last, sizeof last);
    return last;
}

static int finish_if_last(struct ppaml_job *job, const char *folder, int lock_status)
{
    struct ppaml_peers *peers = &job->peers;
    struct ppaml_outcome outcome = {0};
    int status =
        ppaml_peers_agree(peers, lock_status ? ppaml_fail_path(-lock_status, "lock", folder) : 0);
    if (!status && are_last(job, folder))
        status = ppaml_finish_together(peers, folder, job->identity.member, &outcome);
    bool failed_together = status != 0;
    status = ppaml_finish_explain(status, &outcome, folder);
    return failed_together ? status : ppaml_peers_agree(peers, status);
}

/* A rank that lost calls still has the others to convert, so its failure waits until the end. */
static int end_together(struct ppaml_job *job, ppaml_tracer_t *tracer)
{
    const char *folder = ppaml_tracer_path(tracer);
    bool leads = ppaml_peers_lead(&job->peers);
    int aligned = ppaml_job_align_clocks(job, tracer);
    /* Before leaving the run, or another process could finish it or move it aside. */
    struct ppaml_lock lock = {0};
    int lock_status = leads ? ppaml_lock_await(&lock, folder, job->quiet) : 0;
    int recorded = job->core->seal(tracer) ?: aligned;

    int status = finish_if_last(job, folder, lock_status);
    ppaml_lock_release(&lock, folder);
    if (status && ppaml_job_speaks(job))
        ppaml_notice("%s", ppaml_last_error());
    /* It is also the barrier after which every rank may read the trace. */
    const char *message = strdupa(ppaml_last_error());
    recorded = ppaml_peers_agree(&job->peers, ppaml_job_adopt(job, recorded));
    ppaml_peers_free(&job->peers);
    return status ? ppaml_fail(-status, "%s", message) : recorded;
}

static int end_alone(struct ppaml_job *job, ppaml_tracer_t *tracer)
{
    if (ppaml_job_speaks(job) && !job->has_run_id)
        ppaml_notice("ppaml_tracer_done came after MPI_Finalize, so %s is not finished; run "
                     "`ppaml-trace recover` on it",
                     ppaml_tracer_path(tracer));
    return ppaml_job_adopt(job, job->core->seal(tracer));
}

int ppaml_job_end(const struct ppaml_team *team, ppaml_tracer_t *tracer)
{
    PPAML_KEEP_ERRNO();
    struct ppaml_job *job = (struct ppaml_job *)team;
    if (atomic_exchange(&job->ending, true))
        return 0;
    int finalized;
    MPI_Finalized(&finalized);
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_WRITES);
    int status = finalized ? end_alone(job, tracer) : end_together(job, tracer);
    ppaml_shield_lower(&shield);
    if (status)
        job->core->set_error("%s", ppaml_last_error());
    return status;
}
