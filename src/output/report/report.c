#include "output/report/report.h"

#include "base/error.h"
#include "output/document.h"
#include "output/picture.h"
#include "output/report/cells.h"
#include "output/report/columns.h"

#include <stdlib.h>

static void fill(void *context, size_t row, struct ppaml_cell *cells)
{
    struct ppaml_report *report = context;
    for (size_t i = 0; i < report->columns.count; i++) {
        if (!cells[i].unwanted)
            cells[i] = ppaml_report_cell(report, report->rows.items[row], report->sources.items[i]);
    }
}

static void extend_json(void *context, size_t row, struct ppaml_json *json)
{
    const struct ppaml_report *report = context;
    if (report->profile->trace->metrics.count == PPAML_FIRST_COUNTER) {
        ppaml_json_open_object(json, "counters");
        ppaml_json_close_object(json);
    }
    if (report->histogram)
        ppaml_histogram_write_json(json, "histogram", &report->rows.items[row]->durations);
}

static int choose_rows(struct ppaml_report *report)
{
    const struct ppaml_profile *profile = report->profile;
    for (size_t i = 0; i < profile->rows.count; i++) {
        struct ppaml_row *row = profile->rows.items[i];
        /* A gap in a bounded timeline may hide most of the time, and then there are no shares. */
        bool may_be_unknown =
            profile->trace->lacks_calls && !profile->trace->phases.items[row->key.phase].is_span;
        double exclusive_ns = row->costs[PPAML_TIME].exclusive;
        report->total_ns += may_be_unknown ? exclusive_ns : fmax(exclusive_ns, 0);
        if (report->chosen_phases && !report->chosen_phases[row->key.phase])
            continue;
        if (!PPAML_APPEND(&report->rows, row) ||
            (ppaml_report_has_spreads(report) && !ppaml_report_add_to_spread(report, row)))
            return ppaml_fail_memory();
    }
    return 0;
}

static int keep_top(struct ppaml_report *report)
{
    if (!report->top || report->rows.count <= report->top)
        return 0;
    int status =
        ppaml_rows_keep_top(report->rows.items, report->rows.count, report->top, report->order);
    report->rows_below_top = report->rows.count - report->top;
    report->rows.count = report->top;
    return status;
}

int ppaml_report_open(struct ppaml_report *report)
{
    report->status = choose_rows(report) ?: keep_top(report);
    ppaml_report_choose_columns(report);
    report->table = (struct ppaml_table){report->columns.items, report->columns.count,
                                         report->rows.count,    fill,
                                         extend_json,           report};
    return report->status;
}

void ppaml_report_close(struct ppaml_report *report)
{
    free(report->rows.items);
    free(report->columns.items);
    free(report->sources.items);
    free(report->spreads.items);
    free(report->spread_index.slots);
}

static void print_title(struct ppaml_report *report, const struct ppaml_row *row,
                        const struct ppaml_terminal *terminal)
{
    char title[512] = "";
    for (size_t i = 0; report->sources.items[i].content != CALLS; i++) {
        const char *heading = report->columns.items[i].heading;
        struct ppaml_cell cell = ppaml_report_cell(report, row, report->sources.items[i]);
        size_t used = strlen(title);
        if (heading && cell.kind != PPAML_CELL_ABSENT)
            snprintf(title + used, sizeof title - used, "%s%s %s", used ? ", " : "", heading,
                     cell.kind == PPAML_CELL_TEXT ? cell.text
                                                  : ppaml_readable_integer(cell.integer).text);
    }
    ppaml_picture_title(terminal, title);
}

void ppaml_report_draw_histograms(void *context, const struct ppaml_terminal *terminal)
{
    struct ppaml_report *report = context;
    for (size_t i = 0; i < report->rows.count; i++) {
        const struct ppaml_row *row = report->rows.items[i];
        print_title(report, row, terminal);
        ppaml_histogram_draw(terminal, &row->durations);
        if (row->unfinished)
            fprintf(terminal->out, "  Left out: %s unfinished call%s\n",
                    ppaml_readable_integer(row->unfinished).text, ppaml_plural(row->unfinished));
    }
}
