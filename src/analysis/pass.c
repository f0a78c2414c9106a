#include "analysis/pass.h"

#include "analysis/stack.h"
#include "analysis/totals.h"
#include "base/error.h"

#include <assert.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

struct crew {
    struct {
        alignas(128) struct ppaml_stack stack;
    } workers[PPAML_WORKERS_MAX];
    struct ppaml_work work;
    struct ppaml_source *source;
    uint32_t *order; /* of the streams */
};

static int read_stream(void *context, size_t worker, size_t job)
{
    struct crew *crew = context;
    return crew->source->read(crew->source, crew->order[job], &crew->workers[worker].stack,
                              &crew->work);
}

static int larger_first(const void *a, const void *b, void *stream_bytes)
{
    const uint64_t *bytes = stream_bytes;
    uint64_t left = bytes[*(const uint32_t *)a], right = bytes[*(const uint32_t *)b];
    return (left < right) - (left > right);
}

/* Keeps the first failure, with its message. */
static void note_status(int status, int *first, char **message)
{
    if (status && !*first) {
        *first = status;
        *message = strdup(ppaml_last_error());
    }
}

static int recall_status(int status, char *message)
{
    if (status)
        status = message ? ppaml_fail(-status, "%s", message) : ppaml_fail_memory();
    free(message);
    return status;
}

static int run_workers(struct crew *crew, const struct ppaml_pass *pass, struct ppaml_trace *trace)
{
    const struct ppaml_source *source = crew->source;
    for (uint32_t i = 0; i < source->stream_bytes.count; i++) {
        crew->order[i] = i;
        crew->work.total += source->stream_bytes.items[i];
    }
    size_t count = pass->in_order ? 1 : ppaml_workers_available(source->stream_bytes.count);
    if (count > 1)
        qsort_r(crew->order, source->stream_bytes.count, sizeof *crew->order, larger_first,
                source->stream_bytes.items);

    int status = 0;
    char *message = NULL;
    for (size_t i = 0; i < count; i++)
        note_status(ppaml_stack_init(&crew->workers[i].stack, trace, pass->consumers,
                                     pass->consumer_count, pass->compensate),
                    &status, &message);
    if (!status)
        note_status(ppaml_work_run(&crew->work, count), &status, &message);
    for (size_t i = 0; i < count; i++)
        note_status(ppaml_stack_merge(&crew->workers[i].stack, pass->is_extra ? NULL : trace),
                    &status, &message);
    return recall_status(status, message);
}

static int read_events(const struct ppaml_pass *pass, struct ppaml_trace *trace)
{
    size_t streams = trace->source->stream_bytes.count;
    struct crew crew = {.work = {read_stream, &crew, streams, pass->progress,
                                 .progress_context = pass->progress_context},
                        .source = trace->source,
                        .order = calloc(streams + 1, sizeof *crew.order)};
    int status = crew.order ? run_workers(&crew, pass, trace) : ppaml_fail_memory();
    free(crew.order);
    return status;
}

struct takers {
    struct ppaml_consumer consumers[PPAML_MAX_CONSUMERS];
    void *states[PPAML_MAX_CONSUMERS];
    size_t count;
};

static int give_totals(void *context, const struct ppaml_thread_totals *totals)
{
    const struct takers *takers = context;
    int status = 0;
    for (size_t i = 0; i < takers->count && !status; i++)
        status = takers->consumers[i].take_totals(takers->states[i], totals);
    return status;
}

static int read_totals(struct takers *takers, struct ppaml_trace *trace, bool compensate)
{
    int status = 0;
    char *message = NULL;
    for (size_t i = 0; i < takers->count; i++)
        if (!(takers->states[i] =
                  takers->consumers[i].start(takers->consumers[i].context, NULL, i)))
            note_status(ppaml_fail_memory(), &status, &message);
    if (!status)
        note_status(ppaml_totals_each(trace, compensate, give_totals, takers), &status, &message);
    for (size_t i = 0; i < takers->count; i++)
        if (takers->states[i])
            note_status(takers->consumers[i].merge(takers->consumers[i].context, takers->states[i]),
                        &status, &message);
    return recall_status(status, message);
}

/* The timeline is read only for the consumers that need it, or to check it. */
static int read_both(const struct ppaml_pass *pass, struct ppaml_trace *trace)
{
    struct ppaml_consumer of_calls[PPAML_MAX_CONSUMERS];
    struct ppaml_pass timeline = *pass;
    struct takers takers = {0};
    timeline.consumers = of_calls;
    timeline.consumer_count = 0;
    for (size_t i = 0; i < pass->consumer_count; i++)
        *(pass->consumers[i].take_totals ? &takers.consumers[takers.count++]
                                         : &of_calls[timeline.consumer_count++]) =
            pass->consumers[i];
    int status = timeline.consumer_count || !takers.count ? read_events(&timeline, trace) : 0;
    return status ?: read_totals(&takers, trace, pass->compensate);
}

int ppaml_pass_run(const struct ppaml_pass *pass, struct ppaml_trace *trace)
{
    assert(pass->consumer_count <= PPAML_MAX_CONSUMERS);
    if (pass->compensate && !trace->ours)
        return ppaml_fail(ENODATA,
                          "%s does not say what its tracer cost, as only ppamltracer's traces do; "
                          "leave out --compensate",
                          trace->path);
    int status =
        trace->summary && !pass->is_extra ? read_both(pass, trace) : read_events(pass, trace);
    for (size_t i = 0; i < pass->consumer_count && status == 0; i++) {
        if (pass->consumers[i].finish)
            status = pass->consumers[i].finish(pass->consumers[i].context);
    }
    return status;
}
