#include "output/document.h"

#include "analysis/clock_order.h"
#include "analysis/coverage.h"

#include <stdlib.h>
#include <time.h>

static const char *const kind_names[] = {
    [PPAML_NOTE_FAULT] = "fault", [PPAML_NOTE_WARNING] = "warning", [PPAML_NOTE_REMARK] = "remark"};

struct date {
    char text[32];
};

static struct date date_of(const struct ppaml_trace *trace, const char *format)
{
    struct date date = {""};
    struct tm parts;
    time_t seconds = (time_t)(trace->date_ns / 1000000000);
    if (trace->date_ns && gmtime_r(&seconds, &parts))
        strftime(date.text, sizeof date.text, format, &parts);
    return date;
}

static void write_if_known(struct ppaml_json *json, const char *key, bool known, uint64_t value)
{
    if (known)
        ppaml_json_integer(json, key, value);
    else
        ppaml_json_null(json, key);
}

static void write_process(struct ppaml_json *json, const struct ppaml_process_info *process)
{
    ppaml_json_break_line(json);
    ppaml_json_open_object(json, NULL);
    ppaml_json_text(json, "name", process->name);
    write_if_known(json, "rank", process->has_rank, process->rank);
    write_if_known(json, "pid", process->pid, process->pid);
    ppaml_json_text(json, "host", process->host);
    ppaml_json_text(json, "command", process->command);
    ppaml_json_text(json, "cpu", process->cpu);
    ppaml_json_text(json, "clock", process->clock);
    ppaml_json_text(json, "clock_order", process->clock_order);
    write_if_known(json, "clock_error_ns", process->clock_error_ns, process->clock_error_ns);
    ppaml_json_text(json, "end", process->end);
    ppaml_json_integer(json, "dropped", process->dropped + process->interrupting);
    ppaml_json_integer(json, "refused", process->refused);
    ppaml_json_integer(json, "paused_calls", process->paused_calls);
    ppaml_json_integer(json, "deep_calls", process->deep_calls);
    ppaml_json_close_object(json);
}

static void write_description(struct ppaml_json *json, const struct ppaml_trace *trace)
{
    struct date date = date_of(trace, "%FT%TZ");
    ppaml_json_break_line(json);
    ppaml_json_open_object(json, "trace");
    ppaml_json_text(json, "creator", trace->creator);
    ppaml_json_text(json, "date", *date.text ? date.text : NULL);
    ppaml_json_integer(json, "length_ns", trace->length_ns);
    ppaml_json_integer(json, "threads", ppaml_trace_threads(trace));
    ppaml_json_integer(json, "calls", ppaml_trace_calls(trace));
    ppaml_json_real(json, "transition_ns", ppaml_trace_transition_cost(trace, PPAML_TIME));
    ppaml_json_open_object(json, "tags");
    for (size_t i = 0; i < trace->tags.count; i++)
        ppaml_json_text(json, trace->tags.items[i].key, trace->tags.items[i].value);
    ppaml_json_close_object(json);
    ppaml_json_open_array(json, "other_metrics");
    for (size_t i = 0; i < trace->other_metrics.count; i++)
        ppaml_json_text(json, NULL, trace->other_metrics.items[i]);
    ppaml_json_close_array(json);
    ppaml_json_open_array(json, "processes");
    for (size_t i = 0; i < trace->processes.count; i++)
        write_process(json, &trace->processes.items[i]);
    ppaml_json_close_array(json);
    ppaml_json_close_object(json);
}

static void write_mishaps(struct ppaml_json *json, const struct ppaml_trace *trace)
{
    ppaml_json_break_line(json);
    ppaml_json_open_array(json, "mishaps");
    for (size_t i = 0; i < trace->phases.count; i++) {
        const struct ppaml_phase_info *phase = &trace->phases.items[i];
        if (!ppaml_has_mishaps(phase))
            continue;
        ppaml_json_open_object(json, NULL);
        ppaml_json_text(json, "phase", phase->name);
        ppaml_json_integer(json, "unfinished", phase->mishaps.unfinished);
        ppaml_json_integer(json, "mismatches", phase->mishaps.mismatches);
        ppaml_json_integer(json, "overlaps", phase->mishaps.overlaps);
        ppaml_json_integer(json, "stray_stops", phase->mishaps.stray_stops);
        ppaml_json_close_object(json);
    }
    ppaml_json_close_array(json);
}

void ppaml_notes_write_json(struct ppaml_json *json, const struct ppaml_notes *notes)
{
    ppaml_json_break_line(json);
    ppaml_json_open_array(json, "notes");
    for (size_t i = 0; i < notes->count; i++) {
        ppaml_json_break_line(json);
        ppaml_json_open_object(json, NULL);
        ppaml_json_text(json, "kind", kind_names[notes->items[i].kind]);
        ppaml_json_text(json, "text", notes->items[i].text);
        ppaml_json_close_object(json);
    }
    ppaml_json_close_array(json);
}

