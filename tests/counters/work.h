/* Work with a known count, for the tests. */
#ifndef PPAML_TESTS_COUNTER_WORK_H
#define PPAML_TESTS_COUNTER_WORK_H

#include <ppaml/common.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static inline void must(int status)
{
    if (status != 0) {
        fprintf(stderr, "failed: %s\n", ppaml_last_error());
        exit(1);
    }
}

static inline char *fresh_pages(size_t pages)
{
    size_t bytes = pages * (size_t)getpagesize();
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return memory;
}

/* Not instrumented, since a sanitizer's shadow pages would fault too. */
__attribute__((no_sanitize("address", "thread"), unused)) static void
touch_pages(volatile char *memory, size_t pages)
{
    for (size_t page = 0, size = (size_t)getpagesize(); page < pages; page++)
        memory[page * size] = 1;
}

/* On arm64 a turn is exactly two instructions. */
static inline void turn(uint64_t turns)
{
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#else
    while (--turns)
        __asm__ volatile("");
#endif
}

static inline uint64_t cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline void compute_for(uint64_t ns)
{
    for (uint64_t end = cpu_ns() + ns; cpu_ns() < end;)
        continue;
}

static inline void sleep_times(int sleeps)
{
    while (sleeps-- > 0)
        usleep(1000);
}

/* Gives up root, if the test has it. */
static inline void become_nobody(void)
{
    enum {
        NOBODY = 65534
    };
    if (getuid() == 0 && (setgid(NOBODY) != 0 || setuid(NOBODY) != 0))
        abort();
}

#endif
