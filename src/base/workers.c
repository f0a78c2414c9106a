#include "base/workers.h"

#include "base/error.h"
#include "base/shield.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct worker {
    struct ppaml_work *work;
    size_t number;
    pthread_t id;
    int status;    /* set only in the worker that failed first */
    char *message; /* NULL if there was no memory for it */
};

size_t ppaml_workers_available(size_t useful)
{
    cpu_set_t cores;
    size_t count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
    return MAX(MIN(MIN(count, PPAML_WORKERS_MAX), useful), 1);
}

static void *take_jobs(void *argument)
{
    struct worker *worker = argument;
    struct ppaml_work *work = worker->work;
    for (size_t job; !work->failed && (job = work->next_job++) < work->jobs;) {
        int status = work->do_job(work->context, worker->number, job);
        if (status && !atomic_exchange(&work->failed, true)) {
            worker->status = status;
            worker->message = strdup(ppaml_last_error());
        }
    }
    return NULL;
}

/* Gives how many there are, with the caller. If a thread cannot be made, the others do its share.
 */
static size_t start_threads(struct worker *workers, size_t wanted)
{
    /* They inherit the blocked signals, so none of the program's handlers runs on them. */
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    size_t count = 1;
    while (count < wanted &&
           pthread_create(&workers[count].id, NULL, take_jobs, &workers[count]) == 0)
        count++;
    ppaml_shield_lower(&shield);
    return count;
}

int ppaml_work_run(struct ppaml_work *work, size_t wanted)
{
    struct worker workers[PPAML_WORKERS_MAX];
    for (size_t i = 0; i < PPAML_WORKERS_MAX; i++)
        workers[i] = (struct worker){.work = work, .number = i};
    size_t count = start_threads(workers, MIN(wanted, PPAML_WORKERS_MAX));
    take_jobs(&workers[0]);
    int status = 0;
    for (size_t i = 0; i < count; i++) {
        if (i)
            pthread_join(workers[i].id, NULL);
        if (workers[i].status)
            status = workers[i].message ? ppaml_fail(-workers[i].status, "%s", workers[i].message)
                                        : ppaml_fail_memory();
        free(workers[i].message);
    }
    return status;
}

bool ppaml_work_advance(struct ppaml_work *work, uint64_t amount)
{
    uint64_t done = atomic_fetch_add(&work->done, amount) + amount;
    if (work->progress)
        work->progress(work->progress_context, done, work->total);
    return !work->failed;
}
