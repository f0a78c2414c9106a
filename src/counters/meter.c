#include "counters/meter.h"

#include "counters/page.h"

#include <string.h>

static size_t source_count(const struct ppaml_group *group)
{
    return (size_t)group->plan.kinds * group->plan.sources_per_kind;
}

static struct ppaml_source *leader_of(const struct ppaml_group *group, size_t kind)
{
    return group->sources + kind * group->plan.sources_per_kind;
}

/* The kernel moves a page's lock whenever it puts the event on a CPU. */
static uint32_t sum_of_locks(const struct ppaml_group *group)
{
    uint32_t sum = 0;
    for (size_t kind = 0; group->mapped && kind < group->plan.kinds; kind++)
        sum += leader_of(group, kind)->handle.page->lock;
    return sum;
}

PPAML_INLINE bool read_registers_of(struct ppaml_source *sources, size_t group_size)
{
    for (struct ppaml_source *source = sources; source < sources + group_size; source++) {
        uint64_t count;
        if (!ppaml_page_read(source->handle.page, &count) || count < source->count)
            return false;
        ppaml_source_advance(source, count);
    }
    return true;
}

/* While no lock has moved, the thread is on the kind of core that it was on, and the other kinds
 * have counted nothing. Each kind misses time by design, so its page's times prove nothing. */
static bool read_hybrid_registers(struct ppaml_group *group)
{
    for (size_t kind = 0; kind < group->plan.kinds; kind++)
        if (read_registers_of(leader_of(group, kind), group->plan.sources_per_kind))
            return sum_of_locks(group) == group->lock_seen;
    return false;
}

bool ppaml_group_read_registers(struct ppaml_group *group)
{
    if (!group->mapped)
        return false;
    if (PPAML_UNLIKELY(group->plan.kinds > 1))
        return read_hybrid_registers(group);
    if (!read_registers_of(group->sources, group->plan.sources_per_kind))
        return false;
    return ppaml_page_always_ran(group->sources->handle.page);
}

/* The first kind is started last, stopped first and read first. So its enabled time exceeds the sum
 * of the running times only if the thread really went uncounted. */
static int read_descriptors(struct ppaml_group *group)
{
    group->running_ns = 0;
    for (size_t kind = 0; kind < group->plan.kinds; kind++) {
        struct ppaml_source *sources = leader_of(group, kind);
        struct ppaml_group_reading reading;
        int status = ppaml_kernel_read(&sources->handle, group->plan.sources_per_kind, &reading);
        if (status)
            return status;
        for (size_t i = 0; i < group->plan.sources_per_kind; i++)
            ppaml_source_advance(&sources[i], reading.counts[i]);
        if (kind == 0)
            group->enabled_ns = reading.enabled_ns;
        group->running_ns += reading.running_ns;
    }
    bool has_gap = group->enabled_ns > group->running_ns + PPAML_UNCOUNTED_SLACK_NS;
    return has_gap && (group->plan.open_flags & PPAML_OPEN_PINNED) ? -EXDEV : 0;
}

int ppaml_group_ask_kernel(struct ppaml_group *group)
{
    if (group->status)
        return group->status;
    group->lock_seen = sum_of_locks(group);
    if (group->plan.method == PPAML_BY_USAGE)
        ppaml_source_advance(group->sources, ppaml_kernel_switches());
    else if (group->plan.method != PPAML_BY_RING || !group->mapped)
        group->status = read_descriptors(group);
    return group->status;
}

static int run_group(struct ppaml_group *group, bool running)
{
    int status = 0;
    for (size_t i = 0; i < group->plan.kinds && !status; i++)
        status = ppaml_kernel_run(
            &leader_of(group, running ? group->plan.kinds - 1 - i : i)->handle, running);
    return status;
}

void ppaml_meter_run(struct ppaml_meter *meter, bool running)
{
    for (size_t i = 0; i < meter->group_count; i++) {
        struct ppaml_group *group = &meter->groups[i];
        enum ppaml_method method = group->plan.method;
        if (!group->status && (method == PPAML_BY_REGISTER || method == PPAML_BY_CALL))
            group->status = run_group(group, running);
    }
}

static int open_source(struct ppaml_handle *handle, const struct ppaml_code *code,
                       const struct ppaml_handle *leader, unsigned flags)
{
    int status = ppaml_kernel_open(handle, code, leader, flags);
    if (status != -EINVAL || !leader)
        return status;
    /* A full group and a bad event give the same error. */
    status = ppaml_kernel_open(handle, code, NULL, flags);
    ppaml_kernel_close(handle, false);
    return status ? status : -ENOSPC;
}

