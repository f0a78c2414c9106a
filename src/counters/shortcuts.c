#include "counters/shortcuts.h"

#include "base/clock.h"
#include "counters/page.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/param.h>

enum verdict {
    UNKNOWN,
    WORKS,
    FAILS
};

struct shortcut {
    struct ppaml_code code;
    unsigned flags;
    enum verdict (*judge)(const struct ppaml_handle *running);
    _Atomic enum verdict verdict; /* threads that race each judge for themselves */
};

static enum verdict verdict_on(struct shortcut *shortcut)
{
    if (shortcut->verdict != UNKNOWN)
        return shortcut->verdict;
    struct ppaml_handle handle;
    enum verdict verdict = UNKNOWN;
    if (ppaml_kernel_open(&handle, &shortcut->code, NULL, shortcut->flags) == 0 &&
        ppaml_kernel_map(&handle, shortcut->flags) == 0 && ppaml_kernel_run(&handle, true) == 0)
        shortcut->verdict = verdict = shortcut->judge(&handle);
    ppaml_kernel_close(&handle, false);
    return verdict;
}

static enum verdict judge_ring(const struct ppaml_handle *handle)
{
    volatile char *fresh = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fresh == MAP_FAILED)
        return UNKNOWN;
    (void)*fresh;
    munmap((void *)fresh, 1);

    /* The read may itself fault, so its count must lie between the ring's before and after. */
    struct ppaml_group_reading reading;
    uint64_t before = handle->page->data_head / PPAML_RING_STEP;
    if (ppaml_kernel_read(handle, 1, &reading) != 0)
        return UNKNOWN;
    uint64_t after = handle->page->data_head / PPAML_RING_STEP;
    return before && before <= reading.counts[0] && reading.counts[0] <= after ? WORKS : FAILS;
}

static enum verdict judge_lock(const struct ppaml_handle *handle)
{
    uint32_t lock = handle->page->lock;
    uint64_t switches = ppaml_kernel_switches();
    for (long ns = 10000; ns < 1000000; ns *= 4) {
        nanosleep(&(struct timespec){.tv_nsec = ns}, NULL);
        if (ppaml_kernel_switches() != switches)
            return handle->page->lock != lock ? WORKS : FAILS;
    }
    return UNKNOWN;
}

static enum verdict judge_register(const struct ppaml_handle *handle)
{
    uint64_t by_page = UINT64_MAX, by_call = UINT64_MAX, count;
    struct ppaml_group_reading reading;
    for (int round = 0; round < 5; round++) {
        uint64_t start = ppaml_clock_ns(CLOCK_MONOTONIC);
        if (!ppaml_page_read(handle->page, &count))
            return UNKNOWN;
        uint64_t middle = ppaml_clock_ns(CLOCK_MONOTONIC);
        ppaml_kernel_read(handle, 1, &reading);
        uint64_t end = ppaml_clock_ns(CLOCK_MONOTONIC);
        by_page = MIN(by_page, middle - start);
        by_call = MIN(by_call, end - middle);
    }
    return by_page <= by_call ? WORKS : FAILS;
}

bool ppaml_shortcut_for_faults(void)
{
    static struct shortcut ring = {
        .code = {PERF_TYPE_SOFTWARE, PPAML_MODE_USER, .config = PERF_COUNT_SW_PAGE_FAULTS},
        .flags = PPAML_OPEN_RING,
        .judge = judge_ring};
    return verdict_on(&ring) == WORKS;
}

bool ppaml_shortcut_for_switches(void)
{
    static struct shortcut lock = {
        .code = {PERF_TYPE_SOFTWARE, PPAML_MODE_USER, .config = PERF_COUNT_SW_TASK_CLOCK},
        .judge = judge_lock};
    return verdict_on(&lock) == WORKS;
}

bool ppaml_shortcut_for_hardware(void)
{
    static struct shortcut counter = {
        .code = {PERF_TYPE_HARDWARE, PPAML_MODE_USER, .config = PERF_COUNT_HW_CPU_CYCLES},
        .flags = PPAML_OPEN_USER_READS,
        .judge = judge_register};
    /* In doubt it is safe to try: the page says at each read whether it may be used. */
    return verdict_on(&counter) != FAILS;
}
