/* Runs numbered jobs on several cores. */
#ifndef PPAML_BASE_WORKERS_H
#define PPAML_BASE_WORKERS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PPAML_WORKERS_MAX = 8 /* each holds some MiB */
};

/* Called from any worker. */
typedef void ppaml_progress_callback(void *context, uint64_t done, uint64_t total);

/* The caller sets what comes before `done`, and zeroes the rest. */
struct ppaml_work {
    /* Gives 0, or a negative errno with a message. No two calls at once have the same `worker`. */
    int (*do_job)(void *context, size_t worker, size_t job);
    void *context;
    size_t jobs;
    ppaml_progress_callback *progress; /* may be NULL */
    void *progress_context;
    uint64_t total;

    _Atomic uint64_t done;
    _Atomic size_t next_job;
    _Atomic bool failed;
};

/* How many workers to use, from 1 to `useful`. */
size_t ppaml_workers_available(size_t useful);

/* The calling thread is worker 0. No job begins after one has failed, and the result and the
 * message are that one's. */
int ppaml_work_run(struct ppaml_work *work, size_t wanted);

/* For a job that has done so much more of the total. False if it should give up, since another has
 * failed. */
bool ppaml_work_advance(struct ppaml_work *work, uint64_t amount);

#endif
