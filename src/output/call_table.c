#include "output/call_table.h"

#include "base/error.h"
#include "base/trace_names.h"
#include "output/document.h"
#include "output/thread_id.h"

#include <stdlib.h>

/* In the order of their names in trace_names.h. Each counter has two columns between these groups.
 */
enum {
    PROCESS,
    THREAD,
    THREAD_ID,
    PHASE,
    LEVEL,
    DEPTH,
    SIZE,
    UNFINISHED,
    START,
    DURATION,
    EXCLUSIVE,
    FIRST_COLUMNS
};
enum {
    AT_LEAST,
    RANK,
    HOST,
    PATH,
    INDEX,
    KIND,
    VALUE,
    CLIPPED,
    LAST_FIELDS,
    SHOWN_START = LAST_FIELDS,
    REMARK,
    LAST_COLUMNS
};

static size_t last_columns_at(const struct ppaml_trace *trace)
{
    return FIRST_COLUMNS + 2 * (trace->metrics.count - PPAML_FIRST_COUNTER);
}

static void fill_origin(const struct ppaml_trace *trace, uint32_t process_index, uint32_t thread,
                        struct ppaml_cell *cells)
{
    const struct ppaml_process_info *process = &trace->processes.items[process_index];
    struct ppaml_cell *last = cells + last_columns_at(trace);
    cells[PROCESS] = ppaml_cell_text(process->name);
    if (thread != PPAML_NONE) {
        cells[THREAD] = ppaml_cell_text(trace->threads.items[thread].name);
        cells[THREAD_ID] = ppaml_cell_integer(ppaml_thread_id(trace, thread));
    }
    if (process->has_rank)
        last[RANK] = ppaml_cell_integer(process->rank);
    last[HOST] = ppaml_cell_text(process->host);
}

void ppaml_call_table_fill_moment(const struct ppaml_call_table *calls,
                                  const struct ppaml_moment *moment, struct ppaml_cell *cells)
{
    struct ppaml_cell *last = cells + last_columns_at(calls->trace);
    fill_origin(calls->trace, moment->process, moment->thread, cells);
    cells[PHASE] = ppaml_cell_text(moment->name);
    cells[START] = ppaml_cell_real((double)moment->ns);
    last[KIND] = ppaml_cell_text(moment->kind);
    last[VALUE] = ppaml_cell_real(moment->value);
}

void ppaml_call_table_fill(struct ppaml_call_table *calls, const struct ppaml_call *call,
                           uint32_t thread, const char *path, struct ppaml_cell *cells)
{
    const struct ppaml_trace *trace = calls->trace;
    struct ppaml_cell *last = cells + last_columns_at(trace);
    fill_origin(trace, trace->threads.items[thread].process, thread, cells);
    cells[PHASE] = ppaml_cell_text(trace->phases.items[call->phase].name);
    cells[LEVEL] = ppaml_cell_integer(call->level);
    if (call->depth)
        cells[DEPTH] = ppaml_cell_integer(call->depth);
    if (call->flags & PPAML_CALL_SIZED)
        cells[SIZE] = ppaml_cell_integer(call->size);
    cells[UNFINISHED] = ppaml_cell_integer((call->flags & PPAML_CALL_UNFINISHED) != 0);
    cells[START] = ppaml_cell_real((double)call->start_ns);
    for (size_t i = 0; i < trace->metrics.count; i++) {
        cells[DURATION + 2 * i] = ppaml_cell_real(call->costs[i].inclusive);
        cells[EXCLUSIVE + 2 * i] = ppaml_cell_real(call->costs[i].exclusive);
    }
    last[AT_LEAST] = ppaml_cell_integer(cells[DURATION].at_least = ppaml_call_is_open_ended(call));
    last[PATH] = ppaml_cell_text(path);
    if (ppaml_call_has_index(call, ppaml_process_of(trace, thread)))
        last[INDEX] = ppaml_cell_integer(call->index);
    last[KIND] = ppaml_cell_text(call->flags & PPAML_CALL_SPAN ? "span" : "call");
    last[CLIPPED] = ppaml_cell_integer((call->flags & PPAML_CALL_CLIPPED) != 0);
}

static const char *remark_on(const struct ppaml_call_table *calls,
                             const struct ppaml_listed_call *listed)
{
    bool is_clipped = listed->call->flags & PPAML_CALL_CLIPPED;
    if (!(listed->call->flags & PPAML_CALL_UNFINISHED))
        return is_clipped ? "clipped" : "";
    /* Only the slowest calls are in the totals too, which know how they ended. */
    if (ppaml_process_of(calls->trace, listed->thread)->left_off && !calls->list->slowest)
        return is_clipped ? "clipped, no end shown" : "no end shown";
    return is_clipped ? "clipped, never ended" : "never ended";
}

