/* One row for each call, span, value and mark. */
#include "output/export.h"

#include "analysis/paths.h"
#include "base/error.h"
#include "base/trace_names.h"
#include "output/csv.h"
#include "output/json.h"
#include "output/thread_id.h"

#include <math.h>
#include <stdlib.h>

struct writer {
    const struct ppaml_trace *trace;
    const struct ppaml_current_thread *current;
    FILE *out;
    size_t slot;
    struct ppaml_paths paths;
};

static bool write_headings(const struct writer *writer)
{
    static const char *const first[] = {PPAML_CSV_FIRST_COLUMNS}, *const last[] = {
                                                                      PPAML_CSV_LAST_COLUMNS};
    for (size_t i = 0; i < PPAML_LENGTH(first); i++)
        fprintf(writer->out, "%s%s", i ? "," : "", first[i]);
    for (size_t i = PPAML_FIRST_COUNTER; i < writer->trace->metrics.count; i++) {
        char *exclusive = NULL;
        if (asprintf(&exclusive, "%s.exclusive", writer->trace->metrics.items[i].name) < 0)
            return false;
        putc(',', writer->out);
        ppaml_csv_text(writer->out, writer->trace->metrics.items[i].name);
        putc(',', writer->out);
        ppaml_csv_text(writer->out, exclusive);
        free(exclusive);
    }
    for (size_t i = 0; i < PPAML_LENGTH(last); i++)
        fprintf(writer->out, ",%s", last[i]);
    putc('\n', writer->out);
    return true;
}

static void write_number(FILE *out, double value)
{
    putc(',', out);
    if (isfinite(value))
        ppaml_write_real(out, value);
}

/* NULL leaves the field empty. */
static void write_text(FILE *out, const char *text)
{
    putc(',', out);
    if (text)
        ppaml_csv_text(out, text);
}

/* `thread` is PPAML_NONE for what belongs to the whole process. */
static void write_origin(const struct writer *writer, const struct ppaml_process_info *process,
                         uint32_t thread, const char *name)
{
    ppaml_csv_text(writer->out, process->name);
    write_text(writer->out,
               thread == PPAML_NONE ? NULL : writer->trace->threads.items[thread].name);
    putc(',', writer->out);
    if (thread != PPAML_NONE)
        ppaml_write_integer(writer->out, ppaml_thread_id(writer->trace, thread));
    write_text(writer->out, name);
}

static void write_rank_and_host(FILE *out, const struct ppaml_process_info *process)
{
    write_number(out, process->has_rank ? (double)process->rank : NAN);
    write_text(out, process->host);
}

static int end_row(FILE *out, const char *kind, double value)
{
    write_text(out, kind);
    write_number(out, value);
    putc('\n', out);
    return ferror(out) ? ppaml_fail(EIO, "cannot write the export") : 0;
}

/* The rest of the row of a value or a mark. */
static int write_moment(const struct writer *writer, const struct ppaml_process_info *process,
                        int64_t ns, const char *kind, double value)
{
    fputs(",,,,", writer->out);
    write_number(writer->out, (double)ns);
    for (size_t i = 0; i < writer->trace->metrics.count; i++)
        fputs(",,", writer->out);
    putc(',', writer->out);
    write_rank_and_host(writer->out, process);
    fputs(",,", writer->out);
    return end_row(writer->out, kind, value);
}

static void *start(void *context, const struct ppaml_current_thread *current, size_t slot)
{
    const struct ppaml_export *export = context;
    const struct writer writer = {
        .trace = export->trace, .current = current, .out = export->out, .slot = slot};
    struct writer *state = write_headings(&writer) ? malloc(sizeof *state) : NULL;
    if (state)
        *state = writer;
    return state;
}

static int enter(void *state, struct ppaml_call *call, const struct ppaml_call *parent)
{
    struct writer *writer = state;
    uint32_t path = ppaml_paths_extend(
        &writer->paths,
        parent->level ? (uint32_t)(uintptr_t)parent->tags[writer->slot] : PPAML_NONE, call->phase);
    call->tags[writer->slot] = (void *)(uintptr_t)path;
    return path == PPAML_NONE ? ppaml_fail_memory() : 0;
}

static int leave(void *state, const struct ppaml_call *call)
{
    struct writer *writer = state;
    const struct ppaml_trace *trace = writer->trace;
    const struct ppaml_process_info *process = ppaml_process_of(trace, writer->current->thread);
    const char *path =
        ppaml_paths_text(&writer->paths, trace, (uint32_t)(uintptr_t)call->tags[writer->slot]);
    if (!path)
        return ppaml_fail_memory();
    FILE *out = writer->out;
    write_origin(writer, process, writer->current->thread, trace->phases.items[call->phase].name);
    write_number(out, call->level);
    write_number(out, call->depth);
    putc(',', out);
    if (call->flags & PPAML_CALL_SIZED)
        ppaml_write_integer(out, call->size);
    write_number(out, (call->flags & PPAML_CALL_UNFINISHED) != 0);
    write_number(out, (double)call->start_ns);
    for (size_t i = 0; i < trace->metrics.count; i++) {
        write_number(out, call->costs[i].inclusive);
        write_number(out, call->costs[i].exclusive);
    }
    write_number(out, ppaml_call_is_open_ended(call));
    write_rank_and_host(out, process);
    write_text(out, path);
    write_number(out, ppaml_call_has_index(call, process) ? (double)call->index : NAN);
    return end_row(out, call->flags & PPAML_CALL_SPAN ? "span" : "call", NAN);
}

static int write_value(void *state, uint32_t number, int64_t ns, double value)
{
    const struct writer *writer = state;
    const struct ppaml_process_info *process =
        ppaml_process_of(writer->trace, writer->current->thread);
    write_origin(writer, process, writer->current->thread, writer->trace->values.items[number]);
    return write_moment(writer, process, ns, "value", value);
}

static int merge(void *context, void *state)
{
    (void)context;
    struct writer *writer = state;
    int status = 0;
    for (size_t i = 0; i < writer->trace->marks.count && !status; i++) {
        const struct ppaml_mark_info *mark = &writer->trace->marks.items[i];
        const struct ppaml_process_info *process = &writer->trace->processes.items[mark->process];
        write_origin(writer, process, PPAML_NONE, mark->text);
        status = write_moment(writer, process, mark->ns, "mark", NAN);
    }
    ppaml_paths_free(&writer->paths);
    free(writer);
    return status;
}

struct ppaml_consumer ppaml_export_csv(struct ppaml_export *export)
{
    return (struct ppaml_consumer){.context = export,
                                   .start = start,
                                   .enter = enter,
                                   .leave = leave,
                                   .value = write_value,
                                   .merge = merge};
}
