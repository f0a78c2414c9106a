/* crowd THREADS CHILDREN PHASES: threads and then children, one after another, each make one call.
 * The main thread calls every phase. Prints the CPU time of the finish, and of everything. */
#include "base/clock.h"

#include <ppaml/tracer.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void *call(void *phase)
{
    PPAML_SCOPE((ppaml_phase_t *)phase);
    return NULL;
}

static double childrens_cpu_ms(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return 1e3 * (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-3 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static double own_cpu_ms(void)
{
    return 1e-6 * (double)ppaml_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

int main(int argc, char **argv)
{
    ppaml_tracer_t tracer;
    ppaml_phase_t phase;
    if (argc != 4 || ppaml_tracer_init_from_env(&tracer))
        return 2;
    for (long i = strtol(argv[3], NULL, 10); i; i--) {
        char name[32];
        sprintf(name, "phase %ld", i);
        ppaml_phase_init(&tracer, &phase, name);
        call(&phase);
    }
    for (long i = strtol(argv[1], NULL, 10); i; i--) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, call, &phase) || pthread_join(thread, NULL))
            return 1;
    }
    for (long i = strtol(argv[2], NULL, 10); i; i--) {
        /* Half end without exit, as a pool's workers do. */
        if (fork() == 0 && !call(&phase))
            i % 2 ? exit(0) : _exit(0);
        wait(NULL);
    }
    double before = own_cpu_ms();
    int status = ppaml_tracer_done(&tracer);
    printf("finish_ms=%f all_ms=%f\n", own_cpu_ms() - before, own_cpu_ms() + childrens_cpu_ms());
    return status;
}