void ppaml_heading_write_json(struct ppaml_json *json, const struct ppaml_trace *trace,
                              const struct ppaml_notes *notes)
{
    ppaml_json_integer(json, "schema", PPAML_JSON_SCHEMA);
    ppaml_json_flag(json, "complete", trace->complete);
    ppaml_json_flag(json, "totals_complete", trace->totals_complete);
    ppaml_json_flag(json, "timeline_complete", ppaml_timeline_is_complete(trace));
    ppaml_json_open_array(json, "counters");
    for (size_t i = PPAML_FIRST_COUNTER; i < trace->metrics.count; i++)
        ppaml_json_text(json, NULL, trace->metrics.items[i].name);
    ppaml_json_close_array(json);
    write_description(json, trace);
    write_mishaps(json, trace);
    ppaml_notes_write_json(json, notes);
}

static void print_tags(const struct ppaml_terminal *terminal, const struct ppaml_trace *trace)
{
    char *line = NULL;
    size_t size;
    FILE *list = trace->tags.count ? open_memstream(&line, &size) : NULL;
    for (size_t i = 0; list && i < trace->tags.count; i++)
        fprintf(list, "%s%s=%s", i ? ", " : "", trace->tags.items[i].key,
                trace->tags.items[i].value);
    if (list && fclose(list) == 0)
        ppaml_terminal_paragraph(terminal, line, 0);
    free(line);
}

void ppaml_heading_print(const struct ppaml_terminal *terminal, const struct ppaml_trace *trace)
{
    size_t processes = trace->processes.count, threads = ppaml_trace_threads(trace);
    const char *command = processes ? trace->processes.items[0].command : NULL;
    ppaml_terminal_style(terminal, PPAML_STYLE_BOLD);
    ppaml_terminal_text(terminal->out, command ? command : trace->path, terminal->width);
    ppaml_terminal_style(terminal, PPAML_STYLE_PLAIN);
    putc('\n', terminal->out);

    char clock[32] = "", line[256];
    const char *order = ppaml_trace_clock_order(trace);
    if (order)
        snprintf(clock, sizeof clock, ", %s clock", order);
    snprintf(line, sizeof line, "%s%s, %zu process%s, %zu thread%s, %s call%s%s",
             date_of(trace, "%F %R UTC, ").text,
             ppaml_readable_real((double)trace->length_ns, PPAML_UNIT_NS).text, processes,
             processes == 1 ? "" : "es", threads, ppaml_plural(threads),
             ppaml_readable_integer(ppaml_trace_calls(trace)).text,
             ppaml_plural(ppaml_trace_calls(trace)), clock);
    ppaml_terminal_paragraph(terminal, line, 0);
    print_tags(terminal, trace);
    putc('\n', terminal->out);
}

void ppaml_notes_print(const struct ppaml_terminal *terminal, const struct ppaml_notes *notes)
{
    static const enum ppaml_style styles[] = {[PPAML_NOTE_FAULT] = PPAML_STYLE_BAD,
                                              [PPAML_NOTE_WARNING] = PPAML_STYLE_WARNING,
                                              [PPAML_NOTE_REMARK] = PPAML_STYLE_PLAIN};
    for (size_t i = 0; i < notes->count; i++) {
        ppaml_terminal_style(terminal, styles[notes->items[i].kind]);
        int indent = fprintf(terminal->out, "%s: ", kind_names[notes->items[i].kind]);
        ppaml_terminal_style(terminal, PPAML_STYLE_PLAIN);
        ppaml_terminal_paragraph(terminal, notes->items[i].text, indent > 0 ? (size_t)indent : 0);
    }
}

static int write_json(const struct ppaml_document *document, FILE *out)
{
    struct ppaml_json json = {.out = out};
    ppaml_json_open_object(&json, NULL);
    if (document->trace) {
        ppaml_heading_write_json(&json, document->trace, document->notes);
    } else {
        ppaml_json_integer(&json, "schema", PPAML_JSON_SCHEMA);
        ppaml_notes_write_json(&json, document->notes);
    }
    ppaml_json_break_line(&json);
    int status = ppaml_table_write_json(document->table, &json, "rows");
    if (document->extend_json)
        document->extend_json(document->table->context, &json);
    ppaml_json_close_object(&json);
    putc('\n', out);
    return status;
}

static int write_for_people(const struct ppaml_document *document, FILE *out)
{
    struct ppaml_terminal terminal = ppaml_terminal_of(out);
    if (document->trace)
        ppaml_heading_print(&terminal, document->trace);
    int status = ppaml_table_write_aligned(document->table, &terminal);
    if (document->draw)
        document->draw(document->table->context, &terminal);
    if (document->notes->count)
        putc('\n', out);
    ppaml_notes_print(&terminal, document->notes);
    return status;
}

int ppaml_document_write(const struct ppaml_document *document, enum ppaml_format format, FILE *out,
                         FILE *aside)
{
    if (format == PPAML_FORMAT_JSON)
        return write_json(document, out);
    if (format == PPAML_FORMAT_TABLE)
        return write_for_people(document, out);
    struct ppaml_terminal terminal = ppaml_terminal_of(aside);
    ppaml_notes_print(&terminal, document->notes);
    return ppaml_table_write_csv(document->table, out);
}
