#include "counters/workloads.h"

#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

/* A turn is the given instruction and two more. The register holds zero, as denormal operands are
 * slow and may be counted twice. */
/* clang-format off */
#if defined(__x86_64__)
#define LOOP(turns, x86, arm) __extension__({                                    \
    __asm__ volatile("pxor %%xmm0, %%xmm0\n 1: " x86 "\n sub $1, %0\n jnz 1b"    \
                     : "+r"(turns) : : "xmm0", "cc");                            \
    true; })
#define HAS_FMA __builtin_cpu_supports("fma")
#elif defined(__aarch64__)
#define LOOP(turns, x86, arm) __extension__({                                    \
    __asm__ volatile("movi v0.2d, #0\n 1: " arm "\n subs %0, %0, #1\n b.ne 1b"   \
                     : "+r"(turns) : : "v0", "cc");                              \
    true; })
#define HAS_FMA true
#else
#define LOOP(turns, x86, arm) ((void)(turns), false)
#define HAS_FMA false
#endif
/* clang-format on */

static bool do_nothing(uint64_t turns)
{
    return LOOP(turns, "nop", "nop");
}

static bool add_double(uint64_t turns)
{
    return LOOP(turns, "addsd %%xmm0, %%xmm0", "fadd d0, d0, d0");
}

static bool add_two_doubles(uint64_t turns)
{
    return LOOP(turns, "addpd %%xmm0, %%xmm0", "fadd v0.2d, v0.2d, v0.2d");
}

static bool add_four_floats(uint64_t turns)
{
    return LOOP(turns, "addps %%xmm0, %%xmm0", "fadd v0.4s, v0.4s, v0.4s");
}

static bool multiply_add_two_doubles(uint64_t turns)
{
    return HAS_FMA && LOOP(turns, "vfmadd231pd %%xmm0, %%xmm0, %%xmm0", "fmla v0.2d, v0.2d, v0.2d");
}

/* Not instrumented, since a sanitizer's shadow pages would fault too. */
__attribute__((no_sanitize("address", "thread"))) static bool touch_pages(uint64_t pages)
{
    size_t page = (size_t)getpagesize(), bytes = pages * page;
    volatile char *memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    madvise((void *)memory, bytes, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < bytes; at += page)
        memory[at] = 1;
    munmap((void *)memory, bytes);
    return true;
}

enum {
    TURNS = 1000000
};

const struct ppaml_workload ppaml_workloads[] = {
    {"fresh pages", "page-faults", touch_pages, 1000, 1, 0.01},
    {"empty loop", "instructions", do_nothing, TURNS, 3, 0.001},
    {"scalar add", "flops", add_double, TURNS, 1, 0.01},
    {"vector add", "flops", add_two_doubles, TURNS, 2, 0.01},
    {"vector FMA", "flops", multiply_add_two_doubles, TURNS, 4, 0.01},
    {"scalar add", "flops-dp", add_double, TURNS, 1, 0.01},
    {"vector FMA", "flops-dp", multiply_add_two_doubles, TURNS, 4, 0.01},
    {"vector add", "flops-sp", add_four_floats, TURNS, 4, 0.01},
    {0},
};
