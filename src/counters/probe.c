#include "counters/probe.h"

#include "counters/advice.h"
#include "counters/trial.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

struct ppaml_traced_events {
    struct ppaml_trial trial;
    struct ppaml_traced_counter counters[PPAML_MAX_TRACED];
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

void ppaml_probe_init(struct ppaml_probe *probe)
{
    static const uint64_t no_faults;
    static const uint32_t no_switches;
    *probe = (struct ppaml_probe){.faults = &no_faults, .switches = &no_switches};
}

static enum ppaml_probe_need take_registers(struct ppaml_probe *probe, struct ppaml_group *group)
{
    probe->registers_group = group;
    probe->in_registers = (uint32_t)group->plan.counters;
    size_t count = (size_t)__builtin_popcount(probe->in_registers);
    bool plain = group->plan.kinds == 1 && group->plan.sources_per_kind == count;
    for (size_t i = 0; plain && i < count; i++) {
        const volatile struct perf_event_mmap_page *page = group->sources[i].handle.page;
        probe->registers[i] = (struct ppaml_probe_register){page, ppaml_page_unused_bits(page)};
        plain = group->sources[i].weight == 1 && page->cap_user_rdpmc;
    }
    return plain ? PPAML_NEEDS_REGISTERS : PPAML_NEEDS_SUMS;
}

/* One lock word serves every group that waits for a context switch. It must be the first one's,
 * which is read first, so that a switch in the middle of a read shows afterwards. */
static enum ppaml_probe_need take_group(struct ppaml_probe *probe, struct ppaml_group *group)
{
    const volatile struct perf_event_mmap_page *page = group->sources->handle.page;
    if (!group->mapped)
        return PPAML_NEEDS_READ;
    if (group->plan.method == PPAML_BY_REGISTER)
        return probe->registers_group ? PPAML_NEEDS_READ : take_registers(probe, group);
    if (group->plan.method == PPAML_BY_RING) {
        if (probe->faults_group)
            return PPAML_NEEDS_READ;
        probe->faults_group = group;
        probe->faults = (const volatile uint64_t *)&page->data_head;
    } else if (!probe->switches_group) {
        probe->switches_group = group;
        probe->switches = &page->lock;
    }
    return PPAML_NEEDS_WATCH;
}

int ppaml_probe_open(struct ppaml_probe *probe, const struct ppaml_traced_events *traced)
{
    const struct ppaml_plan *plan = &traced->trial.plan;
    ppaml_probe_init(probe);
    if (!reserve_descriptors(plan->sources.count))
        return -EMFILE;
    int status = ppaml_meter_open(&probe->meter, plan);
    probe->descriptors = ppaml_meter_descriptors(&probe->meter);
    descriptors_held -= plan->sources.count - probe->descriptors;
    probe->is_open = status == 0;
    for (size_t i = 0; i < probe->meter.group_count; i++) {
        enum ppaml_probe_need need = take_group(probe, &probe->meter.groups[i]);
        probe->need = MAX(probe->need, need);
    }
    return status;
}

int64_t ppaml_probe_read(struct ppaml_probe *probe)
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
    uint64_t faults = probe->faults_group ? probe->faults_group->sources->count : 0;
    uint32_t switches = probe->switches_group ? probe->switches_group->lock_seen : 0;
    probe->watch_seen = (uint32_t)(faults * PPAML_RING_STEP) + switches;
    return (int64_t)updated;
}

void ppaml_probe_close(struct ppaml_probe *probe, bool in_child)
{
    ppaml_meter_close(&probe->meter, in_child);
    descriptors_held -= probe->descriptors;
    ppaml_probe_init(probe);
}

const char *ppaml_probe_advice(int errnum)
{
    return ppaml_advice_on_loss(errnum);
}
