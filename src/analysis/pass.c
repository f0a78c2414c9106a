#include "analysis/pass.h"

#include "analysis/stack.h"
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
        note_status(ppaml_stack_merge(&crew->workers[i].stack, trace), &status, &message);
    if (status)
        status = message ? ppaml_fail(-status, "%s", message) : ppaml_fail_memory();
    free(message);
    return status;
}

int ppaml_pass_run(const struct ppaml_pass *pass, struct ppaml_trace *trace)
{
    assert(pass->consumer_count <= PPAML_MAX_CONSUMERS);
    if (pass->compensate && !trace->ours)
        return ppaml_fail(ENODATA,
                          "%s does not say what its tracer cost, as only ppamltracer's traces do; "
                          "leave out --compensate",
                          trace->path);
    size_t streams = trace->source->stream_bytes.count;
    struct crew crew = {
        .work = {read_stream, &crew, streams, pass->progress, pass->progress_context},
        .source = trace->source,
        .order = calloc(streams + 1, sizeof *crew.order)};
    int status = crew.order ? run_workers(&crew, pass, trace) : ppaml_fail_memory();
    free(crew.order);
    for (size_t i = 0; i < pass->consumer_count && status == 0; i++) {
        if (pass->consumers[i].finish)
            status = pass->consumers[i].finish(pass->consumers[i].context);
    }
    return status;
}
