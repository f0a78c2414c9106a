/* How a list of events is arranged into the kernel's groups, and how each group is read. */
#ifndef PPAML_COUNTERS_PLAN_H
#define PPAML_COUNTERS_PLAN_H

#include "counters/list.h"

enum ppaml_sharing {
    PPAML_EXACT,    /* hardware events are one pinned group: exact, or lost */
    PPAML_TOGETHER, /* one group that fits now, and may be multiplexed later */
    PPAML_IN_TURN,  /* a group for each event, which the kernel multiplexes */
};

/* How a group is read if its pages are mapped. If they are not, every read is a system call. */
enum ppaml_method {
    PPAML_BY_REGISTER, /* hardware: rdpmc or mrs */
    PPAML_BY_RING,     /* page faults: the ring's data_head */
    PPAML_BY_CLOCK,    /* task-clock: read() after a context switch */
    PPAML_BY_USAGE,    /* context switches: getrusage() after one */
    PPAML_BY_CALL,     /* anything else: read() */
};

/* One kernel event. It adds `weight` times its count to the total of `counter`. */
struct ppaml_planned_source {
    struct ppaml_code code;
    uint32_t weight, counter;
};

/* Events that start, stop and fail together. On a hybrid CPU there is a copy for each kind of core,
 * so the group has `kinds` times `sources_per_kind` sources, from the plan's source `first` on. */
struct ppaml_planned_group {
    enum ppaml_method method;
    uint32_t first, kinds, sources_per_kind;
    uint64_t counters; /* a bit for each counter that the group feeds */
    unsigned open_flags;
    bool mapped;
    bool scalable; /* a multiplexed count may be scaled up: every kind of core has the event */
};

/* Zero-initialise. The counters are the list's events that have no status, numbered from 0. */
struct ppaml_plan {
    enum ppaml_sharing sharing;
    size_t counter_count;
    PPAML_ARRAY(struct ppaml_planned_group) groups;
    PPAML_ARRAY(struct ppaml_planned_source) sources;
};

/* Replaces the plan with one for these events. Gives 0, -ENOSPC or -ENOMEM, and sets no message. */
int ppaml_plan_make(struct ppaml_plan *plan, const struct ppaml_event *events, size_t count,
                    enum ppaml_sharing sharing);

void ppaml_plan_free(struct ppaml_plan *plan);

#endif
