/* Counters for tracing: exact or absent, never multiplexed. */
#ifndef PPAML_COUNTERS_PROBE_H
#define PPAML_COUNTERS_PROBE_H

#include "counters/limits.h"
#include "counters/meter.h"
#include "counters/page.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
int ppaml_traced_events_make(struct ppaml_traced_events **traced, const char *events, bool strict);
size_t ppaml_traced_events_size(const struct ppaml_traced_events *traced);
const struct ppaml_traced_counter *
ppaml_traced_events_counter(const struct ppaml_traced_events *traced, size_t index);
/* One line with causes and cures, or "". */
const char *ppaml_traced_events_problem(const struct ppaml_traced_events *traced);
void ppaml_traced_events_free(struct ppaml_traced_events *traced);

/* The least that a transition must do to have the thread's counters. */
enum ppaml_probe_need {
    PPAML_NEEDS_WATCH,     /* see that the probe is still */
    PPAML_NEEDS_REGISTERS, /* that, and read `registers`: each is one counter */
    PPAML_NEEDS_SUMS,      /* that, and ppaml_probe_read_registers: counters add up registers */
    PPAML_NEEDS_READ,      /* ppaml_probe_read */
};

/* One thread's open counters. Everything below is async-signal-safe, allocates nothing and sets
 * no message. Only the reads keep errno. */
struct ppaml_probe {
    /* The watch: two words that the kernel raises at a page fault and at a context switch, and
     * their sum at the latest read. */
    const volatile uint64_t *faults;
    const volatile uint32_t *switches;
    uint32_t watch_seen;

    enum ppaml_probe_need need;
    uint32_t in_registers; /* a mask of the counters that are read from registers */
    struct ppaml_probe_register {
        const volatile struct perf_event_mmap_page *page;
        uint64_t unused_bits;
    } registers[PPAML_MAX_TRACED + 1]; /* ends in one with no page */

    const struct ppaml_group *faults_group, *switches_group; /* each may be NULL */
    struct ppaml_group *registers_group;
    size_t descriptors;
    bool is_open, was_read;
    struct ppaml_meter meter; /* last: its arrays follow */
};

/* The room that the caller provides for a probe of these events, aligned as malloc's. */
size_t ppaml_probe_bytes(const struct ppaml_traced_events *traced);

/* Makes it a probe that is not open, and so is always still. */
void ppaml_probe_init(struct ppaml_probe *probe);

/* Opens and starts all the counters for the calling thread, or none, and gives 0 or a negative
 * errno: -EMFILE once the probes of this process hold their share of its descriptors. The probe
 * does not refer to `events` again. All its pages are touched. */
int ppaml_probe_open(struct ppaml_probe *probe, const struct ppaml_traced_events *traced);

/* Updates the total of each counter in the mask that it gives. The first read updates all. Gives a
 * negative errno if a counter is lost; then close the probe. While nothing unusual happens, every
 * read runs the same instructions, so counts of them are exact. */
int64_t ppaml_probe_read(struct ppaml_probe *probe);

/* As of the latest read that updated it. It never falls. */
PPAML_INLINE uint64_t ppaml_probe_total(const struct ppaml_probe *probe, size_t counter)
{
    return probe->is_open ? probe->meter.totals[counter] : 0;
}

/* Whether a read would update no counter but those in registers. Not for PPAML_NEEDS_READ. */
PPAML_INLINE bool ppaml_probe_is_still(const struct ppaml_probe *probe)
{
    return (uint32_t)*probe->faults + *probe->switches == probe->watch_seen;
}

/* Whether the thread has left its CPU since the latest read, as far as the watch can tell. */
PPAML_INLINE bool ppaml_probe_was_switched_out(const struct ppaml_probe *probe)
{
    return probe->switches_group && *probe->switches != probe->switches_group->lock_seen;
}

/* Updates the totals of the counters in registers. False if that takes ppaml_probe_read. */
PPAML_INLINE bool ppaml_probe_read_registers(struct ppaml_probe *probe)
{
    return probe->registers_group && ppaml_group_read_registers(probe->registers_group);
}

/* From the probe's thread; or, `in_child`, for any thread's probe in a child just forked. */
void ppaml_probe_close(struct ppaml_probe *probe, bool in_child);

/* Static text with the cause and cure of a failed open or read, given its positive errno. */
const char *ppaml_probe_advice(int errnum);

#endif
