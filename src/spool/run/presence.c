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

#define LIVE_PATH(path, folder, name)                     \
    PPAML_PATH(path##_folder, folder, PPAML_LIVE_FOLDER); \
    PPAML_PATH(path, path##_folder, name)

static int make_file(struct ppaml_presence *presence, const char *path)
{
    presence->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (presence->fd < 0)
        return -errno;
    presence->is_locked = TEMP_FAILURE_RETRY(flock(presence->fd, LOCK_EX)) == 0;
    return 0;
}

static int write_text(const struct ppaml_presence *presence)
{
    return pwrite(presence->fd, presence->text, strlen(presence->text), 0) < 0 ? -errno : 0;
}

int ppaml_presence_announce(struct ppaml_presence *presence, const char *folder, int rank)
{
    static _Atomic unsigned serial;
    *presence = (struct ppaml_presence){.fd = -1};
    int prefix = rank == PPAML_NO_RANK ? 0 : sprintf(presence->name, "rank%d-", rank);
    sprintf(presence->name + prefix, "%d-%u-%" PRIx64, (int)getpid(), atomic_fetch_add(&serial, 1),
            ppaml_clock_ns(CLOCK_REALTIME));

    LIVE_PATH(path, folder, presence->name);
    int status = make_file(presence, path);
    if (status)
        return status;
    /* With no lock, nobody can tell that the member is over until it holds the presence. */
    struct utsname host;
    uname(&host);
    sprintf(presence->text, presence->is_locked ? "%s" : "%s\n", host.nodename);
    if ((status = write_text(presence)))
        ppaml_presence_end(presence, folder);
    return status;
}

static void trade_descriptor(struct ppaml_presence *presence)
{
    if (presence->is_locked) {
        void *anchor = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, presence->fd, 0);
        if (anchor == MAP_FAILED)
            return; /* the descriptor goes on holding the lock */
        madvise(anchor, 1, MADV_DONTFORK);
        presence->anchor = anchor;
    }
    close(presence->fd);
    presence->fd = -1;
}

void ppaml_presence_hold(struct ppaml_presence *presence)
{
    if (!presence->is_locked) {
        ppaml_holder_name(presence->text);
        write_text(presence);
    }
    trade_descriptor(presence);
}

int ppaml_presence_restore(struct ppaml_presence *presence, const char *folder)
{
    LIVE_PATH(path, folder, presence->name);
    if (access(path, F_OK) == 0)
        return 0;
    ppaml_presence_end(presence, NULL);
    int status = make_file(presence, path);
    if (status)
        return status;
    status = write_text(presence);
    trade_descriptor(presence);
    return status;
}

void ppaml_presence_end(struct ppaml_presence *presence, const char *folder)
{
    if (presence->anchor)
        munmap(presence->anchor, 1);
    if (presence->fd >= 0)
        close(presence->fd);
    /* Last, since NFS keeps a removed file around while it is open. */
    if (folder) {
        LIVE_PATH(path, folder, presence->name);
        unlink(path);
    }
    presence->anchor = NULL;
    presence->fd = -1;
}

/* Gives a liveness, or a negative errno. */
static int probe(const char *folder, const char *name, bool remove_if_dead)
{
    LIVE_PATH(path, folder, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? PPAML_OVER : -errno;
    /* The text is written under the lock, so it is read first. */
    char text[PPAML_HOLDER_MAX] = "";
    (void)!read(fd, text, sizeof text - 1);
    int refusal = flock(fd, LOCK_SH | LOCK_NB) == 0 ? 0 : errno;
    close(fd);
    struct utsname host;
    uname(&host);
    enum ppaml_liveness liveness = PPAML_OVER;
    if (refusal == EWOULDBLOCK)
        liveness = PPAML_ALIVE;
    else if (strchr(text, '\n'))
        liveness = ppaml_holder_liveness(text);
    else if (refusal || (*text && strcmp(text, host.nodename) != 0))
        liveness = PPAML_UNKNOWN;
    if (remove_if_dead && liveness == PPAML_OVER && *text)
        unlink(path);
    return (int)liveness;
}

enum ppaml_liveness ppaml_process_liveness(const char *folder, const char *name)
{
    int liveness = probe(folder, name, false);
    return liveness < 0 ? PPAML_UNKNOWN : (enum ppaml_liveness)liveness;
}

/* The names of the process files tell, so that none has to be opened. */
static bool all_ranks_joined(const char *folder)
{
    struct ppaml_run_label label;
    if (ppaml_run_label_read(&label, folder) != 0 || label.ranks <= 1)
        return true;
    PPAML_PATH(path, folder, PPAML_SPOOL);
    DIR *spool = opendir(path);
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
    PPAML_PATH(path, folder, PPAML_LIVE_FOLDER);
    DIR *live = opendir(path);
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

int ppaml_run_is_over(const char *folder)
{
    PPAML_PATH(path, folder, PPAML_LIVE_FOLDER);
    DIR *live = opendir(path);
    if (!live && errno != ENOENT)
        return -errno;
    int liveness = PPAML_OVER;
    for (struct dirent *entry; live && liveness == PPAML_OVER && (entry = readdir(live));)
        if (entry->d_name[0] != '.')
            liveness = probe(folder, entry->d_name, true);
    if (live)
        closedir(live);
    return liveness < 0 ? liveness : liveness == PPAML_OVER && all_ranks_joined(folder);
}

enum ppaml_liveness ppaml_run_liveness(const char *folder)
{
    enum ppaml_liveness most = ppaml_joined_liveness(folder);
    return most == PPAML_OVER && !all_ranks_joined(folder) ? PPAML_UNKNOWN : most;
}
