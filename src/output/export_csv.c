/* One row for each call. */
#include "output/export.h"

#include "base/error.h"
#include "output/csv.h"
#include "output/json.h"
#include "output/thread_id.h"

#include <math.h>
#include <stdlib.h>

struct writer {
    const struct ppaml_trace *trace;
    const struct ppaml_current_thread *current;
    FILE *out;
};

static bool write_headings(const struct writer *writer)
{
    fputs("process,thread,thread_id,phase,level,depth,size,unfinished,start_ns,duration_ns,"
          "exclusive_ns",
          writer->out);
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
    fputs(",at_least\n", writer->out);
    return true;
}

static void *start(void *context, const struct ppaml_current_thread *current, size_t slot)
{
    (void)slot;
    const struct ppaml_export *export = context;
    const struct writer writer = {export->trace, current, export->out};
    struct writer *state = write_headings(&writer) ? malloc(sizeof *state) : NULL;
    if (state)
        *state = writer;
    return state;
}

static void write_number(FILE *out, double value)
{
    putc(',', out);
    if (isfinite(value))
        ppaml_write_real(out, value);
}

static int leave(void *state, const struct ppaml_call *call)
{
    const struct writer *writer = state;
    const struct ppaml_trace *trace = writer->trace;
    const struct ppaml_thread_info *thread = &trace->threads.items[writer->current->thread];
    FILE *out = writer->out;
    ppaml_csv_text(out, trace->processes.items[thread->process].name);
    putc(',', out);
    ppaml_csv_text(out, thread->name);
    putc(',', out);
    ppaml_write_integer(out, ppaml_thread_id(trace, writer->current->thread));
    putc(',', out);
    ppaml_csv_text(out, trace->phases.items[call->phase].name);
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
    putc('\n', out);
    return ferror(out) ? ppaml_fail(EIO, "cannot write the export") : 0;
}

static int merge(void *context, void *state)
{
    (void)context;
    free(state);
    return 0;
}

struct ppaml_consumer ppaml_export_csv(struct ppaml_export *export)
{
    return (struct ppaml_consumer){
        .context = export, .start = start, .leave = leave, .merge = merge};
}
