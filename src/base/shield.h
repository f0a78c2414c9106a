/* Keeps the library's system calls and the program's signals and cancellation apart.
 * Async-signal-safe; shields nest. */
#ifndef PPAML_BASE_SHIELD_H
#define PPAML_BASE_SHIELD_H

#include <signal.h>

enum ppaml_shield_kind {
    /* Long work: our writes raise no SIGXFSZ or SIGPIPE, and the thread is not cancelled. */
    PPAML_SHIELD_WRITES,
    /* Short work: the program's handlers also wait until it is over. */
    PPAML_SHIELD_ALL,
};

struct ppaml_shield {
    sigset_t mask, pending;
    int cancel_state;
};

void ppaml_shield_raise(struct ppaml_shield *shield, enum ppaml_shield_kind kind);
void ppaml_shield_lower(const struct ppaml_shield *shield);

#endif
