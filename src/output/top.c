#include "output/top.h"

#include "base/error.h"

#include <stdlib.h>

void ppaml_top_memory_free(struct ppaml_top_memory *memory)
{
    ppaml_intern_free(&memory->phases);
    free(memory->sums.items);
}

/* ---- Phases ---- */

struct recent_row {
    const char *phase;
    struct ppaml_top_sums recent, all;
};

struct recent {
    struct recent_row *rows;
    double seconds, exclusive_ns;
};

static int busier_first(const void *left, const void *right)
{
    const struct recent_row *a = left, *b = right;
    double difference = a->recent.exclusive_ns - b->recent.exclusive_ns;
    return difference > 0 ? -1 : difference < 0 ? 1 : strcmp(a->phase, b->phase);
}

static void fill_recent(void *context, size_t index, struct ppaml_cell *cells)
{
    const struct recent *recent = context;
    const struct recent_row *row = &recent->rows[index];
    *cells++ = ppaml_cell_text(row->phase);
    *cells++ = ppaml_cell_real(100 * row->recent.exclusive_ns / recent->exclusive_ns);
    *cells++ = ppaml_cell_real(row->recent.calls / recent->seconds);
    *cells++ = ppaml_cell_real(row->recent.inclusive_ns);
    *cells++ = ppaml_cell_real(row->recent.exclusive_ns);
    *cells++ = ppaml_cell_integer((uint64_t)row->all.calls);
    *cells = ppaml_cell_real(row->all.inclusive_ns);
}

static bool compare_with_memory(const struct ppaml_profile *phases, struct ppaml_top_memory *memory,
                                struct recent *recent)
{
    for (size_t i = 0; i < phases->rows.count; i++) {
        const struct ppaml_row *row = phases->rows.items[i];
        const char *name = phases->trace->phases.items[row->key.phase].name;
        uint32_t number = ppaml_intern_add_text(&memory->phases, name);
        if (number == PPAML_INTERN_NONE || !PPAML_RESERVE(&memory->sums, number + (size_t)1))
            return false;
        struct ppaml_top_sums *before = &memory->sums.items[number];
        struct ppaml_top_sums all = {(double)ppaml_row_all_calls(row),
                                     row->costs[PPAML_TIME].inclusive,
                                     row->costs[PPAML_TIME].exclusive};
        recent->rows[i] = (struct recent_row){name,
                                              {fdim(all.calls, before->calls),
                                               fdim(all.inclusive_ns, before->inclusive_ns),
                                               fdim(all.exclusive_ns, before->exclusive_ns)},
                                              all};
        recent->exclusive_ns += recent->rows[i].recent.exclusive_ns;
        *before = all;
    }
    return true;
}

int ppaml_top_write_recent(const struct ppaml_profile *phases, struct ppaml_top_memory *memory,
                           double seconds, const struct ppaml_terminal *terminal, size_t lines)
{
    static const struct ppaml_column columns[] = {
        {{NULL}, "phase", PPAML_UNIT_TEXT, 0},      {{NULL}, "share", PPAML_UNIT_PERCENT, 0},
        {{NULL}, "calls/s", PPAML_UNIT_AMOUNT, 0},  {{NULL}, "inclusive", PPAML_UNIT_NS, 1},
        {{NULL}, "exclusive", PPAML_UNIT_NS, 1},    {{NULL}, "all calls", PPAML_UNIT_EXACT, 2},
        {{NULL}, "all inclusive", PPAML_UNIT_NS, 2}};
    struct recent recent = {calloc(phases->rows.count + 1, sizeof *recent.rows), seconds, 0};
    int status =
        recent.rows && compare_with_memory(phases, memory, &recent) ? 0 : ppaml_fail_memory();
    if (!status) {
        qsort(recent.rows, phases->rows.count, sizeof *recent.rows, busier_first);
        struct ppaml_table table = {
            columns, PPAML_LENGTH(columns), MIN(phases->rows.count, lines), fill_recent, NULL,
            &recent};
        status = ppaml_table_write_aligned(&table, terminal);
    }
    free(recent.rows);
    return status;
}

/* ---- Threads ---- */

struct stack {
    const struct ppaml_open_call_info *outermost, *innermost;
};

struct stacks {
    const struct ppaml_trace *trace;
    PPAML_ARRAY(struct stack) all;
    char callers[512];
};

static int longer_first(const void *left, const void *right)
{
    const struct stack *a = left, *b = right;
    return (a->innermost->ns < b->innermost->ns) - (a->innermost->ns > b->innermost->ns);
}

