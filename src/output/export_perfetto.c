/* The Trace Event Format, which Perfetto and chrome://tracing read. Its times are microseconds. */
#include "output/export.h"

#include "base/error.h"
#include "output/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

struct writer {
    const struct ppaml_trace *trace;
    const struct ppaml_current_thread *current;
    struct ppaml_json json;
    uint64_t overlaps;
    double shown_totals[]; /* by metric */
};

/* IDs count from 1, as viewers take 0 for the kernel's idle task. */
static void open_process_event(struct writer *writer, const char *kind, const char *name,
                               uint32_t process)
{
    ppaml_json_break_line(&writer->json);
    ppaml_json_open_object(&writer->json, NULL);
    ppaml_json_text(&writer->json, "ph", kind);
    ppaml_json_text(&writer->json, "name", name);
    ppaml_json_integer(&writer->json, "pid", process + 1);
}

static void open_event(struct writer *writer, const char *kind, const char *name)
{
    uint32_t thread = writer->current->thread;
    open_process_event(writer, kind, name, writer->trace->threads.items[thread].process);
    ppaml_json_integer(&writer->json, "tid", thread + 1);
}

static void write_time(struct writer *writer, const char *key, int64_t ns)
{
    ppaml_json_real(&writer->json, key, (double)ns / 1000);
}

static void close_event_and_arguments(struct writer *writer)
{
    ppaml_json_close_object(&writer->json);
    ppaml_json_close_object(&writer->json);
}

static void *start(void *context, const struct ppaml_current_thread *current, size_t slot)
{
    (void)slot;
    const struct ppaml_export *export = context;
    struct writer *writer = malloc(sizeof *writer + export->trace->metrics.count * sizeof(double));
    if (!writer)
        return NULL;
    *writer = (struct writer){export->trace, current, {.out = export->out}, 0};
    ppaml_json_open_object(&writer->json, NULL);
    ppaml_json_text(&writer->json, "displayTimeUnit", "ns");
    ppaml_json_open_array(&writer->json, "traceEvents");
    return writer;
}

static void write_name(struct writer *writer, const char *what, const char *name)
{
    open_event(writer, "M", what);
    ppaml_json_open_object(&writer->json, "args");
    ppaml_json_text(&writer->json, "name", name);
    close_event_and_arguments(writer);
}

static int begin_thread(void *state)
{
    struct writer *writer = state;
    write_name(writer, "process_name",
               ppaml_process_of(writer->trace, writer->current->thread)->name);
    if (!writer->trace->threads.items[writer->current->thread].track)
        write_name(writer, "thread_name",
                   writer->trace->threads.items[writer->current->thread].name);
    for (size_t i = 0; i < writer->trace->metrics.count; i++)
        writer->shown_totals[i] = NAN;
    return 0;
}

/* A counter track belongs to a process, so its name tells the thread. */
static void write_totals(struct writer *writer, int64_t now_ns)
{
    for (size_t i = PPAML_FIRST_COUNTER; i < writer->trace->metrics.count; i++) {
        double total = writer->current->totals[i];
        if (isnan(total) || total == writer->shown_totals[i])
            continue;
        writer->shown_totals[i] = total;
        char track[32];
        snprintf(track, sizeof track, "thread %" PRIu32, writer->current->thread + 1);
        open_event(writer, "C", writer->trace->metrics.items[i].name);
        write_time(writer, "ts", now_ns);
        ppaml_json_open_object(&writer->json, "args");
        ppaml_json_real(&writer->json, track, total);
        close_event_and_arguments(writer);
    }
}

static int enter(void *state, struct ppaml_call *call, const struct ppaml_call *parent)
{
    (void)parent;
    write_totals(state, call->start_ns);
    return 0;
}

