/* One row for each call, span, value and mark. */
#include "output/export.h"

#include "analysis/paths.h"
#include "base/error.h"
#include "output/call_table.h"

#include <stdlib.h>

struct writer {
    const struct ppaml_current_thread *current;
    FILE *out;
    size_t slot;
    struct ppaml_paths paths;
    struct ppaml_call_table calls;
    struct ppaml_cell *cells;
};

static void free_writer(struct writer *writer)
{
    ppaml_paths_free(&writer->paths);
    ppaml_call_table_close(&writer->calls);
    free(writer->cells);
    free(writer);
}

static void *start(void *context, const struct ppaml_current_thread *current, size_t slot)
{
    const struct ppaml_export *export = context;
    struct writer *writer = malloc(sizeof *writer);
    if (!writer)
        return NULL;
    *writer = (struct writer){current, export->out, slot, .calls.trace = export->trace};
    if (ppaml_call_table_open(&writer->calls) == 0 &&
        (writer->cells = calloc(writer->calls.table.column_count, sizeof *writer->cells)) &&
        ppaml_table_write_csv_line(&writer->calls.table, NULL, writer->out, false) == 0)
        return writer;
    free_writer(writer);
    return NULL;
}

static int write_row(struct writer *writer)
{
    int status =
        ppaml_table_write_csv_line(&writer->calls.table, writer->cells, writer->out, false);
    memset(writer->cells, 0, writer->calls.table.column_count * sizeof *writer->cells);
    return ferror(writer->out) ? ppaml_fail(EIO, "cannot write the export") : status;
}

static int enter(void *state, struct ppaml_call *call, const struct ppaml_call *parent)
{
    struct writer *writer = state;
    return ppaml_paths_tag(&writer->paths, call, parent, writer->slot);
}

static int leave(void *state, const struct ppaml_call *call)
{
    struct writer *writer = state;
    const char *path =
        ppaml_paths_text(&writer->paths, writer->calls.trace, ppaml_path_of(call, writer->slot));
    if (!path)
        return ppaml_fail_memory();
    ppaml_call_table_fill(&writer->calls, call, writer->current->thread, path, writer->cells);
    return write_row(writer);
}

static int write_moment(struct writer *writer, struct ppaml_moment moment)
{
    ppaml_call_table_fill_moment(&writer->calls, &moment, writer->cells);
    return write_row(writer);
}

static int write_value(void *state, uint32_t number, int64_t ns, double value)
{
    struct writer *writer = state;
    const struct ppaml_trace *trace = writer->calls.trace;
    uint32_t thread = writer->current->thread;
    return write_moment(writer, (struct ppaml_moment){"value", trace->values.items[number],
                                                      trace->threads.items[thread].process, thread,
                                                      ns, value});
}

static int merge(void *context, void *state)
{
    const struct ppaml_trace *trace = ((const struct ppaml_export *)context)->trace;
    int status = 0;
    for (size_t i = 0; i < trace->marks.count && !status; i++) {
        const struct ppaml_mark_info *mark = &trace->marks.items[i];
        status = write_moment(state, (struct ppaml_moment){"mark", mark->text, mark->process,
                                                           PPAML_NONE, mark->ns, NAN});
    }
    free_writer(state);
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