/* Such as "fib x12 (3 ms), main (5 s)": a run of one phase has the time of its outermost call. */
static const char *list_callers(struct stacks *stacks, struct stack stack)
{
    size_t used = 0;
    stacks->callers[0] = '\0';
    for (size_t left = (size_t)(stack.innermost - stack.outermost);
         left && used < sizeof stacks->callers;) {
        const struct ppaml_open_call_info *call = &stack.outermost[--left];
        size_t run = 1;
        for (; left && call[-1].phase == call->phase; left--, call--)
            run++;
        char times[24] = "";
        if (run > 1)
            sprintf(times, " x%zu", run);
        used +=
            (size_t)snprintf(stacks->callers + used, sizeof stacks->callers - used, "%s%s%s (%s)",
                             used ? ", " : "", stacks->trace->phases.items[call->phase].name, times,
                             ppaml_readable_real((double)call->ns, PPAML_UNIT_NS).text);
    }
    return stacks->callers;
}

static void fill_thread(void *context, size_t index, struct ppaml_cell *cells)
{
    struct stacks *stacks = context;
    const struct ppaml_trace *trace = stacks->trace;
    const struct ppaml_open_call_info *call = stacks->all.items[index].innermost;
    *cells++ = ppaml_cell_text(ppaml_process_of(trace, call->thread)->name);
    *cells++ = ppaml_cell_text(trace->threads.items[call->thread].name);
    *cells++ = ppaml_cell_text(trace->phases.items[call->phase].name);
    *cells++ = ppaml_cell_real((double)call->ns);
    *cells = ppaml_cell_text(list_callers(stacks, stacks->all.items[index]));
}

int ppaml_top_write_threads(const struct ppaml_trace *trace, const struct ppaml_open_calls *open,
                            const struct ppaml_terminal *terminal, size_t lines)
{
    const struct ppaml_column columns[] = {
        {{NULL}, trace->processes.count > 1 ? "process" : NULL, PPAML_UNIT_TEXT, 0},
        {{NULL}, "thread", PPAML_UNIT_TEXT, 0},
        {{NULL}, "is in", PPAML_UNIT_TEXT, 0},
        {{NULL}, "for", PPAML_UNIT_NS, 0},
        {{NULL}, "within", PPAML_UNIT_TEXT, 0}};
    struct stacks stacks = {.trace = trace};
    for (size_t first = 0, i = 0; i < open->count; i++) {
        if (i + 1 < open->count && open->items[i + 1].thread == open->items[i].thread)
            continue;
        if (!PPAML_APPEND(&stacks.all, ((struct stack){&open->items[first], &open->items[i]}))) {
            free(stacks.all.items);
            return ppaml_fail_memory();
        }
        first = i + 1;
    }
    if (!stacks.all.count) {
        fputs("No thread is in a call.\n", terminal->out);
        return 0;
    }
    qsort(stacks.all.items, stacks.all.count, sizeof *stacks.all.items, longer_first);
    struct ppaml_table table = {
        columns, PPAML_LENGTH(columns), MIN(stacks.all.count, lines), fill_thread, NULL, &stacks};
    int status = ppaml_table_write_aligned(&table, terminal);
    if (stacks.all.count > lines)
        fprintf(terminal->out, "and %zu more; `ppaml-trace top --once` shows all\n",
                stacks.all.count - lines);
    free(stacks.all.items);
    return status;
}

void ppaml_top_write_json(const struct ppaml_trace *trace, const struct ppaml_open_calls *open,
                          struct ppaml_json *json)
{
    ppaml_json_break_line(json);
    ppaml_json_open_array(json, "threads");
    for (size_t thread = 0, next = 0; thread < trace->threads.count; thread++) {
        ppaml_json_break_line(json);
        ppaml_json_open_object(json, NULL);
        ppaml_json_text(json, "process", ppaml_process_of(trace, thread)->name);
        ppaml_json_text(json, "thread", trace->threads.items[thread].name);
        ppaml_json_open_array(json, "open");
        for (; next < open->count && open->items[next].thread == thread; next++) {
            ppaml_json_open_object(json, NULL);
            ppaml_json_text(json, "phase", trace->phases.items[open->items[next].phase].name);
            ppaml_json_integer(json, "open_ns", open->items[next].ns);
            ppaml_json_close_object(json);
        }
        ppaml_json_close_array(json);
        ppaml_json_close_object(json);
    }
    ppaml_json_close_array(json);
}
