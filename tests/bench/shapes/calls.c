/* calls SHAPE WAY: times transitions in the loop.
 * calls SHAPE WAY overhead: each call does a little work, untraced and traced by turns.
 * calls SHAPE WAY MILLIONS: so many transitions, with one slow call early on if over 100.
 *
 * SHAPE is fib, with one phase, or tree: a random call tree over 1,000 phases.
 * WAY is unfenced or fenced, which only read the clock; or traced or sized, which call the library
 * with the settings of the environment. */
#include "base/clock.h"

#include <ppaml/tracer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PHASES = 1000,
    DEPTH_MAX = 16,
    TRANSITIONS = 3300000,
    TURNS = 20,
    WORK_STEPS = 40,
};

enum way {
    UNTRACED,
    UNFENCED,
    FENCED,
    TRACED,
    SIZED
};

static ppaml_tracer_t tracer;
static ppaml_phase_t phases[PHASES];
static uint64_t chance, transitions;

PPAML_INLINE void read_clock(enum way way)
{
    if (way == FENCED)
        ppaml_clock_fence();
    if (way != UNTRACED)
        __asm__ volatile("" : : "r"(ppaml_clock_cpu_ticks()));
}

PPAML_INLINE void start(enum way way, ppaml_phase_t *phase, uint64_t size)
{
    transitions += 2;
    if (way == SIZED)
        ppaml_phase_start_sized(phase, size);
    else if (way == TRACED)
        ppaml_phase_start(phase);
    else
        read_clock(way);
}

PPAML_INLINE void stop(enum way way, ppaml_phase_t *phase)
{
    if (way >= TRACED)
        ppaml_phase_stop(phase);
    else
        read_clock(way);
}

PPAML_INLINE uint32_t draw(void)
{
    chance = chance * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(chance >> 32);
}

/* A call has 0 to 3 calls inside it. */
#define DEFINE_SHAPES(name, way, steps)                                   \
    static PPAML_NOINLINE void name##_fib(unsigned n)                     \
    {                                                                     \
        start(way, phases, n);                                            \
        for (int step = 0; step < (steps); step++)                        \
            draw();                                                       \
        if (n >= 2) {                                                     \
            name##_fib(n - 1);                                            \
            name##_fib(n - 2);                                            \
        }                                                                 \
        stop(way, phases);                                                \
    }                                                                     \
    static PPAML_NOINLINE void name##_tree(unsigned levels)               \
    {                                                                     \
        uint32_t drawn = draw();                                          \
        ppaml_phase_t *phase = &phases[(uint64_t)drawn * PHASES >> 32];   \
        start(way, phase, drawn >> 2 & 0xFFFF);                           \
        for (int step = 0; step < (steps); step++)                        \
            draw();                                                       \
        for (unsigned calls = levels > 1 ? drawn % 4 : 0; calls; calls--) \
            name##_tree(levels - 1);                                      \
        stop(way, phase);                                                 \
    }

DEFINE_SHAPES(unfenced, UNFENCED, 0)
DEFINE_SHAPES(fenced, FENCED, 0)
DEFINE_SHAPES(traced, TRACED, 0)
DEFINE_SHAPES(sized, SIZED, 0)
DEFINE_SHAPES(working, UNTRACED, WORK_STEPS)
DEFINE_SHAPES(working_traced, TRACED, WORK_STEPS)
DEFINE_SHAPES(working_sized, SIZED, WORK_STEPS)

typedef void shape(unsigned depth);

/* Gives the nanoseconds for each transition. */
static double run(shape *root, uint64_t wanted)
{
    chance = transitions = 0;
    uint64_t began = ppaml_clock_ns(CLOCK_MONOTONIC);
    while (transitions < wanted)
        root(DEPTH_MAX);
    return (double)(ppaml_clock_ns(CLOCK_MONOTONIC) - began) / (double)transitions;
}

static void open_tracer(void)
{
    if (ppaml_tracer_init_from_env(&tracer))
        exit(1);
    for (int i = 0; i < PHASES; i++) {
        char name[16];
        sprintf(name, "phase %d", i);
        ppaml_phase_init(&tracer, &phases[i], name);
    }
}

/* A call of 50 ms, with five inside it. */
static void stall(void)
{
    ppaml_phase_t outer, inner;
    ppaml_phase_init(&tracer, &outer, "stall");
    ppaml_phase_init(&tracer, &inner, "nap");
    for (int call = 0; call < 1000; call++) {
        PPAML_SCOPE(&outer);
        for (int nap = 0; nap < 5; nap++) {
            PPAML_SCOPE(&inner);
            if (call == 500)
                nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        }
    }
}

static void compare_by_turns(shape *untraced, shape *traced)
{
    ppaml_phase_t whole;
    ppaml_phase_init(&tracer, &whole, "traced");
    for (int turn = 0; turn < TURNS; turn++) {
        printf("untraced:%d=%f\n", turn, run(untraced, TRANSITIONS / TURNS));
        PPAML_SCOPE(&whole);
        printf("traced:%d=%f\n", turn, run(traced, TRANSITIONS / TURNS));
    }
    printf("transitions=%llu\n", (unsigned long long)transitions * TURNS);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    bool is_tree = strcmp(argv[1], "tree") == 0, is_sized = strcmp(argv[2], "sized") == 0;
#define SHAPE(name) (is_tree ? name##_tree : name##_fib)
    uint64_t millions = argc > 3 ? strtoull(argv[3], NULL, 10) : 0;
    uint64_t wanted = millions ? millions * 1000000 : TRANSITIONS;
    if (strstr(argv[2], "fenced")) {
        printf("loop_ns=%f\n", run(*argv[2] == 'f' ? SHAPE(fenced) : SHAPE(unfenced), wanted));
        return 0;
    }
    open_tracer();
    if (millions > 100)
        stall();
    if (argc > 3 && !millions)
        compare_by_turns(SHAPE(working), is_sized ? SHAPE(working_sized) : SHAPE(working_traced));
    else
        printf("loop_ns=%f\n", run(is_sized ? SHAPE(sized) : SHAPE(traced), wanted));
    return ppaml_tracer_done(&tracer);
}
