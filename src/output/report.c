#include "output/report.h"

#include "base/error.h"
#include "output/document.h"
#include "output/picture.h"
#include "output/thread_id.h"

#include <stdlib.h>
#include <sys/param.h>

/* The order in which a narrow terminal loses columns, last first. */
enum spare {
    KEPT,
    COUNTERS,
    PERCENTILES,
    DETAILS,
    EXCLUSIVE_COUNTERS,
    EXTREMES
};

enum content {
    PHASE,
    TREE,
    PATH,
    PATH_LENGTH,
    KEY,
    THREAD,
    THREAD_ID,
    PROCESS,
    RANK,
    HOST,
    CALLS,
    UNFINISHED,
    UNCOUNTED,
    AT_LEAST,
    POOLED,
    SPAN,
    SIZE_TOTAL,
    SIZE_RATE,
    INCLUSIVE,
    EXCLUSIVE,
    SHARE,
    FROM_MEAN,
    IMBALANCE,
    OVERHEAD,
    OVERHEAD_SHARE,
    DOMINATED,
    PERCENTILE,
    RATE
};

struct ppaml_report_source {
    enum content content;
    size_t index; /* the metric, percentile or rate */
};

/* A phase's inclusive time over its threads or processes. */
struct ppaml_spread {
    double rows, sum, max;
};

static const char *phase_name(const struct ppaml_report *report, const struct ppaml_row *row)
{
    return report->profile->trace->phases.items[row->phase].name;
}

static size_t path_bytes(const struct ppaml_report *report, const struct ppaml_row *row)
{
    size_t bytes = 0;
    for (; row; row = ppaml_row_parent(row))
        bytes += strlen(phase_name(report, row)) + 1;
    return bytes;
}

static const char *path_of(struct ppaml_report *report, const struct ppaml_row *row)
{
    char *at = report->path.items + report->path.count;
    for (char after = '\0'; row; row = ppaml_row_parent(row), after = '/') {
        size_t length = strlen(phase_name(report, row));
        *--at = after;
        at = memcpy(at - length, phase_name(report, row), length);
    }
    return at;
}

static const struct ppaml_process_info *process_of(const struct ppaml_report *report,
                                                   const struct ppaml_row *row)
{
    const struct ppaml_trace *trace = report->profile->trace;
    return report->profile->by == PPAML_BY_THREAD ? ppaml_process_of(trace, row->key)
                                                  : &trace->processes.items[row->key];
}

static struct ppaml_cell tree_cell(struct ppaml_report *report, const struct ppaml_row *row)
{
    if (report->chosen_phases)
        return ppaml_cell_text(path_of(report, row));
    struct ppaml_cell cell = ppaml_cell_text(phase_name(report, row));
    cell.indent = 2 * (row->path_length - 1);
    return cell;
}

static struct ppaml_cell overhead_cell(struct ppaml_report *report, const struct ppaml_row *row,
                                       enum content content)
{
    double share = ppaml_row_overhead_share(row, report->compensated);
    bool dominant = share >= PPAML_DOMINANT_SHARE;
    if (isnan(share))
        return (struct ppaml_cell){0};
    if (content == DOMINATED)
        return ppaml_cell_flag(dominant);
    snprintf(report->overhead, sizeof report->overhead, "%s%.0f%%", dominant ? "! " : "",
             100 * share);
    struct ppaml_cell cell = ppaml_cell_text(report->overhead);
    cell.style = dominant ? PPAML_STYLE_WARNING : PPAML_STYLE_PLAIN;
    return cell;
}

static struct ppaml_cell bound_cell(double value, bool at_least)
{
    struct ppaml_cell cell = ppaml_cell_real(value);
    cell.at_least = at_least;
    return cell;
}

static double percent_above_mean(const struct ppaml_spread *spread, double value)
{
    return 100 * (value * spread->rows / spread->sum - 1);
}

