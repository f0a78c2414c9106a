/* A plan's counters, open on one thread. Probes, counter sets and rates are each built on a meter.
 * Everything here is async-signal-safe, allocates nothing and sets no message. */
#ifndef PPAML_COUNTERS_METER_H
#define PPAML_COUNTERS_METER_H

#include "counters/plan.h"

enum {
    /* Less time than a thread can spend on another kind of core. */
    PPAML_UNCOUNTED_SLACK_NS = 10000
};

struct ppaml_source {
    struct ppaml_handle handle;
    uint64_t count; /* as last read */
    uint64_t *total;
    uint32_t weight;
};

struct ppaml_group {
    struct ppaml_planned_group plan;
    struct ppaml_source *sources;
    bool mapped;                     /* every source has its page */
    uint32_t lock_seen;              /* before the last system call; over the kinds, a sum */
    uint64_t enabled_ns, running_ns; /* as of that call */
    int status;                      /* a negative errno once the group is lost */
};

struct ppaml_meter {
    struct ppaml_group *groups;
    size_t group_count;
    uint64_t *totals; /* by counter; they never fall */
};

/* The room that a meter takes, its arrays included. */
size_t ppaml_meter_bytes(const struct ppaml_plan *plan);

/* Opens and starts every group for the calling thread, or none. -ENOSPC if a group does not fit on
 * the counters, be it one that the kernel opens and never runs. */
int ppaml_meter_open(struct ppaml_meter *meter, const struct ppaml_plan *plan);

/* Frees the hardware counters and breakpoints, or takes them again. The other groups count on. */
void ppaml_meter_run(struct ppaml_meter *meter, bool running);

size_t ppaml_meter_descriptors(const struct ppaml_meter *meter);
void ppaml_meter_close(struct ppaml_meter *meter, bool in_child);

/* Brings a group's totals and times up to date by a system call. Gives its status; keeps errno. */
int ppaml_group_ask_kernel(struct ppaml_group *group);

/* Brings a hardware group's totals up to date in user space, if that gives exact ones. */
bool ppaml_group_read_registers(struct ppaml_group *group);

/* Whether a BY_CLOCK or BY_USAGE group's thread has stayed on its CPU since the kernel was asked.
 */
static inline bool ppaml_group_is_still(const struct ppaml_group *group)
{
    return group->mapped && group->sources->handle.page->lock == group->lock_seen;
}

static inline void ppaml_source_advance(struct ppaml_source *source, uint64_t count)
{
    uint64_t step = count > source->count ? count - source->count : 0;
    source->count += step;
    *source->total += step * source->weight;
}

/* Brings a group's totals up to date in the cheapest way, and gives its status. A clock's total is
 * left behind while the group is still. */
static inline int ppaml_group_read(struct ppaml_group *group)
{
    enum ppaml_method method = group->plan.method;
    if (PPAML_UNLIKELY(group->status))
        return group->status;
    if (method == PPAML_BY_RING && group->mapped) {
        struct ppaml_source *ring = group->sources;
        ppaml_source_advance(ring, ring->handle.page->data_head / PPAML_RING_STEP);
        return 0;
    }
    bool is_current = method == PPAML_BY_REGISTER ? ppaml_group_read_registers(group)
                                                  : ppaml_group_is_still(group);
    return is_current ? 0 : ppaml_group_ask_kernel(group);
}

#endif
