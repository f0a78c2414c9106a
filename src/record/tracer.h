/* A tracer and its phases. Any thread may hold a pointer to either at any time, so neither is ever
 * freed; all that is large is in the recording, which is.
 *
 * Lock order: the folder's lock, then the process lock (process.h). Nothing on the way from a start
 * or stop takes either. */
#ifndef PPAML_RECORD_TRACER_H
#define PPAML_RECORD_TRACER_H

#include "base/intern.h"
#include "base/launcher.h"
#include "base/settings.h"
#include "counters/probe.h"
#include "spool/run/budget.h"
#include "spool/run/process_file.h"

#include <ppaml/tracer.h>

/* The low bits of a tracer's gate. */
enum {
    PPAML_PAUSED = 1,
    PPAML_STOPPED = 2, /* out of room: calls are dropped and counted */
    PPAML_CLOSED = 4,
    PPAML_MODES = 7,
};

struct ppaml_phase {
    const _Atomic uintptr_t *gate; /* its tracer's, if it has short records; else one never open */
    struct ppaml_tracer *tracer;
    uint32_t number;
    uint8_t short_tags[2]; /* of a start and a stop */
    struct ppaml_phase *older;
};

struct ppaml_recording {
    struct ppaml_settings settings;
    struct ppaml_launch launch;
    struct ppaml_traced_events *events;
    struct ppaml_budget budget;
    struct ppaml_process_file file;
    bool founded_run;
    _Atomic(struct ppaml_recorder *) recorders; /* only grows */
    _Atomic bool told_of_drops, told_of_counters;

    /* Under the process lock: */
    struct ppaml_journal journal;
    struct ppaml_intern names;
    PPAML_ARRAY(struct ppaml_phase *) phases; /* by name; NULL for one that is excluded */
    struct ppaml_process_file child;          /* during a fork */
    int child_status;
};

struct ppaml_tracer {
    /* Its own address plus the modes. A recorder that may take the fast path holds the bare
     * address, so one comparison checks the tracer and every mode. */
    _Alignas(8) _Atomic uintptr_t gate;
    _Atomic unsigned visitors;
    _Atomic bool
        at_max_size; /* some thread was refused; the others use up what they were promised */
    struct ppaml_recording *recording; /* for visitors, and under the process lock while open */
    uint64_t max_depth;
    char *folder;
    pid_t pid;
    const struct ppaml_team *team; /* or NULL */
    /* Under the process lock: */
    struct ppaml_phase *newest_phase;
    struct ppaml_tracer *next;
};

PPAML_INLINE unsigned ppaml_tracer_modes(const struct ppaml_tracer *tracer)
{
    return atomic_load_explicit(&tracer->gate, memory_order_relaxed) & PPAML_MODES;
}

/* Whether a thread that is not recording has no hope of room. */
PPAML_INLINE bool ppaml_tracer_is_full(const struct ppaml_tracer *tracer)
{
    return ppaml_tracer_modes(tracer) & PPAML_STOPPED ||
           atomic_load_explicit(&tracer->at_max_size, memory_order_relaxed);
}

/* The recording, which stays until the visitor leaves; NULL once the tracer is closed.
 * Async-signal-safe, like the rest of this file. */
struct ppaml_recording *ppaml_tracer_visit(struct ppaml_tracer *tracer);
void ppaml_tracer_leave(struct ppaml_tracer *tracer);

/* After closing: waits for the visitors to leave. False if one never does. */
bool ppaml_tracer_await_visitors(struct ppaml_tracer *tracer);

/* For a visitor that cannot record. A `cause` that will not pass makes the tracer full. */
void ppaml_tracer_refuse(struct ppaml_tracer *tracer, int cause);

/* The same for a phase or a child whose calls cannot even be counted. They count as one. */
void ppaml_tracer_lose_track(struct ppaml_tracer *tracer, int cause);

#endif
