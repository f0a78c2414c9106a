#include "archive/convert.h"

#include "base/error.h"
#include "base/shield.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    WORKERS_MAX = 8, /* each costs about 5 MiB */
    BYTES_WORTH_A_WORKER = 128 * 1024,
};

struct crew {
    struct ppaml_replay_context *context;
    PPAML_ARRAY(struct ppaml_lane_job) jobs;
    _Atomic size_t next_job;
    /* Written by the worker that sets context->failed. */
    int status;
    char message[PPAML_MESSAGE_MAX];
};

static void *work(void *argument)
{
    struct crew *crew = argument;
    for (size_t job; !crew->context->failed && (job = crew->next_job++) < crew->jobs.count;) {
        int status = ppaml_replay_lane(crew->context, &crew->jobs.items[job]);
        if (status && !atomic_exchange(&crew->context->failed, true)) {
            crew->status = status;
            snprintf(crew->message, sizeof crew->message, "%s", ppaml_last_error());
        }
    }
    return NULL;
}

static int run_jobs(struct crew *crew)
{
    cpu_set_t cores;
    size_t wanted = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    wanted = MIN(MIN(wanted, WORKERS_MAX), crew->jobs.count);
    wanted = MIN(wanted, crew->context->total_bytes / BYTES_WORTH_A_WORKER);

    /* Workers inherit the blocked signals, so none of the program's handlers runs on them. */
    pthread_t workers[WORKERS_MAX];
    size_t started = 0;
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    while (started + 1 < wanted && pthread_create(&workers[started], NULL, work, crew) == 0)
        started++;
    ppaml_shield_lower(&shield);

    work(crew);
    while (started)
        pthread_join(workers[--started], NULL);
    return crew->status ? ppaml_fail(-crew->status, "%s", crew->message) : 0;
}

static int list_jobs(struct crew *crew, const struct ppaml_spooled_process *process,
                     const struct ppaml_assignment *assignment, _Atomic bool *written)
{
    for (size_t i = 0; i < process->lanes.count; i++) {
        struct ppaml_lane_job *job = PPAML_PUSH(&crew->jobs);
        if (!job)
            return ppaml_fail_memory();
        *job = (struct ppaml_lane_job){.process = process,
                                       .assignment = assignment,
                                       .extent = &process->lanes.items[i],
                                       .written = written};
        crew->context->total_bytes += job->extent->bytes;
    }
    return 0;
}

/* Readers need a file for every location, even one whose records are lost or yet to come. */
static int write_empty_locations(struct ppaml_writer *writer,
                                 const struct ppaml_spooled_process *process,
                                 const struct ppaml_assignment *assignment,
                                 const _Atomic bool *written, struct ppaml_finding_list *findings)
{
    static const char lost[] = "a thread's records are missing";
    size_t killed_beginning = 0, missing = 0;
    for (size_t i = 0; i < process->lanes.count && !process->header.sealed; i++)
        killed_beginning += process->lanes.items[i].beginning;
    int status = 0;
    for (uint32_t i = 0; i < assignment->locations && !status; i++) {
        if (written[i])
            continue;
        if (i < process->header.threads && !process->running && ++missing > killed_beginning)
            ppaml_findings_add_text(findings, PPAML_FOUND_DAMAGE, 0, lost, strlen(lost));
        OTF2_EvtWriter *events = ppaml_writer_open_location(writer, assignment->first_location + i);
        status = events ? ppaml_writer_close_location(writer, events, NULL)
                        : ppaml_writer_status(writer);
    }
    return status;
}

int ppaml_convert_processes(struct ppaml_replay_context *context,
                            const struct ppaml_spooled_process *processes,
                            const struct ppaml_assignment *assignments, size_t count,
                            struct ppaml_finding_list *findings)
{
    uint64_t first = assignments[0].first_location;
    const struct ppaml_assignment *last = &assignments[count - 1];
    _Atomic bool *written = calloc(last->first_location + last->locations - first, sizeof *written);
    if (!written)
        return ppaml_fail_memory();
    struct crew crew = {.context = context};
    int status = 0;
    for (size_t i = 0; i < count && !status; i++)
        status = list_jobs(&crew, &processes[i], &assignments[i],
                           written + (assignments[i].first_location - first));
    if (!status)
        status = run_jobs(&crew);

    for (size_t i = 0; i < crew.jobs.count; i++)
        ppaml_findings_move(findings, &crew.jobs.items[i].findings);
    for (size_t i = 0; i < count && !status; i++)
        status = write_empty_locations(context->writer, &processes[i], &assignments[i],
                                       written + (assignments[i].first_location - first), findings);
    free(crew.jobs.items);
    free(written);
    return !status && findings->out_of_memory ? ppaml_fail_memory() : status;
}
