/* Every call into perf_event. All are async-signal-safe, give 0 or a negative errno, and set no
 * message. The unit tests link a scripted kernel in place of kernel.c. */
#ifndef PPAML_COUNTERS_KERNEL_H
#define PPAML_COUNTERS_KERNEL_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PPAML_MODE_USER = 1,
    PPAML_MODE_KERNEL = 2
};

/* One event, as the kernel numbers it. A breakpoint's address and length are config1 and 2. */
struct ppaml_code {
    uint32_t type;
    uint8_t modes, breakpoint_access;
    uint64_t config, config1, config2;
};

static inline bool ppaml_code_is_hardware(const struct ppaml_code *code)
{
    return code->type != PERF_TYPE_SOFTWARE && code->type != PERF_TYPE_TRACEPOINT &&
           code->type != PERF_TYPE_BREAKPOINT;
}

/* A hardware event that has the same code on every CPU. */
static inline bool ppaml_code_is_generic(const struct ppaml_code *code)
{
    return code->type == PERF_TYPE_HARDWARE || code->type == PERF_TYPE_HW_CACHE;
}

enum {
    PPAML_PMU_TYPE_SHIFT = 32 /* where a generic event's config names its PMU */
};

static inline bool ppaml_code_is_clock(const struct ppaml_code *code)
{
    return code->type == PERF_TYPE_SOFTWARE &&
           (code->config == PERF_COUNT_SW_TASK_CLOCK || code->config == PERF_COUNT_SW_CPU_CLOCK);
}

enum {
    PPAML_OPEN_PINNED = 1,    /* never multiplexed: it fails for good if it loses its counter */
    PPAML_OPEN_RING = 2,      /* each event moves the page's data_head by PPAML_RING_STEP */
    PPAML_OPEN_USER_READS = 4 /* allow reads from user space, which arm64 must be asked to */
};

enum {
    PPAML_RING_STEP = sizeof(struct perf_event_header),
    PPAML_MAX_GROUP_SIZE = 32
};

/* An open event. It lives as long as either its descriptor or its page does. */
struct ppaml_handle {
    int fd; /* -1: none */
    uint64_t id;
    const volatile struct perf_event_mmap_page *page; /* NULL: none */
    size_t mapped_bytes;
};

#define PPAML_NO_HANDLE ((struct ppaml_handle){.fd = -1})

struct ppaml_group_reading {
    uint64_t group_size, enabled_ns, running_ns;
    uint64_t counts[PPAML_MAX_GROUP_SIZE];
};

/* Opens an event of the calling thread. Without a `leader` it leads a group, which is stopped.
 * Can also give the errors of ppaml_sandbox_check. */
int ppaml_kernel_open(struct ppaml_handle *handle, const struct ppaml_code *code,
                      const struct ppaml_handle *leader, unsigned flags);

/* Maps and touches the page. Must come before the group first runs. `flags` are those of open. */
int ppaml_kernel_map(struct ppaml_handle *handle, unsigned flags);

/* These give -EBADF if the program has closed the descriptor, and then leave its number alone.
 * A read gives -EBUSY once a pinned group has lost its counters. It keeps errno. */
int ppaml_kernel_run(const struct ppaml_handle *leader, bool running);
int ppaml_kernel_read(const struct ppaml_handle *leader, size_t group_size,
                      struct ppaml_group_reading *reading);

void ppaml_kernel_close_descriptor(struct ppaml_handle *handle);

/* With `in_child` the page is not unmapped: fork does not copy it, and its address may be reused.
 */
void ppaml_kernel_close(struct ppaml_handle *handle, bool in_child);

/* The calling thread's context switches. Unlike the perf event, this takes no privilege. */
uint64_t ppaml_kernel_switches(void);

#endif
