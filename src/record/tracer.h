/* A tracer and its phases. Any thread may hold a pointer to either at any time, so neither is ever
 * freed; all that is large is in the recording, which is.
 *
 * Lock order: the folder's lock, then the process lock. A start or stop waits for neither. */
#ifndef PPAML_RECORD_TRACER_H
#define PPAML_RECORD_TRACER_H

#include "base/launcher.h"
#include "base/settings.h"
#include "calls/totals/fold.h"
#include "counters/probe.h"
#include "record/registry.h"
#include "spool/run/budget.h"
#include "spool/run/process_file.h"

#include <ppaml/tracer.h>

/* The low bits of a tracer's gate. */
enum {
    PPAML_PAUSED = 1,
    PPAML_STOPPED = 2, /* out of room: calls are dropped and counted */
    PPAML_CLOSED = 4,
    PPAML_MODES = 7,
    /* An adopter has this in place of PPAML_STOPPED, once it may have left a call out. */
    PPAML_ASKS_FILTER = PPAML_STOPPED,
};

enum ppaml_transition {
    PPAML_START = 0,
    PPAML_STOP = 1,
    PPAML_SIZED_START = 2,
};

struct ppaml_phase {
    struct ppaml_tracer *tracer; /* first in every release */
    struct ppaml_transition_form form;
    uint32_t number;
    bool is_always_timed; /* whatever the throttle finds */
};

/* A program and its plugins may each have the library linked in. Whichever copy is called hands the
 * work to the one that opened the tracer. Later releases only add to the end. */
struct ppaml_owner {
    int (*make_transition)(const struct ppaml_phase *phase, enum ppaml_transition kind,
                           uint64_t size);
    const char *(*last_error)(void);
    int (*register_phase)(struct ppaml_tracer *tracer, const char *name,
                          const struct ppaml_phase **phase);
    int (*store_binding_cost)(const struct ppaml_phase *phase, double nanoseconds);
    int (*name_thread)(struct ppaml_tracer *tracer, const char *name);
    int (*done)(ppaml_tracer_t *handle);
    void (*unwind)(const struct ppaml_phase *phase);
    void (*begin_span)(const struct ppaml_phase *phase, ppaml_span_t *span);
    void (*end_span)(const struct ppaml_phase *phase, const ppaml_span_t *span);
};

struct ppaml_recording {
    struct ppaml_settings settings;
    struct ppaml_launch launch;
    struct ppaml_traced_events *events;
    struct ppaml_budget budget;
    struct ppaml_run_label label;
    struct ppaml_process_file file;
    struct ppaml_fold_terms terms;
    struct ppaml_shelf shelf;
    char shelf_path[PATH_MAX];
    _Atomic size_t binding_costs_end; /* in the journal */
    bool founded_run;
    _Atomic(struct ppaml_recorder *) recorders; /* only grows */
    _Atomic bool told_of_drops, told_of_timeline, told_of_counters;

    /* Under the process lock: */
    struct ppaml_journal journal;
    struct ppaml_registry registry;
    uint32_t names[PPAML_NAME_KINDS], marks, tags; /* how many there are */
    struct ppaml_process_file child;               /* during a fork */
    int child_status;
};

struct ppaml_tracer {
    /* Its own address plus the modes. A recorder holds the value for which its path was chosen, so
     * one comparison checks the tracer and every mode. */
    _Alignas(8) _Atomic uintptr_t gate;
    const struct ppaml_owner *owner;
    const char *owner_mark;
    char *folder;
    struct ppaml_tracer *host; /* whose recording it has adopted, or NULL; see adoption.h */
    /* Another copy of the library may look at the fields above, and no further. */

    _Atomic unsigned visitors;
    _Atomic unsigned counting; /* threads in ppaml_tracer_count_lost */
    _Atomic bool has_refused;  /* some thread could not record */
    _Atomic uint64_t
        traced_cpu_ns; /* of the threads whose records have ended, and from before init */
    bool quiet;
    struct ppaml_recording *recording; /* for visitors, and under the process lock while open */
    pid_t pid, first_session;
    const struct ppaml_team *team; /* or NULL */
    struct ppaml_process_header *header;
    struct ppaml_settings *adopted_settings; /* an adopter's own */
    char *base;                              /* as given, if it may be adopted */

