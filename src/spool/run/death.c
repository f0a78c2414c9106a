#include "spool/run/death.h"

#include "base/file.h"
#include "spool/run/mapping.h"
#include "spool/run/spooled_process.h"

#include <dirent.h>
#include <stdio.h>

static bool is_unsealed_child(const char *folder, const char *name, pid_t pid)
{
    struct ppaml_run_names names = {0};
    struct ppaml_spooled_process process;
    bool is_it = ppaml_process_load(&process, &names, folder, name) == 0 && !process.damage &&
                 !process.header.sealed && process.header.pid == (uint32_t)pid &&
                 ppaml_process_shares_our_clock(&process);
    ppaml_process_free(&process);
    ppaml_run_names_free(&names);
    return is_it;
}

void ppaml_run_note_death(const char *folder, pid_t pid, struct ppaml_clock_reading moment)
{
    char part_of_name[24];
    sprintf(part_of_name, "%d-", (int)pid);
    PPAML_PATH(spool, folder, PPAML_SPOOL);
    DIR *files = opendir(spool);
    for (struct dirent *entry; files && (entry = readdir(files));) {
        char *suffix = strstr(entry->d_name, PPAML_PROCESS_SUFFIX);
        if (!suffix || !strstr(entry->d_name, part_of_name))
            continue;
        PPAML_PATH(path, spool, entry->d_name);
        *suffix = '\0';
        if (is_unsealed_child(folder, entry->d_name, pid))
            ppaml_write_at(path, 0, offsetof(struct ppaml_process_header, sealed_at),
                           &(struct iovec){&moment, sizeof moment}, 1);
    }
    if (files)
        closedir(files);
}
