#include "analysis/otf2/source.h"
#include "base/error.h"
#include "base/file.h"
#include "base/trace_names.h"
#include "cli/analyse.h"
#include "cli/finishing.h"
#include "cli/options.h"
#include "spool/run/folder.h"
#include "spool/run/lock.h"
#include "spool/run/presence.h"

#include <unistd.h>

static const char help[] =
    "Usage: ppaml-trace recover TRACE\n\n"
    "Write the OTF2 archive of a run that crashed, was killed or found its disk full.\n"
    "Calls that were still open are closed and marked unfinished. It is safe to\n"
    "repeat, also after being killed itself.\n\n"
    "It refuses a run that holds its locks. Where locks do not reach between hosts,\n"
    "make sure yourself that the job is over.\n\n"
    "Options:\n"
    "  -h, --help  Show this\n";

/* Nothing is left to mend an archive from, but its owner must not be told that all is well. Every
 * event is read, as a file that was cut short can end like a whole one. */
static int confirm_finished(const char *folder)
{
    struct ppaml_analysis analysis = {0};
    int status = ppaml_trace_open_archive(&analysis.trace, folder)
                     ?: ppaml_analysis_run(&analysis, (struct ppaml_pass){0});
    ppaml_analysis_close(&analysis);
    if (status && status != -ENOMSG) /* the folder of a series has no archive of its own */
        return status;
    ppaml_cli_say("%s is already finished", folder);
    return 0;
}

static int recover_locked(const char *folder)
{
    if (ppaml_folder_kind(folder) != PPAML_FOLDER_RUN) {
        ppaml_finish_tidy(folder);
        return confirm_finished(folder);
    }
    if (ppaml_run_liveness(folder) == PPAML_ALIVE)
        return ppaml_fail(EBUSY,
                          "the run in %s is still going; wait for it, or use `ppaml-trace report` "
                          "for a snapshot",
                          folder);
    int status = ppaml_cli_finish(folder, NULL);
    if (!status)
        ppaml_cli_say("recovered %s/" PPAML_TRACE_ANCHOR, folder);
    return status;
}

/* By running this command, the user says that the job is over on other hosts. */
static int lock_run(struct ppaml_lock *lock, const char *folder)
{
    int status = ppaml_lock_take(lock, folder, PPAML_LOCK_SHORT_SECONDS);
    if (status == -EBUSY && ppaml_lock_break(folder))
        ppaml_cli_say("removed the lock that a process on another host left in %s", folder);
    if (status == -EBUSY)
        return ppaml_lock_await(lock, folder, false);
    return status ? ppaml_fail_path(-status, "write to", folder) : 0;
}

static int recover(const char *folder)
{
    ppaml_folder_refresh(folder);
    if (access(folder, F_OK) != 0)
        return ppaml_fail_path(errno, "recover", folder);
    enum ppaml_folder_kind kind = ppaml_folder_kind(folder);
    if (kind == PPAML_FOLDER_FREE || kind == PPAML_FOLDER_FOREIGN)
        return ppaml_fail(EINVAL, "%s holds no ppamltracer run; name the trace's folder", folder);
    if (kind == PPAML_FOLDER_FINISHED && !ppaml_lock_has_files(folder))
        return confirm_finished(folder);
    struct ppaml_lock lock;
    int status = lock_run(&lock, folder) ?: recover_locked(folder);
    ppaml_lock_release(&lock, folder);
    return status;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{0}};
    while (ppaml_option_next(argc, argv, "", options) != -1)
        continue;
    char folder[PATH_MAX];
    ppaml_cli_trace_folder(folder, ppaml_option_arguments(argc, argv, 1, "TRACE")[0]);
    return ppaml_cli_status(recover(folder));
}

const struct ppaml_command ppaml_command_recover = {
    "recover", "Finish the trace of a run that died", help, run};
