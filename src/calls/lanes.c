#include "calls/lanes.h"

#include "base/error.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    BYTES_WORTH_A_WORKER = 128 * 1024
};

struct crew {
    struct ppaml_lanes *lanes;
    struct ppaml_work work;
    size_t *first_jobs;         /* by process, and then their end */
    _Atomic bool *begun;        /* by location, from the first process's first */
    _Atomic size_t *lanes_done; /* by process */
    struct ppaml_replay *replays[PPAML_WORKERS_MAX];
    struct ppaml_sink *sinks[PPAML_WORKERS_MAX];
};

static _Atomic bool *begun_of(const struct crew *crew, size_t process)
{
    const struct ppaml_assignment *assignments = crew->lanes->assignments;
    return crew->begun + (assignments[process].first_location - assignments[0].first_location);
}

static int list_jobs(struct crew *crew)
{
    struct ppaml_lanes *lanes = crew->lanes;
    for (size_t i = 0; i < lanes->count; i++) {
        const struct ppaml_spooled_process *process = &lanes->processes[i];
        crew->first_jobs[i + 1] = crew->first_jobs[i] + process->lanes.count;
        for (size_t lane = 0; lane < process->lanes.count; lane++) {
            struct ppaml_lane_job *job = PPAML_PUSH(&lanes->jobs);
            if (!job)
                return ppaml_fail_memory();
            *job = (struct ppaml_lane_job){.process = process,
                                           .assignment = &lanes->assignments[i],
                                           .extent = &process->lanes.items[lane],
                                           .begun = begun_of(crew, i)};
            crew->work.total += job->extent->bytes;
        }
    }
    crew->work.jobs = lanes->assignments->is_summed ? lanes->count : lanes->jobs.count;
    return 0;
}

/* Readers of an archive need a file for every location. */
static int give_empty_location(struct ppaml_sink *sink, struct ppaml_thread_place place)
{
    int status = sink->begin_location(sink, &place);
    return sink->end_location(sink) ?: status;
}

static int replay_summed_lane(struct crew *crew, size_t worker, struct ppaml_lane_job *job)
{
    struct ppaml_sink *sink = crew->sinks[worker];
    int status = crew->lanes->followers
                     ? 0
                     : ppaml_replay_lane(crew->replays[worker], job, sink, &crew->work);
    for (size_t i = 0; i < job->sections.count && !status; i++) {
        struct ppaml_section_place place = job->sections.items[i];
        if (!atomic_exchange(&job->begun[place.location], true))
            status = give_empty_location(
                sink, (struct ppaml_thread_place){job->process, job->assignment,
                                                  job->assignment->first_location + place.location,
                                                  place.index});
    }
    bool was_cut = job->extent->folding.is_folded && !ppaml_keep_is_bounded(&job->process->keep);
    if (was_cut && job->transitions > job->shown_transitions)
        ppaml_findings_add(&job->findings, PPAML_FOUND_LEFT_OFF, 0,
                           job->transitions - job->shown_transitions);
    return status;
}

/* Once all the process's lanes are replayed. */
static int give_spans(struct crew *crew, size_t worker, size_t process)
{
    struct ppaml_lane_job *first = crew->lanes->jobs.items + crew->first_jobs[process];
    struct ppaml_spans *spans = &crew->lanes->spans[process];
    struct ppaml_thread_place place = {first->process, first->assignment,
                                       ppaml_track_location(first->assignment->process, 0), 0};
    for (size_t i = 0; i < first->process->lanes.count; i++)
        ppaml_spans_move(spans, &first[i].spans);
    ppaml_spans_arrange(spans, first->process, first->assignment);
    int status = ppaml_spans_give(spans, place, crew->sinks[worker], &first->findings);
    if (!status && !spans->count && first->has_span_totals)
        status = give_empty_location(crew->sinks[worker], place);
    if (!crew->lanes->replays_again) {
        free(spans->items);
        spans->items = NULL;
    }
    return status;
}

/* A process's lanes share the room for their timeline, so they are taken together. */
static int do_process(void *context, size_t worker, size_t process)
{
    struct crew *crew = context;
    size_t count = crew->first_jobs[process + 1] - crew->first_jobs[process];
    if (!count)
        return 0;
    struct ppaml_lane_job *jobs = crew->lanes->jobs.items + crew->first_jobs[process];
    int status = ppaml_sum_up_process(jobs, count, crew->lanes->followers);
    for (size_t i = 0; i < count; i++) {
        status = status ?: replay_summed_lane(crew, worker, &jobs[i]);
        if (!crew->lanes->replays_again)
            ppaml_job_forget_timeline(&jobs[i]);
    }
    return status ?: give_spans(crew, worker, process);
}

