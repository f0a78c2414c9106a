/* Traces work with known counts: traced SCENARIO BASE [nobody]. */
#include "work.h"

#include <inttypes.h>
#include <ppaml/counters.h>
#include <ppaml/tracer.h>
#include <pthread.h>
#include <string.h>

static ppaml_tracer_t tracer;
static volatile uint32_t watched;
static char watch_event[64];

static ppaml_phase_t phase_named(const char *name)
{
    ppaml_phase_t phase;
    must(ppaml_phase_init(&tracer, &phase, name));
    return phase;
}

/* One copy of this code brackets every phase, so it adds the same to each. */
__attribute__((noinline)) static void trace(const char *name, void (*work)(uint64_t), uint64_t size)
{
    ppaml_phase_t phase = phase_named(name);
    ppaml_phase_start(&phase);
    work(size);
    ppaml_phase_stop(&phase);
}

static char *memory;

static void touch(uint64_t pages)
{
    touch_pages(memory, pages);
}

static void faults(void)
{
    memory = fresh_pages(1000);
    trace("warm-up", touch, 0);
    trace("touch", touch, 1000);
    for (int i = 0; i < 1000; i++)
        trace("empty", touch, 0);
}

static void nap(uint64_t sleeps)
{
    sleep_times((int)sleeps);
}

static void *compute(void *unused)
{
    trace("compute", compute_for, 100000000);
    return unused;
}

static void sleeps(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, compute, NULL);
    trace("sleep", nap, 100);
    pthread_join(thread, NULL);
}

static void write_watched(uint64_t writes)
{
    for (uint32_t i = 0; i < writes; i++)
        watched = i;
}

/* A tracer, a set and a rate watch one variable, each over a span of its own. */
static void together(void)
{
    ppaml_counters_t *set;
    ppaml_rate_t rate;
    uint64_t in_set;
    must(ppaml_counters_open(&set, watch_event));
    ppaml_phase_t outer = phase_named("outer");
    ppaml_phase_start(&outer);
    write_watched(1);
    must(ppaml_counters_start(set));
    write_watched(20);
    must(ppaml_event_rate(watch_event, &rate));
    trace("inner", write_watched, 300);
    must(ppaml_counters_stop(set));
    must(ppaml_counters_read(set, 0, &in_set, NULL));
    must(ppaml_counters_close(set));
    write_watched(4000);
    must(ppaml_event_rate(watch_event, &rate));
    must(ppaml_rate_stop());
    write_watched(5);
    ppaml_phase_stop(&outer);
    printf("%" PRIu64 " %" PRIu64 "\n", in_set, rate.count);
}

static void *turn_briefly(void *unused)
{
    trace("warm-up", turn, 1);
    for (int i = 0; i < 3; i++) {
        trace("short", turn, 1000);
        trace("long", turn, 501000);
        ppaml_phase_t bare = phase_named("bare");
        ppaml_phase_start(&bare);
        ppaml_phase_stop(&bare);
    }
    return unused;
}

static void threads(void)
{
    pthread_t others[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&others[i], NULL, turn_briefly, NULL);
    turn_briefly(NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(others[i], NULL);
}

static void wrap(void)
{
    turn_briefly(NULL);
    trace("wrapping", turn, 40001000);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"faults", faults},
                     {"sleeps", sleeps},
                     {"together", together},
                     {"threads", threads},
                     {"wrap", wrap}};
    if (argc > 3)
        become_nobody();
    char settings[100];
    snprintf(watch_event, sizeof watch_event, "mem:%p:w", (void *)&watched);
    snprintf(settings, sizeof settings, "events = %s", watch_event);
    for (size_t i = 0; argc > 2 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) != 0)
            continue;
        must(
            ppaml_tracer_init_with(&tracer, argv[2], scenarios[i].run == together ? settings : ""));
        scenarios[i].run();
        must(ppaml_tracer_done(&tracer));
        return 0;
    }
    return 2;
}
