#include "analysis/pass.h"

#include "analysis/event_file.h"
#include "analysis/events.h"
#include "base/error.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_WORKERS = 8 /* each holds rows of its own, and a chunk of libotf2's */
};

/* What the workers share. */
struct job {
    const struct ppaml_pass *pass;
    const struct ppaml_trace *trace;
    OTF2_EvtReaderCallbacks *callbacks;
    uint32_t *order;
    uint64_t total_bytes;
    _Atomic size_t next;
    _Atomic uint64_t done_bytes;
    _Atomic bool failed;
    char message[PPAML_MESSAGE_MAX]; /* these two are written by whoever set `failed` */
    int status;
};

struct worker {
    alignas(128) struct ppaml_events events;
    struct job *job;
    uint64_t reported_bytes; /* of the thread in hand */
    pthread_t id;
    bool has_thread;
};

static void note_status(struct job *job, int status)
{
    if (status && !atomic_exchange(&job->failed, true)) {
        job->status = status;
        snprintf(job->message, sizeof job->message, "%s", ppaml_last_error());
    }
}

static void report_progress(struct worker *worker, const struct ppaml_thread_info *thread,
                            double share)
{
    struct job *job = worker->job;
    uint64_t bytes = (uint64_t)(fmin(share, 1) * (double)thread->event_bytes);
    uint64_t step = bytes - worker->reported_bytes;
    uint64_t done = atomic_fetch_add(&job->done_bytes, step) + step;
    worker->reported_bytes = bytes;
    if (job->pass->progress)
        job->pass->progress(job->pass->progress_context, done, job->total_bytes);
}

static int read_events(struct worker *worker, const struct ppaml_event_file *file, uint32_t index)
{
    const struct ppaml_trace *trace = worker->job->trace;
    const struct ppaml_thread_info *thread = &trace->threads.items[index];
    struct ppaml_events *events = &worker->events;
    OTF2_EvtReader_SetCallbacks(file->records, worker->job->callbacks, events);
    int status = ppaml_events_begin_thread(events, index, &file->part);
    uint64_t total = 0, count = PPAML_RECORDS_AT_ONCE;
    while (status == 0 && count == PPAML_RECORDS_AT_ONCE) {
        OTF2_ErrorCode code =
            OTF2_EvtReader_ReadEvents(file->records, PPAML_RECORDS_AT_ONCE, &count);
        total += count;
        status = events->status ? events->status : ppaml_part_check(&file->part, code, total);
        if (atomic_load(&worker->job->failed))
            status = -ECANCELED;
        report_progress(worker, thread, (double)total / (double)MAX(thread->declared_events, 1));
    }
    /* Other writers' declared counts are often wrong. */
    if (status == 0 && trace->ours && total != thread->declared_events)
        status =
            ppaml_fail_damaged(file->part.path, "does not hold the events that were written to it");
    return status ? status : ppaml_events_end_thread(events, total);
}

static int read_thread(struct worker *worker, uint32_t index)
{
    const struct ppaml_trace *trace = worker->job->trace;
    const struct ppaml_thread_info *thread = &trace->threads.items[index];
    if (thread->event_bytes == 0)
        return 0;
    struct ppaml_event_file file;
    int status = ppaml_event_file_open(&file, trace->anchor, thread->location);
    if (status)
        return status;
    worker->reported_bytes = 0;
    status = read_events(worker, &file, index);
    ppaml_event_file_close(&file);
    report_progress(worker, thread, 1);
    return status;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct job *job = worker->job;
    while (!atomic_load(&job->failed)) {
        size_t next = atomic_fetch_add(&job->next, 1);
        if (next >= job->trace->threads.count)
            break;
        note_status(job, read_thread(worker, job->order[next]));
    }
    return NULL;
}

static size_t count_workers(const struct job *job)
{
    cpu_set_t allowed;
    if (job->pass->in_order || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    size_t useful = MIN(job->trace->threads.count, MOST_WORKERS);
    return MAX(1, MIN((size_t)CPU_COUNT(&allowed), useful));
}

static int larger_first(const void *a, const void *b, void *threads)
{
    const struct ppaml_thread_info *items = threads;
    uint64_t left = items[*(const uint32_t *)a].event_bytes;
    uint64_t right = items[*(const uint32_t *)b].event_bytes;
    return (left < right) - (left > right);
}

static void run_workers(struct job *job, struct ppaml_trace *trace)
{
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        job->order[i] = i;
        job->total_bytes += trace->threads.items[i].event_bytes;
    }
    size_t count = count_workers(job);
    if (count > 1)
        qsort_r(job->order, trace->threads.count, sizeof *job->order, larger_first,
                trace->threads.items);

    struct worker workers[MOST_WORKERS] = {0};
    for (size_t i = 0; i < MOST_WORKERS; i++)
        workers[i].job = job;
    for (size_t i = 0; i < count; i++)
        note_status(job, ppaml_events_init(&workers[i].events, job->pass, trace));
    /* If a thread cannot be made, the others do its share. */
    for (size_t i = 1; i < count; i++)
        workers[i].has_thread = pthread_create(&workers[i].id, NULL, work, &workers[i]) == 0;
    work(&workers[0]);
    for (size_t i = 1; i < count; i++) {
        if (workers[i].has_thread)
            pthread_join(workers[i].id, NULL);
    }
    for (size_t i = 0; i < count; i++)
        note_status(job, ppaml_events_merge(&workers[i].events, trace));
}

int ppaml_pass_run(const struct ppaml_pass *pass, struct ppaml_trace *trace)
{
    assert(pass->consumer_count <= PPAML_MAX_CONSUMERS);
    if (pass->compensate && !trace->ours)
        return ppaml_fail(ENODATA,
                          "%s does not say what its tracer cost, as only ppamltracer's traces do; "
                          "leave out --compensate",
                          trace->anchor);
    ppaml_reader_catch_errors();
    struct job job = {.pass = pass,
                      .trace = trace,
                      .callbacks = ppaml_events_callbacks(trace),
                      .order = calloc(trace->threads.count + 1, sizeof *job.order)};
    if (job.callbacks && job.order)
        run_workers(&job, trace);
    else
        note_status(&job, ppaml_fail_memory());
    OTF2_EvtReaderCallbacks_Delete(job.callbacks);
    free(job.order);

    for (size_t i = 0; i < pass->consumer_count && job.status == 0; i++) {
        if (pass->consumers[i].finish)
            note_status(&job, pass->consumers[i].finish(pass->consumers[i].context));
    }
    return job.status ? ppaml_fail(-job.status, "%s", job.message) : 0;
}
