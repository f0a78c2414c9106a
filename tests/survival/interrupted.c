/* Traces from signal handlers, and prints the calls made outside them and inside.
 * usage: interrupted storm|first BASE */
#include "expect.h"

#include <ppaml/tracer.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/time.h>

enum {
    STORM_SIGNALS = 300,
    STORM_INTERVAL_US = 50,
    FIRST_CALLS = 100,
};

static ppaml_phase_t work, handler;
static atomic_long handled;

static void on_signal(int number)
{
    int before = errno;
    errno = EDOM;
    EXPECT(ppaml_phase_start(&handler) == 0 && ppaml_phase_stop(&handler) == 0 && errno == EDOM);
    /* A handler that takes longer than the interval would never let the program run again. */
    if (++handled == STORM_SIGNALS)
        setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    errno = before;
}

/* Most signals find the thread inside the tracer. Gives the calls of `work`. */
static long storm(void)
{
    struct timeval interval = {.tv_usec = STORM_INTERVAL_US};
    long calls = 0;
    setitimer(ITIMER_REAL, &(struct itimerval){interval, interval}, NULL);
    for (; handled < STORM_SIGNALS; calls++)
        EXPECT(ppaml_phase_start(&work) == 0 && ppaml_phase_stop(&work) == 0);
    signal(SIGALRM, SIG_IGN);
    return calls;
}

/* Too large for malloc's per-thread cache, so its lock is held much of the time. */
static void *allocate_until_signalled(void *unused)
{
    long before = handled;
    struct timeval delay = {.tv_usec = 200};
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = delay}, NULL);
    while (handled == before) {
        void *volatile block = malloc(5000);
        free(block);
    }
    return NULL;
}

/* Each thread's first call comes from a handler that may have interrupted malloc. */
static long first_calls(void)
{
    sigset_t alarm_only;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm_only, NULL);
    for (int i = 0; i < FIRST_CALLS; i++) {
        pthread_t thread;
        EXPECT(pthread_create(&thread, NULL, allocate_until_signalled, NULL) == 0);
        pthread_join(thread, NULL);
    }
    return 0;
}

int main(int argc, char **argv)
{
    ppaml_tracer_t tracer;
    EXPECT(argc == 3 && ppaml_tracer_init(&tracer, argv[2]) == 0);
    EXPECT(ppaml_phase_init(&tracer, &work, "work") == 0);
    EXPECT(ppaml_phase_init(&tracer, &handler, "handler") == 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    long calls = strcmp(argv[1], "storm") == 0 ? storm() : first_calls();
    printf("%ld %ld\n", calls, (long)handled);
    return ppaml_tracer_done(&tracer);
}
