/* workload CASE BASE [N]: records the traces that the page is tested and measured on. */
#include <ppaml/tracer.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static ppaml_tracer_t tracer;

static void need(int succeeded, const char *what)
{
    if (!succeeded) {
        fprintf(stderr, "workload: %s failed: %s\n", what, ppaml_last_error());
        exit(1);
    }
}

static void init_phase(ppaml_phase_t *phase, const char *name)
{
    need(ppaml_phase_init(&tracer, phase, name) == 0, "ppaml_phase_init");
}

static void spin(long steps)
{
    for (volatile long step = 0; step < steps; step++)
        continue;
}

static void call(const char *name, long steps)
{
    ppaml_phase_t phase;
    init_phase(&phase, name);
    ppaml_phase_start(&phase);
    spin(steps);
    ppaml_phase_stop(&phase);
    ppaml_phase_done(&phase);
}

static void touch_pages(size_t pages)
{
    size_t size = pages * 4096;
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    need(bytes != MAP_FAILED, "mmap");
    memset(bytes, 1, size);
    munmap(bytes, size);
}

static void *serve(void *name)
{
    ppaml_phase_t request, load, wait;
    init_phase(&request, "request");
    init_phase(&load, "load");
    init_phase(&wait, "wait");
    ppaml_tracer_name_thread(&tracer, name);
    for (int i = 0; i < 25; i++) {
        ppaml_phase_start(&request);
        ppaml_phase_start(&load);
        touch_pages(32 + 16 * (size_t)(i % 5));
        ppaml_phase_stop(&load);
        call("solve", 300000 + 90000 * (i % 7));
        ppaml_phase_stop(&request);
        ppaml_phase_start(&wait);
        nanosleep(&(struct timespec){.tv_nsec = 400000}, NULL);
        ppaml_phase_stop(&wait);
    }
    return NULL;
}

static void threads(long unused)
{
    (void)unused;
    char names[][16] = {"worker 1", "worker 2", "worker 3", "worker 4"};
    pthread_t workers[4];
    for (int i = 0; i < 4; i++)
        need(pthread_create(&workers[i], NULL, serve, names[i]) == 0, "pthread_create");
    for (int i = 0; i < 4; i++)
        pthread_join(workers[i], NULL);
}

static void crash(long unused)
{
    (void)unused;
    ppaml_phase_t simulate, checkpoint;
    init_phase(&simulate, "simulate");
    init_phase(&checkpoint, "checkpoint");
    ppaml_phase_start(&simulate);
    for (int i = 0; i < 40; i++)
        call("step", 200000 + 5000 * i);
    ppaml_phase_start(&checkpoint);
    for (int i = 0; i < 5; i++)
        call("write block", 400000);
    raise(SIGKILL);
}

static void names(long unused)
{
    (void)unused;
    char longest[4001] = {0};
    memset(longest, 'w', sizeof longest - 1);
    call("</script><img src=x onerror=alert(1)>", 900000);
    call("<!--<script>", 500000);
    call("\"quoted\" & 'single' \\ ${name}\nsecond line", 300000);
    call("größe λ \xe2\x80\xa8 \xff", 200000);
    call(longest, 100000);
}

static void *short_task(void *unused)
{
    call("task", 100);
    return unused;
}

static void many_threads(long count)
{
    for (long i = 0; i < count; i++) {
        pthread_t thread;
        need(pthread_create(&thread, NULL, short_task, NULL) == 0, "pthread_create");
        pthread_join(thread, NULL);
    }
}

static void many_phases(long count)
{
    for (long i = 0; i < 3 * count; i++) {
        char name[32];
        snprintf(name, sizeof name, "kernel %ld", i % count);
        call(name, i % count);
    }
}

static void deep(long depth)
{
    ppaml_phase_t descend;
    init_phase(&descend, "descend");
    for (long i = 0; i < depth; i++)
        ppaml_phase_start(&descend);
    for (long i = 0; i < depth; i++)
        ppaml_phase_stop(&descend);
}

/* Makes exactly `calls` calls, in a lopsided tree like that of the Fibonacci numbers. */
static void divide(ppaml_phase_t *phase, long calls)
{
    if (calls == 0)
        return;
    ppaml_phase_start(phase);
    long lesser = (calls - 1) * 382 / 1000;
    divide(phase, calls - 1 - lesser);
    divide(phase, lesser);
    ppaml_phase_stop(phase);
}

static void tree(long calls)
{
    ppaml_phase_t phase;
    init_phase(&phase, "divide");
    divide(&phase, calls);
}

/* The request at two thirds has a slow query. */
static void service(long requests)
{
    const char *const steps[] = {"parse", "query", "reply"};
    ppaml_phase_t request, phases[3];
    init_phase(&request, "request");
    for (size_t step = 0; step < 3; step++)
        init_phase(&phases[step], steps[step]);
    for (long i = 0; i < requests; i++) {
        ppaml_phase_start(&request);
        for (size_t step = 0; step < 3; step++) {
            ppaml_phase_start(&phases[step]);
            if (step == 1 && i == requests * 2 / 3)
                usleep(150000);
            ppaml_phase_stop(&phases[step]);
        }
        ppaml_phase_stop(&request);
    }
}

static void outlast(long calls)
{
    ppaml_phase_t first, second;
    init_phase(&first, "first");
    init_phase(&second, "second");
    ppaml_phase_start(&first);
    ppaml_phase_start(&second);
    ppaml_phase_stop(&first);
    tree(calls);
    ppaml_phase_stop(&second);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(long);
    } cases[] = {
        {"threads", threads},
        {"crash", crash},
        {"names", names},
        {"deep", deep},
        {"tree", tree},
        {"service", service},
        {"outlast", outlast},
        {"many-threads", many_threads},
        {"many-phases", many_phases},
    };
    for (size_t i = 0; argc > 2 && i < sizeof cases / sizeof cases[0]; i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            need(ppaml_tracer_init(&tracer, argv[2]) == 0, "ppaml_tracer_init");
            cases[i].run(argc > 3 ? strtol(argv[3], NULL, 10) : 0);
            need(ppaml_tracer_done(&tracer) == 0, "ppaml_tracer_done");
            return 0;
        }
    }
    fprintf(stderr, "usage: workload CASE BASE [N]\n");
    return 2;
}
