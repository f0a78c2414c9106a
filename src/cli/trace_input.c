#include "cli/trace_input.h"

#include "analysis/otf2/source.h"
#include "analysis/spool/source.h"
#include "cli/finishing.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "spool/run/folder.h"
#include "spool/run/lock.h"
#include "spool/run/presence.h"

#include <sys/resource.h>

static int open_spool(struct ppaml_trace *trace, const char *folder)
{
    /* Its files are held open, in case the run is finished meanwhile. */
    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){descriptors.rlim_max, descriptors.rlim_max});
    struct ppaml_progress progress;
    ppaml_progress_begin(&progress, "Surveying");
    int status = ppaml_trace_open_spool(trace, folder, ppaml_progress_update, &progress);
    ppaml_progress_end(&progress);
    return status;
}

/* Gives NULL if the folder now holds an archive, else why a snapshot must do. */
static const char *finish_if_dead(const char *folder)
{
    struct ppaml_lock lock;
    if (ppaml_lock_await(&lock, folder, false) != 0)
        return ppaml_run_liveness(folder) == PPAML_ALIVE ? "is still going"
                                                         : "is unfinished, and cannot be written";
    const char *obstacle = NULL;
    if (ppaml_folder_kind(folder) == PPAML_FOLDER_RUN) {
        enum ppaml_liveness liveness = ppaml_run_liveness(folder);
        if (liveness == PPAML_ALIVE)
            obstacle = "is still going";
        else if (liveness == PPAML_UNKNOWN)
            obstacle = "may still be going elsewhere (if not, run `ppaml-trace recover`)";
        else if (ppaml_cli_finish(folder, NULL) != 0)
            obstacle = "cannot be finished in place (`ppaml-trace recover` says why)";
        else
            ppaml_cli_say("the run in %s had ended without its archive; recovered it", folder);
    }
    ppaml_lock_release(&lock, folder);
    return obstacle;
}

int ppaml_trace_input_open(struct ppaml_trace *trace, const char *argument)
{
    char folder[PATH_MAX];
    ppaml_cli_trace_folder(folder, argument);
    const char *obstacle =
        ppaml_folder_kind(folder) == PPAML_FOLDER_RUN ? finish_if_dead(folder) : NULL;
    if (!obstacle)
        return ppaml_trace_open_archive(trace, argument);

    int status = open_spool(trace, folder);
    if (ppaml_folder_kind(folder) == PPAML_FOLDER_FINISHED) {
        ppaml_trace_close(trace);
        return ppaml_trace_open_archive(trace, argument);
    }
    if (!status)
        ppaml_cli_say("the run in %s %s; reading a snapshot", folder, obstacle);
    return status;
}