static struct ppaml_cell cell_of(struct ppaml_report *report, const struct ppaml_row *row,
                                 struct ppaml_report_source source)
{
    const struct ppaml_thread_info *threads = report->profile->trace->threads.items;
    const struct ppaml_spread *spread = &report->spreads[row->phase];
    const struct ppaml_cell absent = {0};
    bool open_ended = row->open_ended > 0;
    switch (source.content) {
    case PHASE:
        return ppaml_cell_text(phase_name(report, row));
    case TREE:
        return tree_cell(report, row);
    case PATH:
        return ppaml_cell_text(path_of(report, row));
    case PATH_LENGTH:
        return ppaml_cell_integer(row->path_length);
    case KEY:
        return row->unsized || row->pooled ? absent : ppaml_cell_integer(row->key);
    case POOLED:
        return ppaml_cell_flag(row->pooled);
    case SPAN:
        return ppaml_cell_flag(report->profile->trace->phases.items[row->phase].is_span);
    case SIZE_TOTAL:
        return row->sized_calls ? ppaml_cell_real(row->size_total) : absent;
    case SIZE_RATE:
        /* Nested calls' sizes would count the same work again. */
        return row->sized_calls == ppaml_row_calls(row) && !row->recursive && !row->unfinished
                   ? ppaml_cell_real(1e9 * row->size_total / row->costs[PPAML_TIME].inclusive)
                   : absent;
    case THREAD:
        return ppaml_cell_text(threads[row->key].name);
    case THREAD_ID:
        return ppaml_cell_integer(ppaml_thread_id(report->profile->trace, row->key));
    case PROCESS:
        return ppaml_cell_text(process_of(report, row)->name);
    case RANK:
        return process_of(report, row)->has_rank ? ppaml_cell_integer(process_of(report, row)->rank)
                                                 : absent;
    case HOST:
        return ppaml_cell_text(process_of(report, row)->host);
    case CALLS:
        return ppaml_cell_integer(ppaml_row_calls(row));
    case UNFINISHED:
        return ppaml_cell_integer(row->unfinished);
    case UNCOUNTED:
        return ppaml_cell_integer(row->uncounted);
    case AT_LEAST:
        return ppaml_cell_flag(open_ended);
    case INCLUSIVE:
        if (row->unknown)
            return (struct ppaml_cell){.unknown = true};
        return bound_cell(row->costs[source.index].inclusive,
                          open_ended && source.index == PPAML_TIME);
    case EXCLUSIVE:
        return bound_cell(row->costs[source.index].exclusive,
                          open_ended && source.index == PPAML_TIME);
    case SHARE:
        return ppaml_cell_real(100 * row->costs[PPAML_TIME].exclusive / report->total_ns);
    case FROM_MEAN:
        return ppaml_cell_real(percent_above_mean(spread, row->costs[PPAML_TIME].inclusive));
    case IMBALANCE:
        return ppaml_cell_real(percent_above_mean(spread, spread->max));
    case OVERHEAD:
        return ppaml_cell_real(row->overhead_ns);
    case OVERHEAD_SHARE:
    case DOMINATED:
        return overhead_cell(report, row, source.content);
    case PERCENTILE:
        return bound_cell(floor(ppaml_row_percentile(row, source.index)),
                          open_ended && source.index == 100);
    case RATE:
        return ppaml_cell_real(ppaml_rate_of(&report->rates[source.index], row));
    }
    return absent;
}

