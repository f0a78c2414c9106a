#include "spool/run/lock.h"

#include "base/error.h"
#include "base/file.h"
#include "base/notice.h"
#include "spool/format/files.h"
#include "spool/run/holder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define GUARD PPAML_LOCK_FILE ".guard"
#define BREAKER PPAML_LOCK_FILE ".breaker"

static enum ppaml_liveness link_liveness(const char *path)
{
    char holder[PPAML_HOLDER_MAX] = "";
    if (readlink(path, holder, sizeof holder - 1) < 0)
        return errno == ENOENT ? PPAML_ALIVE /* it is changing hands */ : PPAML_UNKNOWN;
    return ppaml_holder_liveness(holder);
}

static bool is_own_link(const char *path)
{
    char self[PPAML_HOLDER_MAX], holder[PPAML_HOLDER_MAX] = "";
    ppaml_holder_name(self);
    return readlink(path, holder, sizeof holder - 1) > 0 && strcmp(holder, self) == 0;
}

static int make_link(const char *path)
{
    char self[PPAML_HOLDER_MAX];
    ppaml_holder_name(self);
    if (symlink(self, path) == 0)
        return 0;
    return errno == EEXIST ? -EBUSY : errno == EPERM ? -ENOLCK : -errno;
}

/* One process at a time, or a slow one could remove the link of the next holder. */
static void remove_dead_link(const char *folder, const char *guard)
{
    PPAML_PATH(breaker, folder, BREAKER);
    if (link_liveness(guard) != PPAML_OVER)
        return;
    if (make_link(breaker) == 0) {
        if (link_liveness(guard) == PPAML_OVER)
            unlink(guard);
        unlink(breaker);
    } else if (link_liveness(breaker) == PPAML_OVER) {
        unlink(breaker);
    }
}

static int set_lock(int fd, short type)
{
    return fcntl(fd, F_SETLK, &(struct flock){.l_type = type, .l_whence = SEEK_SET});
}

static int lock_guard(struct ppaml_lock *lock, const char *path)
{
    lock->guard = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (lock->guard < 0)
        return errno == ELOOP ? -EBUSY : -errno;
    if (set_lock(lock->guard, F_WRLCK) == 0)
        return 0;
    return errno == EAGAIN || errno == EACCES || errno == EINTR ? -EBUSY : -errno;
}

static bool is_at(int fd, const char *path)
{
    struct stat locked, current;
    return fstat(fd, &locked) == 0 && lstat(path, &current) == 0 && current.st_ino == locked.st_ino;
}

static void close_files(const struct ppaml_lock *lock)
{
    if (lock->guard >= 0)
        close(lock->guard);
    /* Closing is not enough: a child forked meanwhile has the descriptor too. */
    flock(lock->file, LOCK_UN);
    close(lock->file);
}

/* Gives -ESTALE if the last holder removed a file, or moved the folder, after we opened it. */
static int take_both(struct ppaml_lock *lock, const char *folder, const char *path)
{
    PPAML_PATH(guard, folder, GUARD);
    bool has_locks = set_lock(lock->file, F_UNLCK) == 0;
    if (flock(lock->file, LOCK_EX | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK || errno == EINTR || errno == ESTALE)
            return -EBUSY;
        has_locks = false;
    }
    int status = has_locks ? lock_guard(lock, guard) : make_link(guard);
    if (status == -EBUSY && lock->guard < 0)
        remove_dead_link(folder, guard);
    if (status)
        return status;
    ppaml_folder_refresh(folder);
    if (has_locks ? !is_at(lock->guard, guard) : !is_own_link(guard))
        return -ESTALE;
    if (is_at(lock->file, path))
        return 0;
    unlink(guard);
    return -ESTALE;
}

static int try_once(struct ppaml_lock *lock, const char *folder)
{
    PPAML_PATH(path, folder, PPAML_LOCK_FILE);
    *lock = (struct ppaml_lock){.file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666),
                                .guard = -1};
    if (lock->file < 0)
        return -errno;
    int status = take_both(lock, folder, path);
    if (status)
        close_files(lock);
    lock->held = status == 0;
    return status;
}

/* It polls, since a wait in the kernel could only be ended by a signal. */
int ppaml_lock_take(struct ppaml_lock *lock, const char *folder, int seconds)
{
    enum {
        NAP_MIN_NS = 200000,
        NAP_MAX_NS = 500000000
    };
    for (uint64_t began = ppaml_clock_ns(CLOCK_MONOTONIC);;) {
        int status = try_once(lock, folder);
        uint64_t waited = ppaml_clock_ns(CLOCK_MONOTONIC) - began;
        if (status != -EBUSY && status != -ESTALE)
            return status;
        if (waited >= seconds * UINT64_C(1000000000))
            return status;
        if (status == -ESTALE)
            ppaml_folder_refresh(folder);
        nanosleep(&(struct timespec){.tv_nsec = (long)MIN(NAP_MIN_NS + waited / 8, NAP_MAX_NS)},
                  NULL);
    }
}

int ppaml_lock_await(struct ppaml_lock *lock, const char *folder, bool quiet)
{
    int status = ppaml_lock_take(lock, folder, PPAML_LOCK_SHORT_SECONDS);
    if (status == -EBUSY && !quiet)
        ppaml_notice("waiting for another process, which is finishing or joining %s; if it is "
                     "stopped, continue or kill it; if it died on another host, run `ppaml-trace "
                     "recover`",
                     folder);
    if (status == -EBUSY)
        status = ppaml_lock_take(lock, folder, PPAML_LOCK_LONG_SECONDS);
    return status ? ppaml_fail_path(-status, "lock", folder) : 0;
}

void ppaml_lock_release(struct ppaml_lock *lock, const char *folder)
{
    if (!lock->held)
        return;
    PPAML_PATH(live, folder, PPAML_LIVE_FOLDER);
    PPAML_PATH(path, folder, PPAML_LOCK_FILE);
    PPAML_PATH(guard, folder, GUARD);
    if (access(live, F_OK) != 0)
        unlink(path);
    unlink(guard);
    close_files(lock);
    lock->held = false;
}

bool ppaml_lock_has_files(const char *folder)
{
    PPAML_PATH(path, folder, PPAML_LOCK_FILE);
    PPAML_PATH(guard, folder, GUARD);
    struct stat file;
    return lstat(path, &file) == 0 || lstat(guard, &file) == 0;
}

bool ppaml_lock_break(const char *folder)
{
    PPAML_PATH(guard, folder, GUARD);
    struct stat file;
    return lstat(guard, &file) == 0 && S_ISLNK(file.st_mode) &&
           link_liveness(guard) == PPAML_UNKNOWN && unlink(guard) == 0;
}
