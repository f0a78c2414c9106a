/* Plain functions whose calls are known. The first argument chooses what is done. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

void second_file(void);

static volatile long sink;
static jmp_buf landing;
static sigjmp_buf signal_landing;

static long fib(int n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static void helper(void)
{
    sink++;
}

static void tiny(void)
{
    sink++;
}

static void *many(void *count)
{
    for (long i = 0; i < *(long *)count; i++)
        tiny();
    return NULL;
}

static void on_threads(long count)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, many, &count);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void dive(int depth)
{
    if (depth == 1)
        longjmp(landing, 1);
    dive(depth - 1);
}

static void jumps(void)
{
    if (!setjmp(landing))
        dive(3);
    tiny();
}

static void handler(int number)
{
    siglongjmp(signal_landing, number);
}

static void raises(void)
{
    raise(SIGUSR1);
}

static void signals(void)
{
    signal(SIGUSR1, handler);
    if (!sigsetjmp(signal_landing, 1))
        raises();
    tiny();
}

static void leaves(void)
{
    exit(0);
}

static void load(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        abort();
    ((void (*)(void))dlsym(library, "entry"))();
    dlclose(library);
}

int main(int argc, char **argv)
{
    const char *mode = argv[1];
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (strcmp(mode, "fib") == 0) {
        errno = EDOM;
        sink = fib((int)count);
        helper();
        second_file();
        return errno != EDOM;
    }
    if (strcmp(mode, "many") == 0 || strcmp(mode, "killed") == 0)
        many(&count);
    if (strcmp(mode, "killed") == 0)
        raise(SIGKILL);
    if (strcmp(mode, "threads") == 0)
        on_threads(count);
    if (strcmp(mode, "jumps") == 0)
        jumps();
    if (strcmp(mode, "signals") == 0)
        signals();
    if (strcmp(mode, "leaves") == 0)
        leaves();
    for (int i = 2; strcmp(mode, "load") == 0 && i < argc; i++)
        load(argv[i]);
    return 0;
}
