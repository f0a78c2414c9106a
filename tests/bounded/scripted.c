/* scripted BASE SCRIPT...: a thread for each script file, one after another, or all at once if
 * AT_ONCE is set. Time passes only when a script says so, and while the tracer writes a file.
 *
 * +N starts phase N, -N stops it, *N:SIZE starts it with a size, tN lets N nanoseconds pass, wN
 * writes N times to the word that is counted if WATCH is set, p and r pause and resume, k kills, uN
 * unwinds, aK:N adds N to the amount aK. */
#include <fcntl.h>
#include <inttypes.h>
#include <ppaml/tracer.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define REPLACES __attribute__((visibility("default"), no_sanitize("address", "thread")))

enum {
    PHASES = 200,
    THREADS_MAX = 64,
    WRITING_NS = 777
};

static __thread uint64_t now_ns = 1000000000, writing_ns = WRITING_NS;
static _Atomic uint64_t latest_end_ns = 1000000000;
static pthread_barrier_t all_recorded;
static volatile uint64_t watched;
static ppaml_tracer_t tracer;
static ppaml_phase_t phases[PHASES];

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
REPLACES int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock, time);
    *time = (struct timespec){(time_t)(now_ns / 1000000000), (long)(now_ns % 1000000000)};
    return 0;
}

/* The library then takes the CPU's clock for one that cannot be trusted. */
REPLACES int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    return (int)syscall(SYS_openat, AT_FDCWD,
                        strstr(path, "current_clocksource") ? "/dev/null" : path, flags, mode);
}

REPLACES ssize_t pwritev(int fd, const struct iovec *parts, int count, off_t offset)
{
    now_ns += writing_ns;
    return syscall(SYS_pwritev, fd, parts, count, offset, 0);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* A name's first use writes to the journal, inside whatever call is open. That takes no time here.
 */
static void add(char digit, uint64_t amount)
{
    static __thread bool is_known[10];
    writing_ns = is_known[digit - '0'] ? WRITING_NS : 0;
    ppaml_add((char[]){'a', digit, '\0'}, amount);
    is_known[digit - '0'] = true;
    writing_ns = WRITING_NS;
}

static void take(const char *word)
{
    char *end;
    uint64_t number = strtoull(word + 1, &end, 10);
    if (*word == '+')
        ppaml_phase_start(&phases[number]);
    else if (*word == '*')
        ppaml_phase_start_sized(&phases[number], strtoull(end + 1, NULL, 10));
    else if (*word == '-')
        ppaml_phase_stop(&phases[number]);
    else if (*word == 'u')
        ppaml_phase_unwind(&phases[number]);
    else if (*word == 'a')
        add(word[1], strtoull(end + 1, NULL, 10));
    else if (*word == 't')
        now_ns += number;
    else if (*word == 'p')
        ppaml_tracer_pause(&tracer);
    else if (*word == 'r')
        ppaml_tracer_resume(&tracer);
    else if (*word == 'k')
        raise(SIGKILL);
    for (; *word == 'w' && number; number--)
        watched = number;
}

static void *follow(void *script)
{
    now_ns = latest_end_ns;
    for (char word[64]; fscanf(script, "%63s", word) == 1;)
        take(word);
    fclose(script);
    /* No thread takes over the buffer of one whose clock is ahead of its own. */
    pthread_barrier_wait(&all_recorded);
    latest_end_ns = now_ns;
    return NULL;
}

int main(int argc, char **argv)
{
    char settings[64] = "events = none";
    if (getenv("WATCH"))
        sprintf(settings, "events = mem:0x%" PRIxPTR "/8:w", (uintptr_t)&watched);
    if (argc < 2 || ppaml_tracer_init_with(&tracer, argv[1], settings))
        return 2;
    for (int i = 0; i < PHASES; i++) {
        char name[16];
        sprintf(name, "%d", i);
        ppaml_phase_init(&tracer, &phases[i], name);
    }
    pthread_t threads[THREADS_MAX];
    size_t running = 0;
    int at_once = getenv("AT_ONCE") != NULL;
    pthread_barrier_init(&all_recorded, NULL, at_once ? (unsigned)argc - 2 : 1);
    for (int i = 2; i < argc; i++) {
        FILE *script = fopen(argv[i], "r");
        if (!script)
            return 2;
        pthread_create(&threads[running++], NULL, follow, script);
        while (running && (!at_once || i + 1 == argc))
            pthread_join(threads[--running], NULL);
    }
    return ppaml_tracer_done(&tracer);
}