    /* Under the process lock: */
    struct ppaml_tracer *next, *next_candidate;
    struct ppaml_tracer *adopter; /* the latest, or NULL */
};

/* Its address tells this copy of the library from others. */
extern const char ppaml_copy_mark;

PPAML_INLINE bool ppaml_tracer_is_foreign(const struct ppaml_tracer *tracer)
{
    return tracer->owner_mark != &ppaml_copy_mark;
}

PPAML_INLINE struct ppaml_phase ppaml_phase_make(struct ppaml_tracer *tracer, uint32_t number)
{
    return (struct ppaml_phase){tracer, ppaml_shortest_form(number), number, false};
}

/* NULL for an inert one. Pairs with the store in ppaml_phase_init. */
PPAML_INLINE const struct ppaml_phase *ppaml_phase_of(const ppaml_phase_t *handle)
{
    return PPAML_LIKELY(handle) ? __atomic_load_n(&handle->private_state, __ATOMIC_ACQUIRE) : NULL;
}

PPAML_INLINE unsigned ppaml_tracer_modes(const struct ppaml_tracer *tracer)
{
    return atomic_load_explicit(&tracer->gate, memory_order_relaxed) & PPAML_MODES;
}

PPAML_INLINE bool ppaml_tracer_is_open(const struct ppaml_tracer *tracer)
{
    return !(ppaml_tracer_modes(tracer) & PPAML_CLOSED);
}

/* The one that has its recording. All the functions below are for that. */
PPAML_INLINE struct ppaml_tracer *ppaml_tracer_host(struct ppaml_tracer *tracer)
{
    return tracer->host ?: tracer;
}

/* Whether a thread that is not recording has no hope of room. */
PPAML_INLINE bool ppaml_tracer_is_full(const struct ppaml_tracer *tracer)
{
    return ppaml_tracer_modes(tracer) & PPAML_STOPPED;
}

/* The recording, which stays until the visitor leaves; NULL once the tracer is closed. A visitor
 * holds signals back, or a handler that exits would wait for it. Async-signal-safe, like the rest
 * of this file. */
struct ppaml_recording *ppaml_tracer_visit(struct ppaml_tracer *tracer);
void ppaml_tracer_leave(struct ppaml_tracer *tracer);

/* After closing: waits for the visitors to leave. False if one never does. */
bool ppaml_tracer_await_visitors(struct ppaml_tracer *tracer);

/* Counts a transition that has no recorder to count it. Needs no visit. */
void ppaml_tracer_count_lost(struct ppaml_tracer *tracer, bool interrupting);

/* The same for a call that gave a name, a mark or a tag past their limits. */
void ppaml_tracer_count_refused(struct ppaml_tracer *tracer);

/* For a visitor that cannot record. A `cause` that will not pass makes the tracer full. */
void ppaml_tracer_refuse(struct ppaml_tracer *tracer, int cause);

/* For a visitor that has no room for more of the timeline, and goes on counting. */
void ppaml_tracer_end_timeline(struct ppaml_tracer *tracer, int cause);

/* As ppaml_tracer_refuse, for a phase or a child whose calls cannot even be counted. They count as
 * one. */
void ppaml_tracer_lose_track(struct ppaml_tracer *tracer, int cause);

/* For a visitor or the closer: notes in the spool if the process has become a daemon. */
void ppaml_tracer_note_daemon(struct ppaml_tracer *tracer);

/* These two need the process lock, and give 0 or a negative errno. The first makes again the run's
 * files that a clean-up has removed, but for the lanes'. */
int ppaml_tracer_restore_files(struct ppaml_tracer *tracer);
int ppaml_tracer_store_journal(struct ppaml_tracer *tracer);

/* ppaml_tracer_restore_files for a visitor without the lock. Gives up if that stays taken. */
int ppaml_tracer_try_restoring(struct ppaml_tracer *tracer);

#endif
