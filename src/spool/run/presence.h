/* Who is still recording into a run. Each member keeps a file in spool/live locked, and removes it
 * on leaving; the kernel unlocks that of a member that dies. The file names the member's host, or
 * where locks are refused, the member itself. */
#ifndef PPAML_SPOOL_PRESENCE_H
#define PPAML_SPOOL_PRESENCE_H

#include "spool/format/files.h"
#include "spool/run/holder.h"

struct ppaml_presence {
    char name[PPAML_PROCESS_NAME_MAX];
    char text[PPAML_HOLDER_MAX]; /* the file's */
    bool is_locked;
    int fd;       /* between announce and hold, else -1 */
    void *anchor; /* the mapping that keeps the lock */
};

/* Creates and locks the file, under a new name. A child forked next shares the lock. Gives 0 or a
 * negative errno. */
int ppaml_presence_announce(struct ppaml_presence *presence, const char *folder, int rank);

/* Makes the presence this process's. It trades the descriptor for a mapping, which the program
 * cannot close and a child does not get. */
void ppaml_presence_hold(struct ppaml_presence *presence);

/* If the file of a presence that is held was removed, makes it again. Gives 0 or a negative errno.
 * Async-signal-safe. */
int ppaml_presence_restore(struct ppaml_presence *presence, const char *folder);

/* Gives up this process's part in the lock. With a `folder`, the file goes too. */
void ppaml_presence_end(struct ppaml_presence *presence, const char *folder);

enum ppaml_liveness ppaml_process_liveness(const char *folder, const char *name);
/* Of those that have joined, whether or not ranks are missing. */
enum ppaml_liveness ppaml_joined_liveness(const char *folder);
enum ppaml_liveness ppaml_run_liveness(const char *folder);

/* For a member that has left and has the folder's lock: 1 if the run's liveness is PPAML_OVER, else
 * 0, or a negative errno if it could not look. Removes the files of dead members on the way, so
 * that the next to leave need not try them again. */
int ppaml_run_is_over(const char *folder);

#endif
