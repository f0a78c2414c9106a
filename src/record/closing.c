#include "record/closing.h"

#include "archive/finish.h"
#include "base/error.h"
#include "base/notice.h"
#include "record/opening.h"
#include "record/process.h"
#include "record/threads.h"
#include "spool/folder.h"

#include <unistd.h>

static int seal(struct ppaml_tracer *tracer)
{
    struct ppaml_recording *recording = tracer->recording;
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    int status = -ppaml_threads_release(tracer);
    ppaml_shield_lower(&shield);
    if (!status)
        status = ppaml_member_seal(&recording->member, recording->launch.ranks > 1);
    if (!status && access(recording->member.path, F_OK) != 0)
        status = -errno;
    if (status)
        return ppaml_fail(-status, "cannot write to %s: %s", tracer->folder,
                          ppaml_drop_advice(-status));
    return 0;
}

static int finish_if_last(const struct ppaml_tracer *tracer, bool expected_to_be_last)
{
    if (ppaml_run_liveness(tracer->folder) != PPAML_OVER) {
        if (expected_to_be_last && !tracer->recording->settings.quiet)
            ppaml_notice(
                "a forked child is still running, and finishes %s when it exits; should it "
                "exec or be killed, any ppaml-trace command does",
                tracer->folder);
        return 0;
    }
    struct ppaml_finish finish = {0};
    int status = ppaml_finish_run(&finish, tracer->folder);
    if (status)
        return ppaml_fail(-status,
                          "%s. What was recorded is kept: then run `ppaml-trace recover %s`",
                          ppaml_last_error(), tracer->folder);
    if (finish.outcome.damage[0])
        return ppaml_fail(EBADMSG, "%s lacks some calls, as %s; check the disk", tracer->folder,
                          finish.outcome.damage);
    return 0;
}

/* Leaving and looking who is left are one step under the lock, so exactly one process is last. */
static int leave_run(struct ppaml_tracer *tracer, bool may_finish)
{
    struct ppaml_recording *recording = tracer->recording;
    bool alone = !recording->member.header->forked && !recording->settings.run_id &&
                 !recording->launch.job[0];
    int lock = may_finish ? ppaml_folder_lock(tracer->folder) : -1;
    ppaml_member_close(&recording->member, tracer->folder);
    if (!may_finish)
        return 0;
    if (lock < 0)
        return ppaml_fail(-lock, "cannot lock %s: %s; then run `ppaml-trace recover` on it",
                          tracer->folder, ppaml_file_advice(-lock));
    int status = finish_if_last(tracer, alone);
    ppaml_folder_unlock(tracer->folder, lock);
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
    int cause = recording->member.header->drop_cause;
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
    for (struct ppaml_tracer *tracer; (tracer = ppaml_process_any_open());)
        ppaml_tracer_close(tracer, !tracer->team);
}
