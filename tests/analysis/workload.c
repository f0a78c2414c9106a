/* Programs whose traces have a known shape: workload BASE MODE [COUNT [THREADS]] */
#include <ppaml/tracer.h>

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ppaml_tracer_t tracer;
static ppaml_phase_t outer, inner;
static long count, threads;

static ppaml_phase_t phase_named(const char *name)
{
    ppaml_phase_t phase;
    if (ppaml_phase_init(&tracer, &phase, name) != 0)
        abort();
    return phase;
}

static void call(ppaml_phase_t *phase)
{
    PPAML_SCOPE(phase);
}

static void spin(uint64_t turns)
{
    for (uint64_t i = 0; i < turns; i++)
        __asm__ volatile("");
}

static long fib(long n)
{
    PPAML_SCOPE(&inner);
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

/* About 2 * COUNT transitions, in whole runs of fib(15), which makes 1,973 calls. */
static void *repeat_fib(void *unused)
{
    PPAML_SCOPE(&outer);
    for (long done = 0; done < count; done += 1973)
        fib(15);
    return unused;
}

static void fib_on_threads(void)
{
    pthread_t ids[8];
    for (long i = 0; i < threads; i++)
        pthread_create(&ids[i], NULL, repeat_fib, NULL);
    for (long i = 0; i < threads; i++)
        pthread_join(ids[i], NULL);
}

static void *call_inner(void *unused)
{
    call(&inner);
    return unused;
}

static void short_threads(void)
{
    for (long i = 0; i < count; i++) {
        pthread_t id;
        if (pthread_create(&id, NULL, call_inner, NULL) == 0)
            pthread_join(id, NULL);
    }
}

/* Distinct phases inside each other, each of which also calls the same two. */
static void chain(void)
{
    ppaml_phase_t *links = calloc((size_t)count, sizeof *links);
    for (long i = 0; i < count; i++) {
        char name[32];
        sprintf(name, "link %ld", i);
        links[i] = phase_named(name);
        ppaml_phase_start(&links[i]);
        PPAML_SCOPE(&outer);
        PPAML_SCOPE(&inner);
    }
    for (long i = count; i-- > 0;)
        ppaml_phase_stop(&links[i]);
    free(links);
}

static void deep(void)
{
    for (long i = 0; i < count; i++)
        ppaml_phase_start(&inner);
    for (long i = 0; i < count; i++)
        ppaml_phase_stop(&inner);
}

static void distinct_sizes(void)
{
    for (long size = 1; size <= count; size++) {
        ppaml_phase_start_sized(&inner, (uint64_t)size);
        ppaml_phase_stop(&inner);
    }
}

static void linear(uint64_t n)
{
    spin(16 * n);
}

static void n_log_n(uint64_t n)
{
    for (uint64_t left = n; left > 1; left /= 2)
        spin(4 * n);
}

static void quadratic(uint64_t n)
{
    for (uint64_t i = 0; i < n; i++)
        spin(i);
}

static void cubic(uint64_t n)
{
    for (uint64_t i = 0; i < n; i++)
        quadratic(n);
}

static void exponential(uint64_t n)
{
    spin((uint64_t)1 << n);
}

/* Each phase is named after its model. */
static void growth(void)
{
    static const struct {
        const char *name;
        void (*work)(uint64_t n);
        uint64_t first, last;
    } laws[] = {{"n", linear, 16, 65536},
                {"n log n", n_log_n, 16, 65536},
                {"n^2", quadratic, 16, 4096},
                {"n^3", cubic, 16, 256},
                {"2^n", exponential, 10, 25}};
    for (int round = 0; round < 5; round++) {
        for (size_t i = 0; i < sizeof laws / sizeof *laws; i++) {
            ppaml_phase_t phase = phase_named(laws[i].name);
            for (uint64_t n = laws[i].first; n <= laws[i].last;) {
                ppaml_phase_start_sized(&phase, n);
                laws[i].work(n);
                ppaml_phase_stop(&phase);
                n = laws[i].work == exponential ? n + 1 : 2 * n;
            }
        }
    }
}

static void overlap(void)
{
    ppaml_phase_start(&outer);
    usleep(10000);
    ppaml_phase_start(&inner);
    usleep(20000);
    ppaml_phase_stop(&outer);
    usleep(40000);
    ppaml_phase_stop(&inner);
}

/* COUNT skipped stops, and 3 stops with no start. */
static void misuse(void)
{
    ppaml_phase_t stray = phase_named("stray");
    for (long i = 0; i < count; i++) {
        PPAML_SCOPE(&outer);
        ppaml_phase_start(&inner);
    }
    for (int i = 0; i < 3; i++)
        ppaml_phase_stop(&stray);
}

static void paused(void)
{
    PPAML_SCOPE(&outer);
    ppaml_tracer_pause(&tracer);
    for (long i = 0; i < count; i++)
        call(&inner);
    ppaml_tracer_resume(&tracer);
}

static void killed(void)
{
    ppaml_phase_start(&outer);
    call(&inner);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"fib", fib_on_threads},   {"threads", short_threads}, {"deep", deep},
                 {"sizes", distinct_sizes}, {"growth", growth},         {"overlap", overlap},
                 {"misuse", misuse},        {"paused", paused},         {"killed", killed},
                 {"chain", chain}};
    count = argc > 3 ? strtol(argv[3], NULL, 10) : 1;
    threads = argc > 4 ? strtol(argv[4], NULL, 10) : 1;
    for (size_t i = 0; argc > 2 && threads <= 8 && i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(argv[2], modes[i].name) != 0 || ppaml_tracer_init(&tracer, argv[1]) != 0)
            continue;
        outer = phase_named("outer");
        inner = phase_named("inner");
        modes[i].run();
        return ppaml_tracer_done(&tracer);
    }
    fprintf(stderr, "usage: workload BASE MODE [COUNT [THREADS]]\n%s\n", ppaml_last_error());
    return 2;
}
