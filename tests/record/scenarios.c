/* Small programs whose traces are known in advance.
 *
 * usage: scenarios NAME BASE [TURNS] */
#include <ppaml/tracer.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MUST(call)                                                  \
    do {                                                            \
        if (call) {                                                 \
            fprintf(stderr, "%s: %s\n", #call, ppaml_last_error()); \
            exit(1);                                                \
        }                                                           \
    } while (0)

static ppaml_tracer_t tracer;
static ppaml_phase_t outer, inner;
static const char *base;
static long turns;

static unsigned long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static void nap(long ms)
{
    nanosleep(&(struct timespec){.tv_nsec = ms * 1000000}, NULL);
}

static void run_threads(int count, void *(*body)(void *))
{
    pthread_t threads[8];
    for (long i = 0; i < count; i++)
        MUST(pthread_create(&threads[i], NULL, body, (void *)i));
    for (int i = 0; i < count; i++)
        MUST(pthread_join(threads[i], NULL));
}

static void *three_naps(void *named)
{
    if (named)
        MUST(ppaml_tracer_name_thread(&tracer, "worker"));
    PPAML_SCOPE(&outer);
    for (int i = 0; i < 3; i++) {
        nap(2);
        PPAML_SCOPE(&inner);
        nap(2);
    }
    nap(2);
    return NULL;
}

static void three_threads(void)
{
    three_naps(NULL);
    run_threads(2, three_naps);
}

/* Prints the bounds that the program's own clock puts on each call. */
static void timed(void)
{
    for (long ms = 0; ms < 40; ms += 13) {
        unsigned long long before = now_ns();
        ppaml_phase_start(&outer);
        unsigned long long began = now_ns();
        nap(ms);
        unsigned long long ended = now_ns();
        ppaml_phase_stop(&outer);
        printf("%llu %llu\n", ended - began, now_ns() - before);
    }
}

static void sized(void)
{
    static const uint64_t sizes[] = {0, 31, 32, 1ull << 32, 1ull << 61, UINT64_MAX};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        PPAML_SCOPE_SIZED(&inner, sizes[i]);
    }
}

static int leave_early(int how)
{
    for (int i = 0;; i++) {
        PPAML_SCOPE(&outer);
        PPAML_SCOPE(&inner);
        if (how == 0)
            return 1;
        if (how == 1)
            break;
        if (i == 1)
            goto out;
    }
out:
    return 0;
}

static void scopes(void)
{
    for (int how = 0; how < 3; how++)
        leave_early(how);
}

/* Phase N is called N % 3 + 1 times, each through a new handle and from a buffer that changes. */
static void many_phases(void)
{
    char name[32];
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 300; i++) {
            ppaml_phase_t phase;
            snprintf(name, sizeof name, "phase %d", i);
            MUST(ppaml_phase_init(&tracer, &phase, name));
            memset(name, 'x', sizeof name);
            if (round <= i % 3) {
                PPAML_SCOPE(&phase);
            }
            MUST(ppaml_phase_done(&phase));
        }
    }
}

static void two_tracers(void)
{
    char other_base[4096];
    ppaml_tracer_t other;
    ppaml_phase_t its_outer;
    snprintf(other_base, sizeof other_base, "%s-other", base);
    MUST(ppaml_tracer_init(&other, other_base));
    MUST(ppaml_phase_init(&other, &its_outer, "outer"));
    for (int i = 0; i < 50000; i++) {
        PPAML_SCOPE(&outer);
        PPAML_SCOPE(&its_outer);
        PPAML_SCOPE(&inner);
    }
    MUST(ppaml_tracer_done(&other));
    PPAML_SCOPE(&its_outer);
    PPAML_SCOPE(&outer);
}

static void deep(void)
{
    for (int i = 0; i < 200000; i++)
        ppaml_phase_start(&outer);
    for (int i = 0; i < 200000; i++)
        ppaml_phase_stop(&outer);
}

static void *two_calls_a_turn(void *unused)
{
    for (long i = 0; i < turns; i++) {
        PPAML_SCOPE(&outer);
        PPAML_SCOPE(&inner);
    }
    return unused;
}

static void eight_threads(void)
{
    run_threads(8, two_calls_a_turn);
}

/* A little of everything that the formats can hold. The samples in tests/record/samples come from
 * these two. */
static void oddities(void)
{
    run_threads(2, three_naps);
    sized();
    ppaml_phase_stop(&inner); /* with no start */
    ppaml_phase_start(&outer);
    ppaml_phase_start(&inner);
    ppaml_phase_stop(&outer);
    ppaml_phase_stop(&inner);
    ppaml_tracer_pause(&tracer);
    ppaml_phase_start(&outer);
    ppaml_tracer_resume(&tracer);
    ppaml_phase_stop(&outer);
}

static void oddities_then_crash(void)
{
    oddities();
    ppaml_phase_start(&outer);
    for (int i = 0; i < 17000; i++) {
        PPAML_SCOPE(&inner);
    }
    raise(SIGKILL);
}

static void nothing(void)
{
}

#define SCENARIO(function)  \
    {                       \
#function, function \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {SCENARIO(three_threads),
                     SCENARIO(timed),
                     SCENARIO(sized),
                     SCENARIO(scopes),
                     SCENARIO(many_phases),
                     SCENARIO(two_tracers),
                     SCENARIO(deep),
                     SCENARIO(eight_threads),
                     SCENARIO(nothing),
                     SCENARIO(oddities),
                     SCENARIO(oddities_then_crash)};
    for (size_t i = 0; argc >= 3 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) != 0)
            continue;
        turns = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
        MUST(ppaml_tracer_init(&tracer, base = argv[2]));
        MUST(ppaml_phase_init(&tracer, &outer, "outer"));
        MUST(ppaml_phase_init(&tracer, &inner, "inner"));
        scenarios[i].run();
        MUST(ppaml_tracer_done(&tracer));
        return 0;
    }
    return 2;
}
