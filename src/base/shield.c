#include "base/shield.h"

#include "base/compiler.h"

#include <pthread.h>
#include <time.h>

static const int write_signals[] = {SIGXFSZ, SIGPIPE};
/* A fault that finds its signal blocked kills the process without running its handler. */
static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};

void ppaml_shield_raise(struct ppaml_shield *shield, enum ppaml_shield_kind kind)
{
    sigset_t blocked;
    if (kind == PPAML_SHIELD_ALL) {
        sigfillset(&blocked);
        for (size_t i = 0; i < PPAML_LENGTH(fault_signals); i++)
            sigdelset(&blocked, fault_signals[i]);
    } else {
        sigemptyset(&blocked);
        for (size_t i = 0; i < PPAML_LENGTH(write_signals); i++)
            sigaddset(&blocked, write_signals[i]);
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &shield->cancel_state);
    pthread_sigmask(SIG_BLOCK, &blocked, &shield->mask);
    /* Only a signal that the program had blocked can have been waiting for it. */
    sigemptyset(&shield->pending);
    if (sigismember(&shield->mask, SIGXFSZ) || sigismember(&shield->mask, SIGPIPE))
        sigpending(&shield->pending);
}

void ppaml_shield_lower(const struct ppaml_shield *shield)
{
    sigset_t ours;
    sigemptyset(&ours);
    for (size_t i = 0; i < PPAML_LENGTH(write_signals); i++)
        if (!sigismember(&shield->pending, write_signals[i]))
            sigaddset(&ours, write_signals[i]);
    while (sigtimedwait(&ours, NULL, &(struct timespec){0}) > 0)
        continue;
    pthread_sigmask(SIG_SETMASK, &shield->mask, NULL);
    pthread_setcancelstate(shield->cancel_state, NULL);
}
