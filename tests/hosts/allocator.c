/* A program with a malloc of its own, which has a lock and fork handlers and is traced.
 *
 * allocator register: malloc registers its phase on first use, inside another registration.
 * allocator fork: one thread forks while another registers phases. */
#include "../survival/expect.h"

#include <ppaml/tracer.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>

enum {
    PHASES = 20000,
    FORKS = 100
};

extern void *glibc_malloc(size_t size) __asm__("__libc_malloc");

static pthread_mutex_t heap = PTHREAD_MUTEX_INITIALIZER;
static ppaml_tracer_t tracer;
static ppaml_phase_t allocating;
static atomic_bool must_register, is_registered;

__attribute__((visibility("default"))) void *malloc(size_t size)
{
    if (atomic_exchange(&must_register, false))
        is_registered = ppaml_phase_init(&tracer, &allocating, "malloc") == 0;
    ppaml_phase_start(&allocating);
    pthread_mutex_lock(&heap);
    void *memory = glibc_malloc(size);
    pthread_mutex_unlock(&heap);
    ppaml_phase_stop(&allocating);
    return memory;
}

static void lock_heap(void)
{
    pthread_mutex_lock(&heap);
}

static void unlock_heap(void)
{
    pthread_mutex_unlock(&heap);
}

static void *register_phases(void *unused)
{
    for (int i = 0; i < PHASES; i++) {
        char name[32];
        ppaml_phase_t phase;
        sprintf(name, "phase %d", i);
        EXPECT(ppaml_phase_init(&tracer, &phase, name) == 0);
    }
    return unused;
}

static void fork_children(void)
{
    for (int i = 0; i < FORKS; i++) {
        pid_t child = fork();
        if (child == 0)
            _exit(0);
        EXPECT(child > 0 && waitpid(child, NULL, 0) == child);
    }
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2 && pthread_atfork(lock_heap, unlock_heap, unlock_heap) == 0);
    EXPECT(ppaml_tracer_init(&tracer, "trace") == 0);
    if (strcmp(argv[1], "register") == 0) {
        must_register = true;
        register_phases(NULL);
        void *volatile memory = malloc(1);
        free(memory);
        EXPECT(is_registered);
    } else {
        pthread_t thread;
        EXPECT(pthread_create(&thread, NULL, register_phases, NULL) == 0);
        fork_children();
        EXPECT(pthread_join(thread, NULL) == 0);
    }
    return ppaml_tracer_done(&tracer);
}