static void fill_listed(void *context, size_t row, struct ppaml_cell *cells)
{
    struct ppaml_call_table *calls = context;
    const struct ppaml_listed_call *listed = &calls->list->calls.items[row];
    struct ppaml_cell *last = cells + last_columns_at(calls->trace);
    ppaml_call_table_fill(calls, listed->call, listed->thread, listed->path, cells);
    snprintf(calls->start, sizeof calls->start, "%.9f s", (double)listed->call->start_ns / 1e9);
    last[SHOWN_START] = ppaml_cell_text(calls->start);
    last[REMARK] = ppaml_cell_text(remark_on(calls, listed));
}

static void show(struct ppaml_column *column, const char *heading, enum ppaml_unit unit,
                 unsigned spare)
{
    *column = (struct ppaml_column){{column->field[0]}, heading, unit, spare};
}

static void choose_headings(const struct ppaml_call_table *calls)
{
    const struct ppaml_trace *trace = calls->trace;
    struct ppaml_column *first = calls->columns, *last = first + last_columns_at(trace);
    uint32_t flags = 0;
    for (size_t i = 0; i < calls->table.row_count; i++)
        flags |= calls->list->calls.items[i].call->flags;
    show(&first[PROCESS], trace->processes.count > 1 ? "process" : NULL, PPAML_UNIT_TEXT, 1);
    show(&first[THREAD], trace->threads.count > trace->processes.count ? "thread" : NULL,
         PPAML_UNIT_TEXT, 1);
    show(&first[PHASE], "phase", PPAML_UNIT_TEXT, 0);
    show(&first[SIZE], flags & PPAML_CALL_SIZED ? "size" : NULL, PPAML_UNIT_EXACT, 2);
    show(&first[DURATION], "duration", PPAML_UNIT_NS, 0);
    show(&first[EXCLUSIVE], "exclusive", PPAML_UNIT_NS, 1);
    for (size_t i = PPAML_FIRST_COUNTER; i < trace->metrics.count; i++)
        show(&first[DURATION + 2 * i], trace->metrics.items[i].name,
             ppaml_unit_of(&trace->metrics.items[i]), 2);
    show(&last[INDEX], "index", PPAML_UNIT_EXACT, 3);
    show(&last[SHOWN_START], "start", PPAML_UNIT_EXACT, 0);
    show(&last[REMARK], flags & PPAML_CALL_PARTIAL ? "remark" : NULL, PPAML_UNIT_TEXT, 0);
    show(&last[PATH], "path", PPAML_UNIT_TEXT, 1);
}

int ppaml_call_table_open(struct ppaml_call_table *calls)
{
    static const char *const first[FIRST_COLUMNS] = {PPAML_CSV_FIRST_COLUMNS},
                             *const last[LAST_FIELDS] = {PPAML_CSV_LAST_COLUMNS};
    const struct ppaml_trace *trace = calls->trace;
    size_t count = last_columns_at(trace) + LAST_COLUMNS;
    struct ppaml_column *column = calls->columns = calloc(count, sizeof *column);
    if (!column)
        return ppaml_fail_memory();
    for (size_t i = 0; i < FIRST_COLUMNS; i++)
        column++->field[0] = first[i];
    for (size_t i = PPAML_FIRST_COUNTER; i < trace->metrics.count; i++) {
        char *name = NULL;
        if (asprintf(&name, "%s.exclusive", trace->metrics.items[i].name) < 0)
            return ppaml_fail_memory();
        uint32_t number = ppaml_intern_add_text(&calls->field_names, name);
        free(name);
        if (number == PPAML_INTERN_NONE)
            return ppaml_fail_memory();
        column++->field[0] = trace->metrics.items[i].name;
        column++->field[0] = calls->field_names.keys.items[number].bytes;
    }
    for (size_t i = 0; i < LAST_FIELDS; i++)
        column++->field[0] = last[i];
    calls->table =
        (struct ppaml_table){calls->columns, count, calls->list ? calls->list->calls.count : 0,
                             fill_listed,    NULL,  calls};
    choose_headings(calls);
    return 0;
}

void ppaml_call_table_close(struct ppaml_call_table *calls)
{
    free(calls->columns);
    ppaml_intern_free(&calls->field_names);
}
