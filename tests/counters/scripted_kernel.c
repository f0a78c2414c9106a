#include "scripted_kernel.h"

#include "base/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPEN = 256,
    WIDTH = 48,
    FIRST_NUMBER = 1 << 30 /* as Intel's fixed counters have */
};

struct script script = {.machine = {.core_kinds = 1}, .counters = 4, .paranoid = 2};

static struct event {
    bool open, enabled, pinned, failed, running;
    int leader;
    struct ppaml_code code;
    uint64_t count, raw, enabled_ns, running_ns;
    struct perf_event_mmap_page page;
} events[MAX_OPEN];

static size_t size_of_group(int leader)
{
    size_t group_size = 0;
    for (int i = 0; i < MAX_OPEN; i++)
        group_size += events[i].open && events[i].leader == leader;
    return group_size;
}

/* A raw event belongs to the first kind of core. */
static bool is_on_its_core(const struct event *event)
{
    uint32_t pmu = event->code.type >= PERF_TYPE_MAX ? event->code.type : event->code.config >> 32;
    return pmu ? pmu == script.machine.pmu_types[script.kind] : script.kind == 0;
}

/* A counter restarts just short of its wrap, as the kernel starts it at minus the period. */
static void publish(int index)
{
    struct event *event = &events[index], *leader = &events[event->leader];
    int64_t start = -1000 - (int64_t)event->page.lock;
    event->raw = (uint64_t)start;
    event->page.offset = (int64_t)event->count - start;
    event->page.index = leader->running ? FIRST_NUMBER + index + 1 : 0;
    event->page.cap_user_rdpmc = script.user_reads;
    event->page.pmc_width = WIDTH;
    event->page.time_enabled = leader->enabled_ns;
    event->page.time_running = leader->running_ns;
    event->page.lock += 2;
}

static void schedule(void)
{
    size_t spare = script.counters - script.taken;
    for (int i = 0; i < MAX_OPEN; i++) {
        struct event *group = &events[i];
        if (!group->open || group->leader != i)
            continue;
        bool was_running = group->running, hardware = ppaml_code_is_hardware(&group->code);
        bool wants = group->enabled && !group->failed && (!hardware || is_on_its_core(group));
        size_t needed = hardware ? size_of_group(i) : 0;
        group->running = wants && needed <= spare;
        group->failed |= wants && !group->running && group->pinned;
        spare -= group->running ? needed : 0;
        for (int j = 0; j < MAX_OPEN; j++)
            if (events[j].open && events[j].leader == i && (was_running || group->running))
                publish(j);
    }
}

static void pass_time(uint64_t ns)
{
    for (struct event *event = events; event < events + MAX_OPEN; event++) {
        event->enabled_ns += event->enabled ? ns : 0;
        event->running_ns += event->running ? ns : 0;
    }
}

void script_switch_to(size_t kind)
{
    script.kind = kind;
    schedule();
}

void script_work(uint64_t config, uint64_t count)
{
    pass_time(1000000);
    for (struct event *event = events; event < events + MAX_OPEN; event++) {
        if (event->open && events[event->leader].running &&
            (uint32_t)event->code.config == config) {
            event->count += count;
            event->raw += count;
        }
    }
}

uint64_t script_register(uint32_t number)
{
    uint32_t index = number - FIRST_NUMBER;
    if (index >= MAX_OPEN || !events[events[index].leader].running)
        abort();
    return events[index].raw & ((UINT64_C(1) << WIDTH) - 1);
}

int ppaml_kernel_open(struct ppaml_handle *handle, const struct ppaml_code *code,
                      const struct ppaml_handle *leader, unsigned flags)
{
    *handle = PPAML_NO_HANDLE;
    script.raw_opens += code->type == PERF_TYPE_RAW;
    if (script.open_error)
        return -script.open_error;
    if (script.is_old && code->config >> 32)
        return -ENOENT;
    if (leader && size_of_group(leader->fd) == script.counters)
        return -EINVAL;
    int index = leader ? leader->fd : 0;
    while (events[index].open)
        index++;
    events[index] = (struct event){.open = true,
                                   .pinned = flags & PPAML_OPEN_PINNED,
                                   .leader = leader ? leader->fd : index,
                                   .code = *code};
    *handle = (struct ppaml_handle){.fd = index, .id = (uint64_t)index};
    return 0;
}

int ppaml_kernel_map(struct ppaml_handle *handle, unsigned flags)
{
    (void)flags;
    if (!ppaml_code_is_hardware(&events[handle->id].code))
        return -EPERM;
    handle->page = &events[handle->id].page;
    return 0;
}

int ppaml_kernel_run(const struct ppaml_handle *leader, bool running)
{
    if (leader->fd < 0)
        return -EBADF;
    events[leader->fd].enabled = running;
    schedule();
    pass_time(100);
    return 0;
}

int ppaml_kernel_read(const struct ppaml_handle *leader, size_t group_size,
                      struct ppaml_group_reading *reading)
{
    for (uint64_t end = ppaml_clock_ns(CLOCK_MONOTONIC) + script.read_ns;
         script.read_ns && ppaml_clock_ns(CLOCK_MONOTONIC) < end;)
        continue;
    script.reads++;
    const struct event *group = &events[leader->fd];
    *reading = (struct ppaml_group_reading){.enabled_ns = group->enabled_ns,
                                            .running_ns = group->running_ns};
    for (int i = leader->fd; reading->group_size < group_size; i++)
        if (events[i].open && events[i].leader == leader->fd)
            reading->counts[reading->group_size++] = events[i].count;
    pass_time(script.lag_ns);
    return group->failed ? -EBUSY : 0;
}

void ppaml_kernel_close_descriptor(struct ppaml_handle *handle)
{
    handle->fd = -1;
}

void ppaml_kernel_close(struct ppaml_handle *handle, bool in_child)
{
    (void)in_child;
    if (handle->fd >= 0 || handle->page)
        events[handle->id] = (struct event){0};
    *handle = PPAML_NO_HANDLE;
}

uint64_t ppaml_kernel_switches(void)
{
    return 0;
}

const struct ppaml_machine *ppaml_machine_get(void)
{
    return &script.machine;
}

int ppaml_machine_sysctl(const char *name, int otherwise)
{
    (void)otherwise;
    return strcmp(name, "nmi_watchdog") == 0 ? script.nmi_watchdog : script.paranoid;
}