/* A page keeps its event alive, so a descriptor that is never read can go back to the program. */
static void give_up_descriptors(struct ppaml_group *group)
{
    bool reads_leader = group->plan.method != PPAML_BY_RING && group->plan.method != PPAML_BY_USAGE;
    for (size_t i = 0; group->mapped && i < source_count(group); i++)
        if (!reads_leader || i % group->plan.sources_per_kind != 0)
            ppaml_kernel_close_descriptor(&group->sources[i].handle);
}

static int open_group(struct ppaml_group *group, const struct ppaml_planned_source *planned)
{
    if (group->plan.method == PPAML_BY_USAGE) {
        group->sources->count = ppaml_kernel_switches();
        if (!group->plan.mapped)
            return 0;
    }
    group->mapped = group->plan.mapped;
    for (size_t i = 0; i < source_count(group); i++) {
        struct ppaml_handle *handle = &group->sources[i].handle;
        struct ppaml_handle *leader = &leader_of(group, i / group->plan.sources_per_kind)->handle;
        int status = open_source(handle, &planned[i].code, handle == leader ? NULL : leader,
                                 group->plan.open_flags);
        if (status)
            return status;
        /* Once locked memory runs out, system calls give the same counts. */
        group->mapped = group->mapped && ppaml_kernel_map(handle, group->plan.open_flags) == 0;
    }
    int status = run_group(group, true);
    give_up_descriptors(group);
    return status;
}

/* Other users of the PMU, such as the NMI watchdog, can keep a valid group from ever running. */
static int check_that_it_runs(struct ppaml_group *group, enum ppaml_sharing sharing)
{
    int status = ppaml_group_ask_kernel(group);
    bool waits = group->plan.method == PPAML_BY_REGISTER && group->enabled_ns && !group->running_ns;
    if (waits && sharing == PPAML_EXACT && !status)
        return -EXDEV;
    return status == -EBUSY || (waits && sharing == PPAML_TOGETHER) ? -ENOSPC : status;
}

size_t ppaml_meter_bytes(const struct ppaml_plan *plan)
{
    return sizeof(struct ppaml_meter) + plan->groups.count * sizeof(struct ppaml_group) +
           plan->sources.count * sizeof(struct ppaml_source) +
           plan->counter_count * sizeof(uint64_t);
}

static void lay_out(struct ppaml_meter *meter, const struct ppaml_plan *plan)
{
    memset(meter, 0, ppaml_meter_bytes(plan));
    meter->groups = (struct ppaml_group *)(meter + 1);
    meter->group_count = plan->groups.count;
    struct ppaml_source *sources = (struct ppaml_source *)(meter->groups + meter->group_count);
    meter->totals = (uint64_t *)(sources + plan->sources.count);
    for (size_t i = 0; i < plan->groups.count; i++) {
        meter->groups[i].plan = plan->groups.items[i];
        meter->groups[i].sources = sources + plan->groups.items[i].first;
    }
    for (size_t i = 0; i < plan->sources.count; i++) {
        sources[i].handle = PPAML_NO_HANDLE;
        sources[i].total = &meter->totals[plan->sources.items[i].counter];
        sources[i].weight = plan->sources.items[i].weight;
    }
}

int ppaml_meter_open(struct ppaml_meter *meter, const struct ppaml_plan *plan)
{
    lay_out(meter, plan);
    int status = 0;
    for (size_t i = 0; i < meter->group_count && !status; i++) {
        struct ppaml_group *group = &meter->groups[i];
        status = open_group(group, plan->sources.items + group->plan.first);
        if (!status)
            status = check_that_it_runs(group, plan->sharing);
    }
    if (status)
        ppaml_meter_close(meter, false);
    return status;
}

size_t ppaml_meter_descriptors(const struct ppaml_meter *meter)
{
    size_t descriptors = 0;
    for (size_t i = 0; i < meter->group_count; i++)
        for (size_t j = 0; j < source_count(&meter->groups[i]); j++)
            descriptors += meter->groups[i].sources[j].handle.fd >= 0;
    return descriptors;
}

void ppaml_meter_close(struct ppaml_meter *meter, bool in_child)
{
    /* A child's copy of a descriptor would keep the counter taken. In the child, though, stopping
     * it would stop the parent's. */
    if (!in_child)
        ppaml_meter_run(meter, false);
    for (size_t i = 0; i < meter->group_count; i++)
        for (size_t j = source_count(&meter->groups[i]); j-- > 0;)
            ppaml_kernel_close(&meter->groups[i].sources[j].handle, in_child);
    meter->group_count = 0;
}
