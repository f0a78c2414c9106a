#include "counters/probe.h"

#include "counters/advice.h"
#include "counters/trial.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

struct ppaml_traced_events {
    struct ppaml_trial trial;
    struct ppaml_traced_counter counters[PPAML_MAX_TRACED];
};

struct ppaml_probe {
    struct ppaml_watch *watch;
    const struct ppaml_group *faults, *switches; /* those that the watch looks at, or NULL */
    size_t descriptors;
    bool was_read;
    struct ppaml_meter meter; /* last: its arrays follow */
};

enum {
    DESCRIPTOR_SHARE = 4 /* probes hold at most one in so many of the process's descriptors */
};

static atomic_size_t descriptors_held;

static void list_counters(struct ppaml_traced_events *traced)
{
    const ppaml_event_list *events = &traced->trial.events;
    struct ppaml_traced_counter *counter = traced->counters;
    for (size_t i = 0; i < events->count; i++) {
        const struct ppaml_event *event = &events->items[i];
        bool is_clock = ppaml_code_is_clock(&event->terms[0].code);
        if (!event->status)
            *counter++ =
                (struct ppaml_traced_counter){event->name, event->description, is_clock, is_clock};
    }
}

int ppaml_traced_events_make(struct ppaml_traced_events **traced, const char *events, bool strict)
{
    struct ppaml_traced_events *made = calloc(1, sizeof *made);
    *traced = NULL;
    if (!made)
        return ppaml_fail_memory();
    struct ppaml_trial *trial = &made->trial;
    int status = ppaml_trial_make(trial, events, true);
    ppaml_trial_close_meter(trial, false);
    if (status) {
        ppaml_trial_free(trial);
        snprintf(trial->problem, sizeof trial->problem, "%s", ppaml_last_error());
        trial->status = ppaml_list_is(events, "auto") ? 0 : status;
    }
    if (strict && trial->status) {
        status = ppaml_fail(-trial->status, "%s", trial->problem);
        ppaml_traced_events_free(made);
        return status;
    }
    list_counters(made);
    *traced = made;
    return 0;
}

size_t ppaml_traced_events_size(const struct ppaml_traced_events *traced)
{
    return traced->trial.plan.counter_count;
}

const struct ppaml_traced_counter *
ppaml_traced_events_counter(const struct ppaml_traced_events *traced, size_t index)
{
    return &traced->counters[index];
}

const char *ppaml_traced_events_problem(const struct ppaml_traced_events *traced)
{
    return traced->trial.problem;
}

void ppaml_traced_events_free(struct ppaml_traced_events *traced)
{
    if (traced)
        ppaml_trial_free(&traced->trial);
    free(traced);
}

size_t ppaml_probe_bytes(const struct ppaml_traced_events *traced)
{
    return offsetof(struct ppaml_probe, meter) + ppaml_meter_bytes(&traced->trial.plan);
}

static bool reserve_descriptors(size_t wanted)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    size_t held = descriptors_held;
    do
        if (wanted && held + wanted > limit.rlim_cur / DESCRIPTOR_SHARE)
            return false;
    while (!atomic_compare_exchange_weak(&descriptors_held, &held, held + wanted));
    return true;
}

void ppaml_watch_nothing(struct ppaml_watch *watch)
{
    static const uint64_t no_faults;
    static const uint32_t no_switches;
    *watch = (struct ppaml_watch){
        .faults = &no_faults, .switches = &no_switches, .suffices = true, .idle = true};
}

/* One lock word serves every group that waits for a context switch. It must be the first one's,
 * which is read first, so that a switch in the middle of a read shows afterwards. */
static void set_up_watch(struct ppaml_probe *probe)
{
    struct ppaml_watch *watch = probe->watch;
    watch->idle = false;
    for (size_t i = 0; i < probe->meter.group_count; i++) {
        const struct ppaml_group *group = &probe->meter.groups[i];
        const volatile struct perf_event_mmap_page *page = group->sources->handle.page;
        bool is_ring = group->plan.method == PPAML_BY_RING;
        if (!group->mapped || group->plan.method == PPAML_BY_REGISTER ||
            (is_ring && probe->faults)) {
            watch->suffices = false;
        } else if (is_ring) {
            probe->faults = group;
            watch->faults = (const volatile uint64_t *)&page->data_head;
        } else if (!probe->switches) {
            probe->switches = group;
            watch->switches = &page->lock;
        }
    }
}

int ppaml_probe_open(struct ppaml_probe *probe, const struct ppaml_traced_events *traced,
                     struct ppaml_watch *watch)
{
    const struct ppaml_plan *plan = &traced->trial.plan;
    *probe = (struct ppaml_probe){.watch = watch};
    ppaml_watch_nothing(watch);
    if (!reserve_descriptors(plan->sources.count))
        return -EMFILE;
    int status = ppaml_meter_open(&probe->meter, plan);
    probe->descriptors = ppaml_meter_descriptors(&probe->meter);
    descriptors_held -= plan->sources.count - probe->descriptors;
    set_up_watch(probe);
    return status;
}

int64_t ppaml_probe_read(struct ppaml_probe *probe, uint64_t *totals)
{
    struct ppaml_group *group = probe->meter.groups, *end = group + probe->meter.group_count;
    uint64_t updated = 0;
    for (; group < end; group++) {
        int status;
        if (group->plan.method != PPAML_BY_CLOCK)
            status = ppaml_group_read(group);
        else if (probe->was_read && ppaml_group_is_still(group))
            continue;
        else
            status = ppaml_group_ask_kernel(group);
        if (PPAML_UNLIKELY(status))
            return status;
        updated |= group->plan.counters;
    }
    probe->was_read = true;
    if (probe->faults)
        probe->watch->faults_seen = probe->faults->sources->count * PPAML_RING_STEP;
    if (probe->switches)
        probe->watch->switches_seen = probe->switches->lock_seen;
    for (uint64_t rest = updated; rest; rest &= rest - 1)
        totals[__builtin_ctzll(rest)] = probe->meter.totals[__builtin_ctzll(rest)];
    return (int64_t)updated;
}

void ppaml_probe_close(struct ppaml_probe *probe, bool in_child)
{
    ppaml_watch_nothing(probe->watch);
    probe->faults = probe->switches = NULL;
    ppaml_meter_close(&probe->meter, in_child);
    descriptors_held -= probe->descriptors;
    probe->descriptors = 0;
}

const char *ppaml_probe_advice(int errnum)
{
    return ppaml_advice_on_loss(errnum);
}
