/* The lock under which a run is joined, left, moved aside and finished. It has two parts.
 *
 * The lock file has a flock, which excludes the threads and processes of one host, and on some file
 * systems no more than those. The guard has an fcntl lock, which also reaches other hosts. Closing
 * any descriptor of a file ends that kind of lock, so only the holder of the flock opens the guard.
 * Where either kind is refused, the guard is a symbolic link that names its holder. */
#ifndef PPAML_SPOOL_LOCK_H
#define PPAML_SPOOL_LOCK_H

#include <stdbool.h>

struct ppaml_lock {
    bool held;
    int file, guard; /* descriptors; the guard is -1 if it is a link */
};

enum {
    /* Long enough for a process to join or leave a run. */
    PPAML_LOCK_SHORT_SECONDS = 2,
    /* Long enough for thousands of ranks to do so in turn. */
    PPAML_LOCK_LONG_SECONDS = 600,
};

/* Gives 0 or a negative errno, and sets no message: -EBUSY after so many seconds, and -ENOENT if
 * the folder was moved away meanwhile. */
int ppaml_lock_take(struct ppaml_lock *lock, const char *folder, int seconds);

/* The same for the long wait, which unless `quiet` is explained on stderr. Sets a message. */
int ppaml_lock_await(struct ppaml_lock *lock, const char *folder, bool quiet);

/* Does nothing to a lock that is not held. The lock file stays while there is a spool. `folder` is
 * where it is now. */
void ppaml_lock_release(struct ppaml_lock *lock, const char *folder);

/* Whether any of its files are there, as after a holder was killed. */
bool ppaml_lock_has_files(const char *folder);

/* Removes a link whose holder is on another host, and so may have died unseen. True if it did. */
bool ppaml_lock_break(const char *folder);

#endif
