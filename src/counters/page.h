/* Reads a hardware counter in user space, by the protocol in <linux/perf_event.h>. */
#ifndef PPAML_COUNTERS_PAGE_H
#define PPAML_COUNTERS_PAGE_H

#include "base/compiler.h"
#include "counters/kernel.h"

/* `index` is the page's: the counter's number plus 1. False if this CPU cannot read that one. */
PPAML_INLINE bool ppaml_register_read(uint32_t index, uint64_t *value)
{
#if defined(__x86_64__)
    if (PPAML_UNLIKELY(!index))
        return false;
    uint32_t low, high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index - 1) : "memory");
    *value = (uint64_t)high << 32 | low;
    return true;
#elif defined(__aarch64__)
    uint64_t number = index - 1, target;
    if (PPAML_UNLIKELY(number > 31))
        return false;
    /* The register is part of the instruction. A jump table makes each cost the same, so counts of
     * instructions stay exact when the kernel moves an event. `hint 36` is a BTI landing pad. */
    __asm__ volatile("adr %1, 1f\n"
                     "add %1, %1, %2, lsl 4\n"
                     "br %1\n"
                     "1:\n"
                     ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,"
                     "26,27,28,29,30\n"
                     "hint 36; mrs %0, pmevcntr\\n\\()_el0; b 2f; nop\n"
                     ".endr\n"
                     "hint 36; mrs %0, pmccntr_el0; b 2f\n"
                     "2:"
                     : "=r"(*value), "=&r"(target)
                     : "r"(number)
                     : "memory");
    return true;
#else
    return (void)index, (void)value, false;
#endif
}

/* The bits of a reading that the register lacks. */
PPAML_INLINE unsigned ppaml_page_unused_bits(const volatile struct perf_event_mmap_page *page)
{
    return (64 - page->pmc_width) & 63;
}

/* For a page that has had cap_user_rdpmc: from then on, the kernel refuses by an index of 0. */
PPAML_INLINE bool ppaml_page_read_again(const volatile struct perf_event_mmap_page *page,
                                        uint64_t unused_bits, uint64_t *count)
{
    uint32_t lock;
    do {
        lock = page->lock;
        uint64_t raw;
        if (!ppaml_register_read(page->index, &raw))
            return false;
        *count = (uint64_t)page->offset + (uint64_t)((int64_t)(raw << unused_bits) >> unused_bits);
    } while (PPAML_UNLIKELY(page->lock != lock));
    return true;
}

/* Only from the counted thread. False unless the event is on a counter now. */
PPAML_INLINE bool ppaml_page_read(const volatile struct perf_event_mmap_page *page, uint64_t *count)
{
    return page->cap_user_rdpmc && ppaml_page_read_again(page, ppaml_page_unused_bits(page), count);
}

/* False once the event has missed some of its thread's time, so that its count is not exact. */
PPAML_INLINE bool ppaml_page_always_ran(const volatile struct perf_event_mmap_page *page)
{
    return page->time_enabled == page->time_running;
}

#endif