static int do_lane(void *context, size_t worker, size_t number)
{
    struct crew *crew = context;
    struct ppaml_lane_job *job = &crew->lanes->jobs.items[number];
    size_t process = (size_t)(job->process - crew->lanes->processes);
    int status = ppaml_replay_lane(crew->replays[worker], job, crew->sinks[worker], &crew->work);
    bool is_last = ++crew->lanes_done[process] == job->process->lanes.count;
    return status ?: is_last ? give_spans(crew, worker, process) : 0;
}

static int run_jobs(struct crew *crew)
{
    size_t workers = crew->lanes->followers
                         ? 1
                         : ppaml_workers_available(
                               MIN(crew->work.jobs, crew->work.total / BYTES_WORTH_A_WORKER));
    bool has_spare_cores = ppaml_workers_available(2 * workers) == 2 * workers;
    for (size_t i = 0; i < workers; i++) {
        crew->replays[i] = ppaml_replay_new();
        crew->sinks[i] = crew->lanes->new_sink(crew->lanes->sink_context, has_spare_cores);
        if (!crew->replays[i] || !crew->sinks[i])
            return ppaml_fail_memory();
    }
    return ppaml_work_run(&crew->work, workers);
}

static bool lacks_threads(const struct ppaml_spooled_process *process, uint64_t threads_found)
{
    uint64_t killed_beginning = 0;
    for (size_t i = 0; i < process->lanes.count && !process->header.sealed; i++)
        killed_beginning += process->lanes.items[i].beginning;
    return !process->running && threads_found + killed_beginning < process->header.threads;
}

static int give_empty_locations(struct crew *crew, size_t process,
                                struct ppaml_finding_list *findings)
{
    struct ppaml_sink *sink = crew->sinks[0];
    struct ppaml_thread_place place = {&crew->lanes->processes[process],
                                       &crew->lanes->assignments[process], 0, 0};
    int status = 0;
    for (; place.index < place.assignment->locations && !status; place.index++) {
        if (begun_of(crew, process)[place.index])
            continue;
        place.location = place.assignment->first_location + place.index;
        ppaml_findings_add(findings, PPAML_FOUND_THREAD, place.index, place.location);
        status = give_empty_location(sink, place);
    }
    return status;
}

static int account_for_the_rest(struct crew *crew, struct ppaml_finding_list *findings)
{
    static const char lost[] = "a thread's records are missing";
    const struct ppaml_lanes *lanes = crew->lanes;
    int status = 0;
    for (size_t i = 0, job = 0; i < lanes->count && !status; i++) {
        uint64_t threads = 0;
        for (size_t lane = 0; lane < lanes->processes[i].lanes.count; lane++)
            threads += lanes->jobs.items[job++].threads;
        if (lacks_threads(&lanes->processes[i], threads))
            ppaml_findings_add_text(findings, PPAML_FOUND_DAMAGE, lost, strlen(lost));
        status = give_empty_locations(crew, i, findings);
    }
    return status;
}

int ppaml_lanes_replay(struct ppaml_lanes *lanes, struct ppaml_finding_list *findings)
{
    const struct ppaml_assignment *first = lanes->assignments, *last = first + lanes->count - 1;
    struct crew crew = {
        .lanes = lanes,
        .work = {first->is_summed ? do_process : do_lane, &crew, .progress = lanes->progress,
                 .progress_context = lanes->progress_context},
        .first_jobs = calloc(lanes->count + 1, sizeof *crew.first_jobs),
        .lanes_done = calloc(lanes->count, sizeof *crew.lanes_done),
        .begun = calloc(last->first_location + last->locations - first->first_location,
                        sizeof *crew.begun)};
    lanes->spans = calloc(lanes->count, sizeof *lanes->spans);
    int status = crew.begun && crew.first_jobs && crew.lanes_done && lanes->spans
                     ? list_jobs(&crew) ?: run_jobs(&crew)
                     : ppaml_fail_memory();
    for (size_t i = 0; i < lanes->jobs.count; i++)
        ppaml_findings_move(findings, &lanes->jobs.items[i].findings);
    if (!status)
        status = account_for_the_rest(&crew, findings);
    for (size_t i = 0; i < PPAML_WORKERS_MAX; i++) {
        ppaml_replay_free(crew.replays[i]);
        if (crew.sinks[i])
            lanes->free_sink(crew.sinks[i]);
    }
    free(crew.begun);
    free(crew.lanes_done);
    free(crew.first_jobs);
    return !status && findings->out_of_memory ? ppaml_fail_memory() : status;
}

void ppaml_lanes_free(struct ppaml_lanes *lanes)
{
    for (size_t i = 0; i < lanes->jobs.count; i++) {
        ppaml_job_forget_timeline(&lanes->jobs.items[i]);
        free(lanes->jobs.items[i].spans.items);
    }
    for (size_t i = 0; lanes->spans && i < lanes->count; i++)
        free(lanes->spans[i].items);
    free(lanes->spans);
    free(lanes->jobs.items);
}
