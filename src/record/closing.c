#include "record/closing.h"

#include "archive/finish.h"
#include "base/error.h"
#include "base/notice.h"
#include "record/opening.h"
#include "record/process.h"
#include "record/threads.h"
#include "spool/run/folder.h"

#include <unistd.h>

static int seal(struct ppaml_tracer *tracer)
{
    struct ppaml_recording *recording = tracer->recording;
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    int status = -ppaml_threads_release(tracer);
    ppaml_shield_lower(&shield);
    if (!status)
        status = ppaml_process_file_seal(&recording->file, recording->launch.ranks > 1);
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

/* Leaving and looking who is left are one step under the lock, so exactly one process is last. */
static int leave_run(struct ppaml_tracer *tracer, bool may_finish)
{
    struct ppaml_recording *recording = tracer->recording;
    bool is_child = recording->file.header->birth != PPAML_BORN_BY_ITSELF;
    int lock = may_finish ? ppaml_folder_lock(tracer->folder) : -1;
    ppaml_process_file_close(&recording->file, tracer->folder);
    if (!may_finish)
        return 0;
    if (lock < 0)
        return ppaml_fail(-lock, "cannot lock %s: %s; then run `ppaml-trace recover` on it",
                          tracer->folder, ppaml_file_advice(-lock));
    struct ppaml_finish finish = {0};
    int status = 0;
    if (ppaml_run_liveness(tracer->folder) == PPAML_OVER)
        status = ppaml_finish_run(&finish, tracer->folder);
    else
        explain_no_archive(tracer, is_child);
    ppaml_folder_unlock(tracer->folder, lock);
    return ppaml_finish_explain(status, &finish.outcome, tracer->folder);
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
        status =
            ppaml_fail(cause, "%s lacks some calls: %s", tracer->folder, ppaml_drop_advice(cause));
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

/* Later than atexit handlers and static destructors, which may still trace. */
__attribute__((destructor(101))) static void close_at_exit(void)
{
    for (struct ppaml_tracer *tracer; (tracer = ppaml_process_any_open());) {
        const struct ppaml_recording *recording = ppaml_tracer_visit(tracer);
        if (!recording)
            continue;
        if (tracer->team && recording->founded_run && !recording->settings.quiet)
            ppaml_notice("ppaml_tracer_done was not called, so %s is not finished; run "
                         "`ppaml-trace recover` on it",
                         tracer->folder);
        ppaml_tracer_leave(tracer);
        ppaml_tracer_close(tracer, !tracer->team);
    }
}
