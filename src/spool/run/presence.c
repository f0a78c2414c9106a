#include "spool/run/presence.h"

#include "base/file.h"
#include "spool/run/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

static int live_path(char path[PATH_MAX], const char *folder, const char *name)
{
    int status = ppaml_path_join(path, folder, PPAML_LIVE_FOLDER);
    return status ? status : ppaml_path_join(path, path, name);
}

int ppaml_presence_announce(struct ppaml_presence *presence, const char *folder, int rank)
{
    static _Atomic unsigned serial;
    *presence = (struct ppaml_presence){.fd = -1};
    int prefix = rank == PPAML_NO_RANK ? 0 : sprintf(presence->name, "rank%d-", rank);
    sprintf(presence->name + prefix, "%d-%u-%" PRIx64, (int)getpid(), atomic_fetch_add(&serial, 1),
            ppaml_clock_ns(CLOCK_REALTIME));

    char path[PATH_MAX];
    int status = live_path(path, folder, presence->name);
    if (status)
        return status;
    presence->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (presence->fd < 0)
        return -errno;
    struct utsname host;
    uname(&host);
    if (TEMP_FAILURE_RETRY(flock(presence->fd, LOCK_EX)) != 0 ||
        write(presence->fd, host.nodename, strlen(host.nodename)) < 0) {
        status = -errno;
        ppaml_presence_end(presence, folder);
    }
    return status;
}

void ppaml_presence_hold(struct ppaml_presence *presence)
{
    void *anchor = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, presence->fd, 0);
    if (anchor == MAP_FAILED)
        return; /* the descriptor goes on holding the lock */
    madvise(anchor, 1, MADV_DONTFORK);
    close(presence->fd);
    presence->fd = -1;
    presence->anchor = anchor;
}

void ppaml_presence_end(struct ppaml_presence *presence, const char *folder)
{
    char path[PATH_MAX];
    if (presence->anchor)
        munmap(presence->anchor, 1);
    if (presence->fd >= 0)
        close(presence->fd);
    /* Last, since NFS keeps a removed file around while it is open. */
    if (folder && live_path(path, folder, presence->name) == 0)
        unlink(path);
    presence->anchor = NULL;
    presence->fd = -1;
}

enum ppaml_liveness ppaml_process_liveness(const char *folder, const char *name)
{
    char path[PATH_MAX];
    int fd = live_path(path, folder, name) ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? PPAML_OVER : PPAML_UNKNOWN;
    struct utsname host;
    uname(&host);
    char its_host[sizeof host.nodename] = "";
    enum ppaml_liveness liveness = PPAML_OVER;
    if (flock(fd, LOCK_SH | LOCK_NB) != 0)
        liveness = errno == EWOULDBLOCK ? PPAML_ALIVE : PPAML_UNKNOWN;
    else if (read(fd, its_host, sizeof its_host - 1) > 0 && strcmp(its_host, host.nodename) != 0)
        liveness = PPAML_UNKNOWN;
    close(fd);
    return liveness;
}

/* The names of the process files tell, so that none has to be opened. */
static bool all_ranks_joined(const char *folder)
{
    struct ppaml_run_label label;
    if (ppaml_run_label_read(&label, folder) != 0 || label.ranks <= 1)
        return true;
    char path[PATH_MAX];
    DIR *spool = ppaml_path_join(path, folder, PPAML_SPOOL) ? NULL : opendir(path);
    bool *joined = calloc((size_t)label.ranks, sizeof *joined);
    int missing = label.ranks;
    for (struct dirent *entry; spool && joined && (entry = readdir(spool));) {
        if (strncmp(entry->d_name, "rank", 4) != 0 || !strstr(entry->d_name, PPAML_PROCESS_SUFFIX))
            continue;
        unsigned long rank = strtoul(entry->d_name + 4, NULL, 10);
        if (rank < (unsigned long)label.ranks && !joined[rank]) {
            joined[rank] = true;
            missing--;
        }
    }
    free(joined);
    if (spool)
        closedir(spool);
    return missing == 0;
}

enum ppaml_liveness ppaml_joined_liveness(const char *folder)
{
    char path[PATH_MAX];
    DIR *live = ppaml_path_join(path, folder, PPAML_LIVE_FOLDER) ? NULL : opendir(path);
    if (!live)
        return errno == ENOENT ? PPAML_OVER : PPAML_UNKNOWN;
    enum ppaml_liveness most = PPAML_OVER;
    for (struct dirent *entry; most != PPAML_ALIVE && (entry = readdir(live));) {
        if (entry->d_name[0] == '.')
            continue;
        enum ppaml_liveness liveness = ppaml_process_liveness(folder, entry->d_name);
        most = liveness > most ? liveness : most;
    }
    closedir(live);
    return most;
}

enum ppaml_liveness ppaml_run_liveness(const char *folder)
{
    enum ppaml_liveness most = ppaml_joined_liveness(folder);
    return most == PPAML_OVER && !all_ranks_joined(folder) ? PPAML_UNKNOWN : most;
}