static void write_arguments(struct writer *writer, const struct ppaml_call *call)
{
    struct ppaml_json *json = &writer->json;
    double tracer_ns = (double)(call->end_ns - call->start_ns) - call->costs[PPAML_TIME].inclusive;
    ppaml_json_open_object(json, "args");
    ppaml_json_integer(json, "depth", call->depth);
    if (call->flags & PPAML_CALL_SIZED)
        ppaml_json_integer(json, "size", call->size);
    if (call->flags & PPAML_CALL_UNFINISHED)
        ppaml_json_flag(json, "unfinished", true);
    if (call->flags & PPAML_CALL_CLIPPED)
        ppaml_json_flag(json, "clipped", true);
    if (ppaml_call_is_open_ended(call))
        ppaml_json_flag(json, "at_least", true);
    if (call->flags & PPAML_CALL_UNKNOWN)
        ppaml_json_flag(json, "end_unknown", true);
    if (tracer_ns > 0)
        ppaml_json_real(json, "tracer_ns", tracer_ns);
    for (size_t i = PPAML_FIRST_COUNTER; i < writer->trace->metrics.count; i++) {
        if (!isnan(call->costs[i].inclusive))
            ppaml_json_real(json, writer->trace->metrics.items[i].name, call->costs[i].inclusive);
    }
    close_event_and_arguments(writer);
}

/* A thread's slices must nest, so a span or a call that overlaps gets an asynchronous track. */
static void open_overlap_event(struct writer *writer, const char *kind,
                               const struct ppaml_call *call, int64_t ns)
{
    open_event(writer, kind, writer->trace->phases.items[call->phase].name);
    ppaml_json_text(&writer->json, "cat", call->flags & PPAML_CALL_SPAN ? "span" : "overlap");
    ppaml_json_integer(&writer->json, "id", writer->overlaps);
    write_time(writer, "ts", ns);
}

static int leave(void *state, const struct ppaml_call *call)
{
    struct writer *writer = state;
    const char *name = writer->trace->phases.items[call->phase].name;
    if (call->flags & (PPAML_CALL_OVERLAPS | PPAML_CALL_SPAN)) {
        writer->overlaps++;
        open_overlap_event(writer, "b", call, call->start_ns);
        write_arguments(writer, call);
        open_overlap_event(writer, "e", call, call->end_ns);
        ppaml_json_close_object(&writer->json);
    } else {
        open_event(writer, "X", name);
        write_time(writer, "ts", call->start_ns);
        write_time(writer, "dur", call->end_ns - call->start_ns);
        write_arguments(writer, call);
    }
    write_totals(writer, call->end_ns);
    return ferror(writer->json.out) ? ppaml_fail(EIO, "cannot write the export") : 0;
}

static int write_value(void *state, uint32_t number, int64_t ns, double value)
{
    struct writer *writer = state;
    if (!isfinite(value))
        return 0; /* JSON has no such number */
    open_event(writer, "C", writer->trace->values.items[number]);
    write_time(writer, "ts", ns);
    ppaml_json_open_object(&writer->json, "args");
    ppaml_json_real(&writer->json, "value", value);
    close_event_and_arguments(writer);
    return 0;
}

static void write_marks(struct writer *writer)
{
    for (size_t i = 0; i < writer->trace->marks.count; i++) {
        const struct ppaml_mark_info *mark = &writer->trace->marks.items[i];
        open_process_event(writer, "i", mark->text, mark->process);
        ppaml_json_text(&writer->json, "s", "p");
        write_time(writer, "ts", mark->ns);
        ppaml_json_close_object(&writer->json);
    }
}

static int merge(void *context, void *state)
{
    (void)context;
    struct writer *writer = state;
    write_marks(writer);
    ppaml_json_close_array(&writer->json);
    ppaml_json_close_object(&writer->json);
    putc('\n', writer->json.out);
    free(writer);
    return 0;
}

struct ppaml_consumer ppaml_export_perfetto(struct ppaml_export *export)
{
    return (struct ppaml_consumer){.context = export,
                                   .start = start,
                                   .begin_thread = begin_thread,
                                   .enter = enter,
                                   .leave = leave,
                                   .value = write_value,
                                   .merge = merge};
}
