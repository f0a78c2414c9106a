/* Who is still recording into a run. Each member keeps a file in spool/live locked, and removes it
 * on leaving; the kernel unlocks that of a member that dies. */
#ifndef PPAML_SPOOL_PRESENCE_H
#define PPAML_SPOOL_PRESENCE_H

#include "spool/format/files.h"

#include <limits.h>

struct ppaml_presence {
    char name[PPAML_PROCESS_NAME_MAX];
    int fd;       /* between announce and hold, else -1 */
    void *anchor; /* the mapping that keeps the lock */
};

/* Creates and locks the file, under a new name. A child forked next shares the lock. Gives 0 or a
 * negative errno. */
int ppaml_presence_announce(struct ppaml_presence *presence, const char *folder, int rank);

/* Trades the descriptor for a mapping, which the program cannot close and a child does not get. */
void ppaml_presence_hold(struct ppaml_presence *presence);

/* Gives up this process's part in the lock. With a `folder`, the file goes too. */
void ppaml_presence_end(struct ppaml_presence *presence, const char *folder);

/* From the least alive to the most. */
enum ppaml_liveness {
    PPAML_OVER,    /* all have left or died */
    PPAML_UNKNOWN, /* some rank has not joined, or another host has not left: locks may not reach */
    PPAML_ALIVE,
};

enum ppaml_liveness ppaml_process_liveness(const char *folder, const char *name);
/* Of those that have joined, whether or not ranks are missing. */
enum ppaml_liveness ppaml_joined_liveness(const char *folder);
enum ppaml_liveness ppaml_run_liveness(const char *folder);

#endif
