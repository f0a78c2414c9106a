/* The public functions. */
#include "base/error.h"
#include "base/file.h"
#include "base/notice.h"
#include "base/settings.h"
#include "base/shield.h"
#include "mpi/clocks.h"
#include "mpi/handout.h"
#include "mpi/job.h"
#include "spool/run/folder.h"

#include <ppaml/mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

static bool mpi_is_running(void)
{
    int initialized, finalized;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    return initialized && !finalized;
}

static int check_communicator(MPI_Comm comm)
{
    if (!mpi_is_running())
        return ppaml_fail(EINVAL, "MPI is not running; call ppaml_tracer_init_mpi between MPI_Init "
                                  "and MPI_Finalize");
    int inter = false;
    if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &inter) != MPI_SUCCESS || inter)
        return ppaml_fail(EINVAL, "the communicator is null or an intercommunicator; pass one "
                                  "such as MPI_COMM_WORLD");
    return 0;
}

static int refuse(const struct ppaml_job *job, int status)
{
    if (!job->quiet)
        ppaml_notice("not tracing: %s", ppaml_last_error());
    return status;
}

/* Copies `model` into a job that the tracer keeps, if it opens. */
static int open_tracer(const struct ppaml_job *model, ppaml_tracer_t *tracer, const char *base,
                       struct ppaml_job **opened)
{
    if (strcmp(model->core->release, PACKAGE_VERSION) != 0)
        return refuse(model,
                      ppaml_fail(ELIBBAD,
                                 "libppamltracer is %s, but its MPI library is " PACKAGE_VERSION
                                 "; install both from one release",
                                 model->core->release));
    struct ppaml_job *job = malloc(sizeof *job);
    if (!job)
        return refuse(model, ppaml_fail_memory());
    *job = *model;
    int status = ppaml_job_adopt(job, job->core->open(tracer, base, &job->team));
    if (*ppaml_tracer_path(tracer))
        *opened = job;
    else
        free(job);
    return status;
}

/* The leader goes first, so that the others can join its run all at once, with no lock. The job's
 * name is fresh, so that it never joins an earlier one. */
static int open_in_turn(struct ppaml_job *model, struct ppaml_peers *all, ppaml_tracer_t *tracer,
                        const char *base, struct ppaml_job **opened)
{
    struct ppaml_launch *launch = &model->team.launch;
    *launch = (struct ppaml_launch){.rank = all->rank, .ranks = all->count};
    int status = 0;
    if (ppaml_peers_lead(all)) {
        struct utsname host;
        uname(&host);
        snprintf(launch->job, sizeof launch->job, "mpi %s %d %llu", host.nodename, (int)getpid(),
                 (unsigned long long)ppaml_clock_ns(CLOCK_REALTIME));
        status = open_tracer(model, tracer, base, opened);
        model->team.run_is_held = *opened != NULL;
    }
    ppaml_peers_share(all, &model->team.run_is_held, sizeof model->team.run_is_held);
    ppaml_peers_share(all, launch->job, sizeof launch->job);
    return ppaml_peers_lead(all) ? status : open_tracer(model, tracer, base, opened);
}

/* Now, and not only after the hours that the job may run. */
static void warn_if_apart(struct ppaml_job *job, const char *folder)
{
    char leaders[PPAML_PROCESS_NAME_MAX + 32];
    snprintf(leaders, sizeof leaders, PPAML_SPOOL "/%s" PPAML_PROCESS_SUFFIX, job->identity.member);
    ppaml_peers_share(&job->peers, leaders, sizeof leaders);
    PPAML_PATH(spool, folder, PPAML_SPOOL);
    ppaml_folder_refresh(spool);
    int lowest = ppaml_peers_least(&job->peers,
                                   ppaml_folder_has(folder, leaders) ? INT_MAX : job->peers.rank);
    if (ppaml_job_speaks(job) && lowest != INT_MAX) {
        ppaml_handout_fail_apart(lowest);
        ppaml_notice("%s after the job and run `ppaml-trace recover` on it", ppaml_last_error());
    }
}

/* `record` is tracing calls that the program did not mark. Those go on past ppaml_tracer_done, so
 * the tracer is a plain one that shares their recording. */
static int adopt(const struct ppaml_job *job, struct ppaml_peers *all, ppaml_tracer_t *tracer,
                 const char *base)
{
    int status = ppaml_job_adopt(job, job->core->open(tracer, base, NULL));
    struct ppaml_clock_offset offset;
    if (ppaml_clocks_measure(all, &offset) && *ppaml_tracer_path(tracer))
        status = ppaml_job_adopt(job, job->core->store_offset(tracer, &offset));
    status = ppaml_peers_agree(all, status);
    ppaml_peers_free(all);
    return status;
}

/* Only ranks whose tracer is open will be back in ppaml_tracer_done, so they are the peers. */
static int start(struct ppaml_job *model, ppaml_tracer_t *tracer, const char *base, MPI_Comm comm,
                 bool may_adopt)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    struct ppaml_peers all = ppaml_peers_split(comm, rank, 0);
    if (all.broken)
        return refuse(model, ppaml_fail(ECOMM, "MPI has no communicator left; free some"));
    if (ppaml_peers_least(&all, may_adopt))
        return adopt(model, &all, tracer, base);
    struct ppaml_job *job = NULL;
    int status = open_in_turn(model, &all, tracer, base, &job);
    struct ppaml_peers peers = ppaml_peers_split(all.comm, rank, job ? 0 : MPI_UNDEFINED);
    all.broken |= peers.broken;
    if (job && peers.broken) {
        job->core->seal(tracer);
    } else if (job) {
        job->peers = peers;
        job->identity = job->core->identify(tracer);
        warn_if_apart(job, ppaml_tracer_path(tracer));
        status = ppaml_job_align_clocks(job, tracer);
    }
    status = ppaml_peers_agree(&all, status);
    ppaml_peers_free(&all);
    return status;
}

int ppaml_tracer_init_mpi(ppaml_tracer_t *tracer, const char *base, MPI_Comm comm)
{
    PPAML_KEEP_ERRNO();
    if (tracer)
        tracer->private_state = NULL;
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_WRITES);
    ppaml_notice_remember_stderr();
    struct ppaml_job model = {.team.done = ppaml_job_end, .core = ppaml_private_team_services()};
    /* A bad setting is reported when the tracer is opened. */
    struct ppaml_settings settings;
    bool may_adopt = false;
    if (ppaml_settings_load(&settings, NULL) == 0) {
        model.quiet = settings.quiet;
        model.has_run_id = settings.run_id != NULL;
        may_adopt = settings.output && strcmp(model.core->release, PACKAGE_VERSION) == 0 &&
                    model.core->has_automatic();
        ppaml_settings_free(&settings);
    }
    int status = check_communicator(comm);
    status = status ? refuse(&model, status) : start(&model, tracer, base, comm, may_adopt);
    ppaml_shield_lower(&shield);
    if (status)
        model.core->set_error("%s", ppaml_last_error());
    return status;
}

int ppaml_tracer_init_mpi_fortran(ppaml_tracer_t *tracer, const char *base, int comm)
{
    return ppaml_tracer_init_mpi(tracer, base,
                                 mpi_is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL);
}
