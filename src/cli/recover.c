#include "base/error.h"
#include "base/trace_names.h"
#include "cli/finishing.h"
#include "cli/options.h"
#include "spool/run/folder.h"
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

static int recover_locked(const char *folder)
{
    if (ppaml_folder_kind(folder) != PPAML_FOLDER_RUN) {
        ppaml_finish_tidy(folder);
        ppaml_cli_say("%s is already finished", folder);
        return 0;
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

static int recover(const char *folder)
{
    if (access(folder, F_OK) != 0)
        return ppaml_fail_path(errno, "recover", folder);
    enum ppaml_folder_kind kind = ppaml_folder_kind(folder);
    if (kind == PPAML_FOLDER_FREE || kind == PPAML_FOLDER_FOREIGN)
        return ppaml_fail(EINVAL, "%s holds no ppamltracer run; name the trace's folder", folder);
    if (kind == PPAML_FOLDER_FINISHED && !ppaml_folder_has(folder, PPAML_LOCK_FILE)) {
        ppaml_cli_say("%s is already finished", folder);
        return 0;
    }
    int lock = ppaml_folder_lock(folder);
    if (lock < 0)
        return ppaml_fail_path(-lock, "write to", folder);
    int status = recover_locked(folder);
    ppaml_folder_unlock(folder, lock);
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