static void fill(void *context, size_t row, struct ppaml_cell *cells)
{
    struct ppaml_report *report = context;
    for (size_t i = 0; i < report->columns.count; i++) {
        if (!cells[i].unwanted)
            cells[i] = cell_of(report, report->rows.items[row], report->sources.items[i]);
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

static void add(struct ppaml_report *report, enum content content, size_t index,
                struct ppaml_column column)
{
    if (!PPAML_RESERVE(&report->sources, report->columns.count + 1) ||
        !PPAML_RESERVE(&report->columns, report->columns.count + 1)) {
        report->status = ppaml_fail_memory();
        return;
    }
    report->sources.items[report->columns.count] = (struct ppaml_report_source){content, index};
    report->columns.items[report->columns.count++] = column;
}

/* A NULL field or heading leaves the column out of the data or of the table for people. */
static void add_plain(struct ppaml_report *report, enum content content, size_t index,
                      const char *field, const char *heading, enum ppaml_unit unit,
                      enum spare spare)
{
    add(report, content, index, (struct ppaml_column){{field}, heading, unit, spare});
}

static void add_whereabouts(struct ppaml_report *report)
{
    const struct ppaml_trace *trace = report->profile->trace;
    bool by_thread = report->profile->by == PPAML_BY_THREAD, ranked = false;
    for (size_t i = 0; i < trace->processes.count; i++)
        ranked |= trace->processes.items[i].has_rank;
    bool one_process = by_thread && trace->processes.count == 1;
    add_plain(report, PROCESS, 0, "process", one_process ? NULL : "process", PPAML_UNIT_TEXT, KEPT);
    add_plain(report, RANK, 0, "rank", ranked && !by_thread ? "rank" : NULL, PPAML_UNIT_EXACT,
              COUNTERS);
    add_plain(report, HOST, 0, "host", by_thread ? NULL : "host", PPAML_UNIT_TEXT, KEPT);
    if (by_thread) {
        add_plain(report, THREAD, 0, "thread", "thread", PPAML_UNIT_TEXT, KEPT);
        add_plain(report, THREAD_ID, 0, "thread_id", ppaml_thread_names_repeat(trace) ? "ID" : NULL,
                  PPAML_UNIT_EXACT, KEPT);
    }
}

static void add_identity(struct ppaml_report *report)
{
    enum ppaml_grouping by = report->profile->by;
    add_plain(report, PHASE, 0, "phase", by == PPAML_BY_PATH ? NULL : "phase", PPAML_UNIT_TEXT,
              KEPT);
    if (by == PPAML_BY_PATH) {
        add_plain(report, TREE, 0, NULL, "path", PPAML_UNIT_TEXT, KEPT);
        add_plain(report, PATH, 0, "path", NULL, PPAML_UNIT_TEXT, KEPT);
        add_plain(report, PATH_LENGTH, 0, "level", NULL, PPAML_UNIT_EXACT, KEPT);
    } else if (by == PPAML_BY_DEPTH || by == PPAML_BY_SIZE) {
        const char *name = by == PPAML_BY_DEPTH ? "depth" : "size";
        add_plain(report, KEY, 0, name, name, PPAML_UNIT_EXACT, KEPT);
    } else if (by != PPAML_BY_PHASE) {
        add_whereabouts(report);
    }
}

static void add_times(struct ppaml_report *report)
{
    enum ppaml_grouping by = report->profile->by;
    bool unfinished = false;
    for (size_t i = 0; i < report->rows.count; i++)
        unfinished |= report->rows.items[i]->unfinished > 0;
    add_plain(report, CALLS, 0, "calls", "calls", PPAML_UNIT_EXACT, KEPT);
    add_plain(report, UNFINISHED, 0, "unfinished", unfinished ? "unfinished" : NULL,
              PPAML_UNIT_EXACT, PERCENTILES);
    add_plain(report, INCLUSIVE, PPAML_TIME, "inclusive_ns", "inclusive", PPAML_UNIT_NS, KEPT);
    if (by == PPAML_BY_THREAD || by == PPAML_BY_PROCESS) {
        add_plain(report, FROM_MEAN, 0, NULL, "vs mean", PPAML_UNIT_CHANGE, KEPT);
        add_plain(report, IMBALANCE, 0, "imbalance_percent", "imbalance", PPAML_UNIT_PERCENT,
                  DETAILS);
    }
    add_plain(report, EXCLUSIVE, PPAML_TIME, "exclusive_ns", "exclusive", PPAML_UNIT_NS, COUNTERS);
    add_plain(report, SHARE, 0, NULL, "share", PPAML_UNIT_PERCENT, DETAILS);
    add_plain(report, OVERHEAD, 0, "overhead_ns", NULL, PPAML_UNIT_NS, KEPT);
    add_plain(report, DOMINATED, 0, "overhead_dominates", NULL, PPAML_UNIT_TEXT, KEPT);
    if (report->profile->trace->ours)
        add_plain(report, OVERHEAD_SHARE, 0, NULL, "tracer", PPAML_UNIT_PERCENT, COUNTERS);
    add_plain(report, PERCENTILE, 0, "min_ns", "min", PPAML_UNIT_NS, EXTREMES);
    add_plain(report, PERCENTILE, 50, "p50_ns", "p50", PPAML_UNIT_NS, PERCENTILES);
    add_plain(report, PERCENTILE, 99, "p99_ns", "p99", PPAML_UNIT_NS, PERCENTILES);
    add_plain(report, PERCENTILE, 100, "max_ns", "max", PPAML_UNIT_NS, EXTREMES);
}

static void add_counters(struct ppaml_report *report)
{
    const struct ppaml_trace *trace = report->profile->trace;
    size_t rate_count = ppaml_rates_find(trace, report->rates);
    for (size_t i = 0; i < rate_count; i++) {
        const struct ppaml_rate *rate = &report->rates[i];
        add(report, RATE, i,
            (struct ppaml_column){{"rates", rate->name},
                                  rate->heading,
                                  rate->is_amounts ? PPAML_UNIT_AMOUNT : PPAML_UNIT_RATIO,
                                  COUNTERS});
    }
    for (size_t i = PPAML_FIRST_COUNTER; i < trace->metrics.count; i++) {
        const struct ppaml_metric *counter = &trace->metrics.items[i];
        const char *name = counter->name;
        enum ppaml_unit unit = ppaml_unit_of(counter);
        add(report, INCLUSIVE, i,
            (struct ppaml_column){{"counters", name, "inclusive"}, name, unit, COUNTERS});
        add(report, EXCLUSIVE, i,
            (struct ppaml_column){
                {"counters", name, "exclusive"}, "(excl.)", unit, EXCLUSIVE_COUNTERS});
    }
}

/* These come last, so that CSV's other columns stay in their places. */
static void add_caveats(struct ppaml_report *report)
{
    bool uncounted = false, pooled = false, sized = false;
    for (size_t i = 0; i < report->rows.count; i++) {
        uncounted |= report->rows.items[i]->uncounted > 0;
        sized |= report->rows.items[i]->sized_calls > 0;
        pooled |= report->rows.items[i]->pooled;
    }
    add_plain(report, UNCOUNTED, 0, "uncounted_calls", uncounted ? "uncounted" : NULL,
              PPAML_UNIT_EXACT, PERCENTILES);
    add_plain(report, AT_LEAST, 0, "at_least", NULL, PPAML_UNIT_TEXT, KEPT);
    sized &= report->profile->by != PPAML_BY_SIZE;
    add_plain(report, SIZE_TOTAL, 0, "size_total", sized ? "size sum" : NULL, PPAML_UNIT_AMOUNT,
              EXCLUSIVE_COUNTERS);
    add_plain(report, SIZE_RATE, 0, "size_per_second", sized ? "size/s" : NULL, PPAML_UNIT_AMOUNT,
              DETAILS);
    add_plain(report, SPAN, 0, "span", report->profile->trace->tracks ? "span" : NULL,
              PPAML_UNIT_TEXT, PERCENTILES);
    if (pooled)
        add_plain(report, POOLED, 0, "pooled",
                  report->profile->by == PPAML_BY_PATH ? NULL : "pooled", PPAML_UNIT_TEXT, KEPT);
}

static int choose_rows(struct ppaml_report *report)
{
    const struct ppaml_profile *profile = report->profile;
    report->spreads = calloc(profile->trace->phases.count + 1, sizeof *report->spreads);
    if (!report->spreads || !PPAML_RESERVE(&report->rows, profile->rows.count + 1))
        return ppaml_fail_memory();
    for (size_t i = 0; i < profile->rows.count; i++) {
        struct ppaml_row *row = profile->rows.items[i];
        struct ppaml_spread *spread = &report->spreads[row->phase];
        double inclusive = row->costs[PPAML_TIME].inclusive;
        *spread = (struct ppaml_spread){spread->rows + 1, spread->sum + inclusive,
                                        fmax(spread->max, inclusive)};
        report->total_ns += fmax(row->costs[PPAML_TIME].exclusive, 0);
        if (report->chosen_phases && !report->chosen_phases[row->phase])
            continue;
        report->rows.items[report->rows.count++] = row;
        size_t bytes = profile->by == PPAML_BY_PATH ? path_bytes(report, row) : 1;
        report->path.count = MAX(report->path.count, bytes);
    }
    return PPAML_RESERVE(&report->path, report->path.count + 1) ? 0 : ppaml_fail_memory();
}

int ppaml_report_open(struct ppaml_report *report)
{
    report->status = choose_rows(report);
    add_identity(report);
    add_times(report);
    add_counters(report);
    add_caveats(report);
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
    free(report->spreads);
    free(report->path.items);
}

static void print_title(struct ppaml_report *report, const struct ppaml_row *row,
                        const struct ppaml_terminal *terminal)
{
    char title[512] = "";
    for (size_t i = 0; report->sources.items[i].content != CALLS; i++) {
        const char *heading = report->columns.items[i].heading;
        struct ppaml_cell cell = cell_of(report, row, report->sources.items[i]);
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
