/* words WORD...: each is one call of the library, as in `begin=a` or `add=bytes=5`. A call that
 * fails prints its word's verb, its result and the message. */
#include <errno.h>
#include <ppaml/tracer.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static ppaml_tracer_t tracers[2], *tracer = tracers;
static ppaml_span_t spans[8];
static char **words;

static void follow(void);

static void *in_thread(void *unused)
{
    follow();
    return unused;
}

static int own_phase(const char *name, int (*use)(ppaml_phase_t *))
{
    ppaml_phase_t phase;
    return ppaml_phase_init(tracer, &phase, name) ?: use(&phase);
}

static void in_function(void)
{
    PPAML_FUNCTION();
    PPAML_REGION_SIZED("sized", 7);
    follow();
}

static int in_child(void)
{
    fflush(stdout);
    if (fork() == 0) {
        follow();
        exit(0);
    }
    while (strcmp(*words++, "}") != 0)
        continue;
    return wait(NULL) < 0;
}

/* Gives how many of so many different names are refused. */
static int use_many(const char *verb, int count)
{
    int refused = 0;
    for (int i = 0; i < count; i++) {
        char name[32];
        sprintf(name, "n%d", i);
        refused += (*verb == 'a'   ? ppaml_add(name, 1)
                    : *verb == 'v' ? ppaml_value(name, i)
                    : *verb == 'm' ? ppaml_mark(name)
                    : *verb == 't' ? ppaml_tag(name, "")
                                   : ppaml_begin(name)) != 0;
    }
    return refused;
}

#define VERB(text, call)         \
    if (strcmp(verb, text) == 0) \
    return (call)

static int say(const char *verb, const char *first, const char *second)
{
    pthread_t thread;
    long number = second ? strtol(second, NULL, 10) : 0;
    VERB("begin", ppaml_begin(first));
    VERB("end", ppaml_end(first));
    VERB("unwind", ppaml_phase_unwind(ppaml_phase_named(first)));
    VERB("span", ppaml_span_begin(&spans[number], ppaml_phase_named(first)));
    VERB("span_end", ppaml_span_end(&spans[*first - '0']));
    VERB("add", ppaml_add(first, (uint64_t)number));
    VERB("value", ppaml_value(first, strtod(second ?: "", NULL)));
    VERB("mark", ppaml_mark(first));
    VERB("tag", ppaml_tag(first, second));
    VERB("many", use_many(first, (int)number));
    VERB("use", (tracer = *first == 'd' ? ppaml_default_tracer() : &tracers[*first - '0'], 0));
    VERB("init", ppaml_tracer_init_with(tracer, first, second));
    VERB("done", ppaml_tracer_done(tracer));
    VERB("pause", ppaml_tracer_pause(tracer));
    VERB("resume", ppaml_tracer_resume(tracer));
    VERB("start", own_phase(first, ppaml_phase_start));
    VERB("stop", own_phase(first, ppaml_phase_stop));
    VERB("function{", (in_function(), 0));
    VERB("thread{", pthread_create(&thread, NULL, in_thread, NULL) ?: pthread_join(thread, NULL));
    VERB("child{", in_child());
    VERB("sleep", usleep(1000 * (unsigned)strtol(first, NULL, 10)));
    VERB("kill", raise(SIGKILL));
    exit(2);
}

/* Up to the next "}". */
static void follow(void)
{
    for (char *word; *words && strcmp(word = *words++, "}") != 0;) {
        char *rest = word, *verb = strsep(&rest, "="), *first = strsep(&rest, "=");
        errno = EDOM;
        int status = say(verb, first, rest);
        if (status)
            printf("%s %d %s\n", verb, status, ppaml_last_error());
        else if (errno != EDOM && !strchr(verb, '{'))
            printf("%s changed errno\n", verb);
    }
}

int main(int argc, char **argv)
{
    words = argv + (argc > 0);
    follow();
    return 0;
}
