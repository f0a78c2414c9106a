/* Which recorders belong to which thread. Async-signal-safe, but for ppaml_threads_init. */
#ifndef PPAML_RECORD_THREADS_H
#define PPAML_RECORD_THREADS_H

#include "record/recorder.h"

struct ppaml_thread {
    struct ppaml_recorder *current; /* the last used; never NULL */
    /* Inside the tracer: a signal handler's calls are dropped, and touch nothing else here. */
    bool busy;
    uint32_t calls_before_retry; /* after failing to attach */
    struct ppaml_recorder *recorders;
};

extern PPAML_THREAD_LOCAL struct ppaml_thread ppaml_self;

/* Only a signal handler on this thread looks at the flag, so compiler fences are enough. */
PPAML_INLINE void ppaml_thread_set_busy(bool busy)
{
    atomic_signal_fence(memory_order_seq_cst);
    ppaml_self.busy = busy;
    atomic_signal_fence(memory_order_seq_cst);
}

/* Once, before any thread attaches. Gives 0 or a negative errno. */
int ppaml_threads_init(void);

/* The busy thread's recorder for this tracer, which it attaches to if need be; NULL if the tracer
 * is closed or there is no room. Keeps errno. */
struct ppaml_recorder *ppaml_thread_recorder(struct ppaml_tracer *tracer);

/* Makes a vacant recorder for the first thread. Gives 0 or an errno. */
int ppaml_threads_prepare(struct ppaml_tracer *tracer);

/* Once the tracer is closed and has no visitors: ends the calling thread's records, saves every
 * buffer and gives up every recorder. With `may_restore`, a buffer whose file was removed gets a
 * new one. Gives 0 or an errno. */
int ppaml_threads_release(struct ppaml_tracer *tracer, bool may_restore);

/* In a child just forked: lets go of what are still the parent's buffers and counters. */
void ppaml_threads_forget(struct ppaml_tracer *tracer);
void ppaml_thread_forget_own(void);

#endif
