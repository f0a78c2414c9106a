/* Four threads come to each of 2,000 new names at the same moment. */
#include <ppaml/tracer.h>
#include <pthread.h>
#include <stdio.h>

enum {
    THREADS = 4,
    NAMES = 2000
};

static char names[NAMES][8];
static pthread_barrier_t together;

static void *use_all(void *by_handle)
{
    for (int i = 0; i < NAMES; i++) {
        if (i % 100 == 0)
            pthread_barrier_wait(&together);
        if (by_handle)
            ppaml_phase_start(ppaml_phase_named(names[i]));
        else
            ppaml_begin(names[i]);
        ppaml_end(names[i]);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&together, NULL, THREADS);
    for (int i = 0; i < NAMES; i++)
        sprintf(names[i], "%d", i);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, use_all, i % 2 ? names : NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
