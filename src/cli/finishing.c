#include "cli/finishing.h"

#include "base/shield.h"
#include "base/trace_names.h"
#include "cli/options.h"
#include "cli/progress.h"

#include <libgen.h>
#include <stdio.h>

void ppaml_cli_trace_folder(char folder[PATH_MAX], const char *argument)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", argument);
    const char *slash = strrchr(argument, '/');
    bool is_anchor = strcmp(slash ? slash + 1 : argument, PPAML_TRACE_ANCHOR) == 0;
    snprintf(folder, PATH_MAX, "%s", is_anchor ? dirname(copy) : copy);
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/';)
        folder[--length] = '\0';
}

int ppaml_cli_finish(const char *folder, unsigned *roles)
{
    struct ppaml_progress progress;
    struct ppaml_finish finish = {.progress = ppaml_progress_update, .progress_context = &progress};
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_WRITES);
    ppaml_progress_begin(&progress, "Writing the archive");
    int status = ppaml_finish_run(&finish, folder);
    ppaml_progress_end(&progress);
    ppaml_shield_lower(&shield);
    if (status)
        return status;

    const struct ppaml_outcome *outcome = &finish.outcome;
    if (roles)
        *roles = outcome->roles;
    if (outcome->died && outcome->processes > 1)
        ppaml_cli_say("%zu of %zu processes died", outcome->died, outcome->processes);
    if (outcome->died && outcome->unfinished)
        ppaml_cli_say("marked %llu open call%s as unfinished",
                      (unsigned long long)outcome->unfinished, outcome->unfinished == 1 ? "" : "s");
    if (outcome->missing_ranks[0])
        ppaml_cli_say("missing ranks: %s; they never reached init, or wrote to another disk",
                      outcome->missing_ranks);
    if (outcome->damage[0])
        ppaml_cli_say(
            "the spool is damaged: %s. The trace has all that came before the damage, and "
            "the spool is kept as %s/" PPAML_SPOOL_DAMAGED,
            outcome->damage, folder);
    return 0;
}
