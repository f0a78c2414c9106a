/* The functions that the calling thread is in. A signal handler may come and go at any moment. */
#ifndef PPAML_AUTOMATIC_OPEN_CALLS_H
#define PPAML_AUTOMATIC_OPEN_CALLS_H

#include "base/compiler.h"

#include <ppaml/tracer.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

struct ppaml_function_call {
    const void *function;
    ppaml_phase_t *phase; /* NULL if it was not started */
    uintptr_t stack;      /* the pointer at its entry, which inlined functions share */
};

enum {
    PPAML_LANDINGS = 128
};

/* Where a longjmp may land. */
struct ppaml_landing {
    const void *buffer;
    size_t depth;
};

/* One that has been outgrown stays until the thread ends, for the code that a handler interrupted.
 */
struct ppaml_call_room {
    struct ppaml_call_room *smaller;
    size_t bytes, landing_count;
    struct ppaml_landing landings[PPAML_LANDINGS]; /* the latest */
    struct ppaml_function_call calls[];
};

struct ppaml_open_functions {
    struct ppaml_call_room *room;
    size_t depth, capacity;
    bool is_busy; /* the tracer is at work, and the functions that it calls are ignored */
    pid_t lender; /* since a vfork: the process whose child has this memory, and is ignored too */
};

extern PPAML_THREAD_LOCAL struct ppaml_open_functions ppaml_functions;

/* As `is_busy`, but it first sees whether the thread is back from a vfork. */
static inline bool ppaml_functions_are_ignored(void)
{
    if (ppaml_functions.lender && ppaml_functions.lender == getpid()) {
        ppaml_functions.lender = 0;
        ppaml_functions.is_busy = false;
    }
    return ppaml_functions.is_busy;
}

/* False without memory. */
bool ppaml_functions_grow(void);

/* Stops the calls above this depth, innermost first. */
void ppaml_functions_unwind(size_t depth);

#endif
