/* What a program may do around the tracer's first look at a function. The first argument chooses.
 * It is linked with plugin.c, and with itself built as a LIBRARY. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void entry(void);

#ifdef LIBRARY

static void in_fork(void)
{
    raise(SIGUSR1);
}

static void after_fork(void)
{
}

__attribute__((constructor, no_instrument_function)) static void set_up(void)
{
    pthread_atfork(in_fork, after_fork, after_fork);
}

#else

static void *on_small_stack(void *unused)
{
    entry();
    return unused;
}

static void on_signal(int number)
{
    (void)number;
}

static void start_program(void)
{
    execlp("true", "true", NULL);
    _exit(1);
}

int main(int argc, char **argv)
{
    int status = 0;
    signal(SIGUSR1, on_signal);
    if (strcmp(argv[argc - 1], "stack") == 0) {
        pthread_t thread;
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, (size_t)sysconf(_SC_THREAD_STACK_MIN) + 16384);
        return pthread_create(&thread, &attributes, on_small_stack, NULL)
                   ?: pthread_join(thread, NULL);
    }
    if (strcmp(argv[argc - 1], "fork") == 0 && fork() == 0)
        _exit(0);
    /* NOLINTNEXTLINE(clang-analyzer-*vfork): programs do it */
    if (strcmp(argv[argc - 1], "vfork") == 0 && vfork() == 0)
        start_program(); /* NOLINT(clang-analyzer-unix.Vfork) */
    wait(&status);
    entry();
    return status;
}

#endif
