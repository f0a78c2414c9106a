#include "record/closing.h"

#include "archive/finish.h"
#include "base/error.h"
#include "base/notice.h"
#include "record/opening.h"
#include "record/process.h"
#include "record/process_lock.h"
#include "record/threads.h"
#include "spool/run/drop_advice.h"
#include "spool/run/lock.h"

#include <unistd.h>

static int seal(struct ppaml_tracer *tracer)
{
    struct ppaml_recording *recording = tracer->recording;
    struct ppaml_shield shield;
    ppaml_process_lock(&shield);
    int restored = ppaml_tracer_restore_files(tracer);
    ppaml_process_unlock(&shield);
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    recording->file.header->cpu_ns = ppaml_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    int status = -ppaml_threads_release(tracer, restored == 0);
    recording->file.header->traced_cpu_ns = tracer->traced_cpu_ns;
    ppaml_shield_lower(&shield);
    ppaml_tracer_note_daemon(tracer);
    if (!status)
        status =
            ppaml_process_file_seal(&recording->file, ppaml_launch_is_parallel(&recording->launch));
    if (!status && access(recording->file.path, F_OK) != 0)
        status = -errno;
    if (status)
        return ppaml_fail(-status, "cannot write to %s: %s", tracer->folder,
                          ppaml_drop_advice(-status));
    return 0;
}

/* Nothing is said where others are expected to finish, as under `ppaml-trace record`. */
static void explain_no_archive(const struct ppaml_tracer *tracer, bool is_child)
{
    const struct ppaml_recording *recording = tracer->recording;
    bool in_job = recording->launch.job[0];
    if (recording->settings.quiet || recording->settings.run_id)
        return;
    if (!in_job && !is_child)
        ppaml_notice("a forked child is still running, and finishes %s when it exits; should it "
                     "exec or be killed, any ppaml-trace command does",
                     tracer->folder);
    else if (in_job && ppaml_joined_liveness(tracer->folder) == PPAML_OVER)
        ppaml_notice("%s waits for ranks that have not opened it; if they never do, run "
                     "`ppaml-trace recover` on it, and give all ranks one base",
                     tracer->folder);
}

static void explain_no_size(const struct ppaml_tracer *tracer, bool is_child)
{
    const struct ppaml_recording *recording = tracer->recording;
    if (recording->founded_run && !is_child && !recording->settings.quiet &&
        !recording->settings.run_id)
        ppaml_notice("the launcher does not say how many ranks there are, so none finishes %s; "
                     "after the job, any ppaml-trace command does",
                     tracer->folder);
}

static int finish_if_last(struct ppaml_tracer *tracer, bool is_child)
{
    struct ppaml_finish finish = {0};
    int status = ppaml_run_is_over(tracer->folder);
    if (status < 0)
        (void)ppaml_fail_path(-status, "see who is still tracing to", tracer->folder);
    else if (status)
        status = ppaml_finish_run(&finish, tracer->folder);
    else
        explain_no_archive(tracer, is_child);
    /* A child that made no call leaves the run to the rest of its family. */
    if (status == -ENODATA && is_child)
        return 0;
    return ppaml_finish_explain(status, &finish.outcome, tracer->folder);
}

/* Leaving and looking who is left are one step under the lock, so exactly one process is last. */
static int leave_run(struct ppaml_tracer *tracer, bool may_finish)
{
    struct ppaml_recording *recording = tracer->recording;
    bool is_child = ppaml_process_is_child(recording->file.header);
    if (may_finish && ppaml_launch_lacks_size(&recording->launch)) {
        explain_no_size(tracer, is_child);
        may_finish = false;
    }
    /* The ranks of a large job queue for the lock, and need not all say so. */
    bool quiet = recording->settings.quiet || recording->launch.rank > 0;
    struct ppaml_lock lock = {0};
    int status = may_finish ? ppaml_lock_await(&lock, tracer->folder, quiet) : 0;
    /* NFS cannot remove the spool while one of its files is mapped. */
    ppaml_budget_close(&recording->budget);
    ppaml_process_file_close(&recording->file, tracer->folder);
    if (status)
        return ppaml_fail(-status, "%s; then run `ppaml-trace recover` on it", ppaml_last_error());
    if (may_finish)
        status = finish_if_last(tracer, is_child);
    ppaml_lock_release(&lock, tracer->folder);
    return status;
}

static int wind_up(struct ppaml_tracer *tracer, bool may_finish)
{
    struct ppaml_recording *recording = tracer->recording;
    if (!ppaml_tracer_await_visitors(tracer))
        return ppaml_fail(EBUSY,
                          "a thread is stuck writing to %s; once the program has ended, run "
                          "`ppaml-trace recover` on it",
                          tracer->folder);
    int cause = recording->file.header->drop_cause;
    int status = seal(tracer);
    status = leave_run(tracer, may_finish && !status) ?: status;
    if (status && !recording->told_of_drops && !recording->settings.quiet)
        ppaml_notice("%s", ppaml_last_error());
    if (!status && cause && cause != PPAML_DROPPED_AT_MAX_SIZE)
        status = ppaml_fail(cause,
                            recording->told_of_drops ? "%s lacks some calls: %s"
                                                     : "the timeline of %s lacks some calls: %s",
                            tracer->folder, ppaml_drop_advice(cause));
    ppaml_recording_free(recording);
    return status;
}

int ppaml_tracer_close(struct ppaml_tracer *tracer, bool may_finish)
{
    PPAML_KEEP_ERRNO();
    if (!ppaml_process_remove(tracer))
        return 0;
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_WRITES);
    int status = wind_up(tracer, may_finish);
    ppaml_shield_lower(&shield);
    return status;
}

static void explain_missing_done(struct ppaml_tracer *tracer)
{
    struct ppaml_shield shield;
    ppaml_process_lock(&shield);
    bool speaks = !(ppaml_tracer_modes(tracer) & PPAML_CLOSED) && tracer->recording->founded_run;
    ppaml_process_unlock(&shield);
    if (speaks && !tracer->quiet)
        ppaml_notice("ppaml_tracer_done was not called, so %s is not finished; run "
                     "`ppaml-trace recover` on it",
                     tracer->folder);
}

/* Later than atexit handlers and static destructors, which may still trace. */
__attribute__((destructor(101))) static void close_at_exit(void)
{
    for (struct ppaml_tracer *tracer; (tracer = ppaml_process_any_open());) {
        if (tracer->team)
            explain_missing_done(tracer);
        ppaml_tracer_close(tracer, !tracer->team);
    }
}
