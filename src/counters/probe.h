/* Counters for tracing: exact or absent, never multiplexed. */
#ifndef PPAML_COUNTERS_PROBE_H
#define PPAML_COUNTERS_PROBE_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PPAML_MAX_TRACED = 32 /* counters in one selection; sets of them are uint32_t masks */
};

struct ppaml_traced_counter {
    const char *name;
    const char *description; /* with a derived event's formula */
    bool in_nanoseconds;
    /* Between two readings that update it, it advances with the clock, as task-clock does while
     * the thread is not switched out. The reader of the spool fills that in. */
    bool follows_clock;
};

/* The events that a tracer counts on every thread. */
struct ppaml_traced_events;

/* Resolves the `events` setting and tries it on the calling thread. What cannot be counted is left
 * out and explained by ppaml_traced_events_problem; under `strict` it fails instead, with a
 * message. */
int ppaml_traced_events_make(struct ppaml_traced_events **selection, const char *events,
                             bool strict);
size_t ppaml_traced_events_size(const struct ppaml_traced_events *selection);
const struct ppaml_traced_counter *
ppaml_traced_events_counter(const struct ppaml_traced_events *selection, size_t index);
/* One line with causes and cures, or "". */
const char *ppaml_traced_events_problem(const struct ppaml_traced_events *selection);
void ppaml_traced_events_free(struct ppaml_traced_events *selection);

/* Lets the hot path see with two loads that a read would update nothing. */
struct ppaml_watch {
    const volatile uint64_t *faults;   /* never NULL */
    const volatile uint32_t *switches; /* never NULL */
    uint64_t faults_seen;
    uint32_t switches_seen;
    bool suffices; /* false: some counter must be read at every transition */
    bool idle;     /* there are no counters, so the loads can be spared too */
};

/* Makes it the watch of a thread without counters, which is always still. Async-signal-safe. */
void ppaml_watch_nothing(struct ppaml_watch *watch);

static inline bool ppaml_watch_is_still(const struct ppaml_watch *watch)
{
    return watch->idle || (PPAML_LIKELY(*watch->faults == watch->faults_seen) &&
                           PPAML_LIKELY(*watch->switches == watch->switches_seen));
}

/* One thread's open counters. Everything below is async-signal-safe, allocates nothing and sets
 * no message. Only ppaml_probe_read keeps errno. */
struct ppaml_probe;

/* The room that the caller provides for a probe of this selection, aligned as malloc's. */
size_t ppaml_probe_bytes(const struct ppaml_traced_events *selection);

/* Opens and starts all the counters for the calling thread, or none, and gives 0 or a negative
 * errno: -EMFILE once the probes of this process hold their share of its descriptors. The probe
 * keeps `watch` up to date and does not refer to the selection again. All its pages are touched. */
int ppaml_probe_open(struct ppaml_probe *probe, const struct ppaml_traced_events *selection,
                     struct ppaml_watch *watch);

/* Updates totals[i], which never falls, for each counter i in the mask that it gives. The first
 * read updates all. Gives a negative errno if a counter is lost; then close the probe. While
 * nothing unusual happens, every read runs the same instructions, so counts of them are exact. */
int64_t ppaml_probe_read(struct ppaml_probe *probe, uint64_t *totals);

/* From the probe's thread; or, `in_child`, for any thread's probe in a child just forked. */
void ppaml_probe_close(struct ppaml_probe *probe, bool in_child);

/* Static text with the cause and cure of a failed open or read, given its positive errno. */
const char *ppaml_probe_advice(int errnum);

#endif
