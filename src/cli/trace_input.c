#include "cli/trace_input.h"

#include "base/error.h"
#include "base/file.h"
#include "cli/finishing.h"
#include "cli/options.h"
#include "spool/run/folder.h"
#include "spool/run/presence.h"

#include <stdio.h>
#include <stdlib.h>

static int take_snapshot(struct ppaml_trace_input *input, const char *folder)
{
    const char *temporary = getenv("TMPDIR");
    temporary = temporary && *temporary ? temporary : "/tmp";
    int status = ppaml_path_join(input->snapshot, temporary, "ppaml-snapshot-XXXXXX");
    if (status || !mkdtemp(input->snapshot)) {
        input->snapshot[0] = '\0';
        return ppaml_fail_path(status ? -status : errno, "make a snapshot under TMPDIR,",
                               temporary);
    }
    input->sweeper = ppaml_sweeper_start(input->snapshot);
    return ppaml_cli_finish(folder, input->snapshot);
}

/* Gives NULL if the folder now holds an archive, else why a snapshot must do. */
static const char *finish_if_dead(const char *folder)
{
    int lock = ppaml_folder_lock(folder);
    if (lock < 0)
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
    ppaml_folder_unlock(folder, lock);
    return obstacle;
}

int ppaml_trace_input_open(struct ppaml_trace_input *input, const char *argument)
{
    char folder[PATH_MAX];
    *input = (struct ppaml_trace_input){0};
    snprintf(input->path, sizeof input->path, "%s", argument);
    ppaml_cli_trace_folder(folder, argument);
    const char *obstacle =
        ppaml_folder_kind(folder) == PPAML_FOLDER_RUN ? finish_if_dead(folder) : NULL;
    if (!obstacle)
        return 0;

    int status = take_snapshot(input, folder);
    bool finished_meanwhile = ppaml_folder_kind(folder) == PPAML_FOLDER_FINISHED;
    if (status || finished_meanwhile) {
        ppaml_trace_input_close(input);
        return finished_meanwhile ? 0 : status;
    }
    ppaml_cli_say("the run in %s %s; reading a snapshot", folder, obstacle);
    memcpy(input->path, input->snapshot, sizeof input->path);
    return 0;
}

void ppaml_trace_input_close(struct ppaml_trace_input *input)
{
    if (input->snapshot[0])
        ppaml_folder_remove(input->snapshot);
    ppaml_sweeper_dismiss(&input->sweeper);
    input->snapshot[0] = '\0';
}
