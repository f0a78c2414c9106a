/* Traces at the edges of a thread's life and of the program's, and never calls done.
 * usage: lifetime BASE */
#include "expect.h"

#include <ppaml/tracer.h>
#include <pthread.h>

static ppaml_tracer_t tracer;

static void call(const char *name)
{
    ppaml_phase_t phase;
    EXPECT(ppaml_phase_init(&tracer, &phase, name) == 0);
    EXPECT(ppaml_phase_start(&phase) == 0 && ppaml_phase_stop(&phase) == 0);
}

static void in_exit_handler(void)
{
    call("exit handler");
}

/* Registered before init, as a C++ static object's destructor is. */
__attribute__((constructor)) static void before_main(void)
{
    call("constructor");
    atexit(in_exit_handler);
}

__attribute__((destructor)) static void after_main(void)
{
    call("destructor");
}

static void in_key_destructor(void *value)
{
    call("key destructor");
}

static void *set_key(void *key)
{
    call("thread");
    pthread_setspecific(*(pthread_key_t *)key, key);
    return NULL;
}

static void *be_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    call("cancelled");
    pthread_testcancel();
    call("after the cancellation");
    return NULL;
}

static void run_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, body, argument) == 0 && pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv)
{
    pthread_key_t key;
    EXPECT(argc == 2 && ppaml_tracer_init(&tracer, argv[1]) == 0);
    EXPECT(pthread_key_create(&key, in_key_destructor) == 0);
    run_thread(set_key, &key);
    run_thread(be_cancelled, NULL);
    call("main");
    return 0;
}
