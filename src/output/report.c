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
    DEPTH,
    SIZE,
    THREAD,
    THREAD_ID,
    PROCESS,
    RANK,
    HOST,
    CALLS,
    THROTTLED,
    SOURCE_FILE,
    SOURCE_LINE,
    SOURCE,
    UNFINISHED,
    UNCOUNTED,
    CLIPPED,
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
    RATE,
    OFF_CPU,
    ACROSS
};

enum across_figure {
    UNIT,
    UNITS,
    RAN,
    LEAST,
    MEAN,
    MOST,
    SLOWEST,
    SLOWEST_ID,
    UNIT_IMBALANCE,
    CALL_IMBALANCE
};

struct ppaml_report_source {
    enum content content;
    size_t index; /* the metric, percentile, rate or across_figure */
};

/* The inclusive time of the rows that differ only in their place. */
struct ppaml_spread {
    double rows, sum, max;
};

static const char *phase_name(const struct ppaml_report *report, const struct ppaml_row *row)
{
    return report->profile->trace->phases.items[row->key.phase].name;
}

static const char *path_of(struct ppaml_report *report, const struct ppaml_row *row)
{
    const char *text =
        ppaml_paths_text(&report->profile->rows.paths, report->profile->trace, row->key.path);
    report->status = text ? report->status : ppaml_fail_memory();
    return text;
}

static const struct ppaml_process_info *process_of(const struct ppaml_report *report,
                                                   const struct ppaml_row *row)
{
    const struct ppaml_trace *trace = report->profile->trace;
    return report->profile->by & PPAML_BY_THREAD ? ppaml_process_of(trace, row->key.place)
                                                 : &trace->processes.items[row->key.place];
}

/* Indenting needs the parents. */
static struct ppaml_cell tree_cell(struct ppaml_report *report, const struct ppaml_row *row)
{
    if (report->chosen_phases || report->rows_below_top)
        return ppaml_cell_text(path_of(report, row));
    struct ppaml_cell cell = ppaml_cell_text(phase_name(report, row));
    cell.indent = 2 * (ppaml_path_length(&report->profile->rows, row) - 1);
    return cell;
}

static double runs_of(const struct ppaml_report *report)
{
    return (double)report->profile->trace->further_runs + 1;
}

static struct ppaml_cell count_cell(const struct ppaml_report *report, uint64_t of_all_runs)
{
    return runs_of(report) > 1 ? ppaml_cell_real((double)of_all_runs / runs_of(report))
                               : ppaml_cell_integer(of_all_runs);
}

static struct ppaml_cell slowest_cell(const struct ppaml_profile *profile,
                                      const struct ppaml_across *across, bool as_id)
{
    if (across->slowest == PPAML_NONE || isnan(across->max))
        return (struct ppaml_cell){0};
    if (profile->units.are_ranks)
        return ppaml_cell_integer(across->slowest);
    return as_id ? ppaml_cell_integer(ppaml_thread_id(profile->trace, across->slowest))
                 : ppaml_cell_text(profile->trace->threads.items[across->slowest].name);
}

static struct ppaml_cell across_cell(const struct ppaml_profile *profile,
                                     const struct ppaml_across *across, enum across_figure figure)
{
    if (!across)
        return (struct ppaml_cell){0};
    if (figure == UNIT)
        return ppaml_cell_text(profile->units.are_ranks ? "rank" : "thread");
    if (figure == SLOWEST || figure == SLOWEST_ID)
        return slowest_cell(profile, across, figure == SLOWEST_ID);
    const double figures[] = {[UNITS] = (double)profile->units.count,
                              [RAN] = across->ran,
                              [LEAST] = rint(across->min),
                              [MEAN] = rint(across->mean),
                              [MOST] = rint(across->max),
                              [UNIT_IMBALANCE] = across->imbalance_percent,
                              [CALL_IMBALANCE] = across->call_imbalance_percent};
    return ppaml_cell_real(figures[figure]);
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

static struct ppaml_cell source_cell(struct ppaml_report *report, const struct ppaml_row *row,
                                     enum content content)
{
    struct ppaml_source_place source = report->profile->trace->phases.items[row->key.phase].source;
    if (!source.file || content == SOURCE_FILE)
        return ppaml_cell_text(source.file);
    if (content == SOURCE_LINE)
        return source.line ? ppaml_cell_integer(source.line) : (struct ppaml_cell){0};
    snprintf(report->source, sizeof report->source, source.line ? "%s:%u" : "%s",
             basename(source.file), source.line);
    return ppaml_cell_text(report->source);
}

static struct ppaml_cell bound_cell(double value, bool at_least)
{
    struct ppaml_cell cell = ppaml_cell_real(value);
    cell.at_least = at_least;
    return cell;
}

static uint32_t spread_space(const struct ppaml_report *report, const struct ppaml_row *row)
{
    return report->profile->by & PPAML_BY_PATH ? row->key.path : row->key.phase;
}

static bool has_spreads(const struct ppaml_report *report)
{
    return report->profile->by & PPAML_BY_PLACES && !(report->profile->by & PPAML_BY_SIZE);
}

/* Of the row itself, or of the largest of its kind. A rank without a row counts as zero. */
static struct ppaml_cell above_mean_cell(const struct ppaml_report *report,
                                         const struct ppaml_row *row, bool of_largest)
{
    const struct ppaml_profile *profile = report->profile;
    if (!ppaml_units_are_comparable(profile->trace))
        return (struct ppaml_cell){0};
    const struct ppaml_spread *spread = &report->spreads.items[ppaml_keymap_find(
        &report->spread_index, spread_space(report, row), row->key.depth)];
    bool has_every_rank =
        profile->units.are_ranks && (profile->by & PPAML_BY_PLACES) != PPAML_BY_HOST;
    double places = fmax(spread->rows, has_every_rank ? (double)profile->units.count : 0);
    return ppaml_cell_real(
        100 *
        ((of_largest ? spread->max : row->costs[PPAML_TIME].inclusive) * places / spread->sum - 1));
}

static struct ppaml_cell cell_of(struct ppaml_report *report, const struct ppaml_row *row,
                                 struct ppaml_report_source source)
{
    const struct ppaml_thread_info *threads = report->profile->trace->threads.items;
    const struct ppaml_cell absent = {0};
    bool open_ended = row->open_ended > 0, throttled = row->throttled > 0;
    switch (source.content) {
    case PHASE:
        return ppaml_cell_text(phase_name(report, row));
    case TREE:
        return tree_cell(report, row);
    case PATH:
        return ppaml_cell_text(path_of(report, row));
    case PATH_LENGTH:
        return ppaml_cell_integer(ppaml_path_length(&report->profile->rows, row));
    case DEPTH:
        return row->pooled ? absent : ppaml_cell_integer(row->key.depth);
    case SIZE:
        return !row->key.is_sized || row->pooled ? absent : ppaml_cell_integer(row->key.size);
    case POOLED:
        return ppaml_cell_flag(row->pooled);
    case SPAN:
        return ppaml_cell_flag(report->profile->trace->phases.items[row->key.phase].is_span);
    case SIZE_TOTAL:
        return row->sized_calls ? ppaml_cell_real(row->size_total / runs_of(report)) : absent;
    case SIZE_RATE:
        /* Nested calls' sizes would count the same work again. */
        return row->sized_calls == ppaml_row_calls(row) && !row->recursive && !row->unfinished &&
                       !row->clipped
                   ? ppaml_cell_real(1e9 * row->size_total / runs_of(report) /
                                     row->costs[PPAML_TIME].inclusive)
                   : absent;
    case THREAD:
        return ppaml_cell_text(threads[row->key.place].name);
    case THREAD_ID:
        return ppaml_cell_integer(ppaml_thread_id(report->profile->trace, row->key.place));
    case PROCESS:
        return ppaml_cell_text(process_of(report, row)->name);
    case RANK:
        return process_of(report, row)->has_rank ? ppaml_cell_integer(process_of(report, row)->rank)
                                                 : absent;
    case HOST:
        return ppaml_cell_text(process_of(report, row)->host);
    case CALLS:
        return count_cell(report, ppaml_row_all_calls(row));
    case THROTTLED:
        return count_cell(report, row->throttled);
    case SOURCE_FILE:
    case SOURCE_LINE:
    case SOURCE:
        return source_cell(report, row, source.content);
    case UNFINISHED:
        return count_cell(report, row->unfinished);
    case UNCOUNTED:
        return count_cell(report, row->uncounted);
    case CLIPPED:
        return count_cell(report, row->clipped);
    case AT_LEAST:
        return ppaml_cell_flag(open_ended || throttled);
    case INCLUSIVE:
        if (row->unknown)
            return (struct ppaml_cell){.unknown = true};
        return bound_cell(row->costs[source.index].inclusive,
                          throttled || (open_ended && source.index == PPAML_TIME));
    case EXCLUSIVE:
        return bound_cell(row->costs[source.index].exclusive,
                          throttled || (open_ended && source.index == PPAML_TIME));
    case SHARE:
        return ppaml_cell_real(100 * row->costs[PPAML_TIME].exclusive / report->total_ns);
    case FROM_MEAN:
        return above_mean_cell(report, row, false);
    case IMBALANCE:
        return above_mean_cell(report, row, true);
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
    case OFF_CPU:
        return ppaml_cell_real(ppaml_row_off_cpu_ns(row, report->profile->trace));
    case ACROSS:
        return across_cell(report->profile, row->across, source.index);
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
    unsigned by = report->profile->by;
    bool by_thread = by & PPAML_BY_THREAD, has_process = by & (PPAML_BY_THREAD | PPAML_BY_PROCESS),
         ranked = false;
    for (size_t i = 0; i < trace->processes.count; i++)
        ranked |= trace->processes.items[i].has_rank;
    if (has_process)
        add_plain(report, PROCESS, 0, "process",
                  by_thread && trace->processes.count == 1 ? NULL : "process", PPAML_UNIT_TEXT,
                  KEPT);
    if (has_process || by & PPAML_BY_RANK)
        add_plain(report, RANK, 0, "rank",
                  by & PPAML_BY_RANK || (ranked && !by_thread) ? "rank" : NULL, PPAML_UNIT_EXACT,
                  has_process ? COUNTERS : KEPT);
    if (has_process || by & PPAML_BY_HOST)
        add_plain(report, HOST, 0, "host", by & PPAML_BY_HOST || !by_thread ? "host" : NULL,
                  PPAML_UNIT_TEXT, KEPT);
    if (by_thread) {
        add_plain(report, THREAD, 0, "thread", "thread", PPAML_UNIT_TEXT, KEPT);
        add_plain(report, THREAD_ID, 0, "thread_id", ppaml_thread_names_repeat(trace) ? "ID" : NULL,
                  PPAML_UNIT_EXACT, KEPT);
    }
}

static void add_identity(struct ppaml_report *report)
{
    unsigned by = report->profile->by;
    add_plain(report, PHASE, 0, "phase", by & PPAML_BY_PATH ? NULL : "phase", PPAML_UNIT_TEXT,
              KEPT);
    if (by & PPAML_BY_PATH) {
        add_plain(report, TREE, 0, NULL, "path", PPAML_UNIT_TEXT, KEPT);
        add_plain(report, PATH, 0, "path", NULL, PPAML_UNIT_TEXT, KEPT);
        add_plain(report, PATH_LENGTH, 0, "level", NULL, PPAML_UNIT_EXACT, KEPT);
    }
    if (by & PPAML_BY_DEPTH)
        add_plain(report, DEPTH, 0, "depth", "depth", PPAML_UNIT_EXACT, KEPT);
    if (by & PPAML_BY_SIZE)
        add_plain(report, SIZE, 0, "size", "size", PPAML_UNIT_EXACT, KEPT);
    add_whereabouts(report);
}

/* Gives whether they are shown: threads that each have phases of their own need none. */
static bool add_across_for_people(struct ppaml_report *report)
{
    const struct ppaml_units *units = &report->profile->units;
    bool shared = false, in_step = false, skipped = false;
    for (size_t i = 0; i < report->rows.count; i++) {
        const struct ppaml_across *across = report->rows.items[i]->across;
        shared |= across && (units->are_ranks || across->ran > 1);
        in_step |= across && !isnan(across->call_imbalance_percent);
        skipped |= across && across->ran < (double)units->count;
    }
    if (!shared)
        return false;
    bool by_id = !units->are_ranks && ppaml_thread_names_repeat(report->profile->trace);
    if (skipped)
        add_plain(report, ACROSS, RAN, NULL, units->are_ranks ? "ranks" : "threads",
                  PPAML_UNIT_EXACT, DETAILS);
    add_plain(report, ACROSS, LEAST, NULL, "least", PPAML_UNIT_NS, COUNTERS);
    add_plain(report, ACROSS, MEAN, NULL, "mean", PPAML_UNIT_NS, COUNTERS);
    add_plain(report, ACROSS, MOST, NULL, "most", PPAML_UNIT_NS, COUNTERS);
    add_plain(report, ACROSS, by_id ? SLOWEST_ID : SLOWEST, NULL, "slowest",
              units->are_ranks || by_id ? PPAML_UNIT_EXACT : PPAML_UNIT_TEXT, COUNTERS);
    add_plain(report, ACROSS, UNIT_IMBALANCE, NULL, "imbalance", PPAML_UNIT_PERCENT, KEPT);
    if (in_step)
        add_plain(report, ACROSS, CALL_IMBALANCE, NULL, "by call", PPAML_UNIT_PERCENT, COUNTERS);
    return true;
}

static void add_across_fields(struct ppaml_report *report)
{
    static const char *const fields[] = {[UNIT] = "unit",
                                         [UNITS] = "of",
                                         [RAN] = "ran",
                                         [LEAST] = "min_ns",
                                         [MEAN] = "mean_ns",
                                         [MOST] = "max_ns",
                                         [SLOWEST] = "slowest",
                                         [SLOWEST_ID] = "slowest_thread_id",
                                         [UNIT_IMBALANCE] = "imbalance_percent",
                                         [CALL_IMBALANCE] = "call_imbalance_percent"};
    for (size_t i = 0; i < PPAML_LENGTH(fields) && ppaml_profile_has_across(report->profile); i++)
        if (i != SLOWEST_ID || !report->profile->units.are_ranks)
            add(report, ACROSS, i, (struct ppaml_column){.field = {"across", fields[i]}});
}

static void add_times(struct ppaml_report *report)
{
    bool unfinished = false, throttled = false;
    for (size_t i = 0; i < report->rows.count; i++) {
        unfinished |= report->rows.items[i]->unfinished > 0;
        throttled |= report->rows.items[i]->throttled > 0;
    }
    add_plain(report, CALLS, 0, "calls", "calls", PPAML_UNIT_EXACT, KEPT);
    if (throttled)
        add_plain(report, THROTTLED, 0, NULL, "throttled", PPAML_UNIT_EXACT, PERCENTILES);
    add_plain(report, UNFINISHED, 0, "unfinished", unfinished ? "unfinished" : NULL,
              PPAML_UNIT_EXACT, PERCENTILES);
    add_plain(report, INCLUSIVE, PPAML_TIME, "inclusive_ns", "inclusive", PPAML_UNIT_NS, KEPT);
    if (has_spreads(report)) {
        add_plain(report, FROM_MEAN, 0, NULL, "vs mean", PPAML_UNIT_CHANGE, KEPT);
        add_plain(report, IMBALANCE, 0, "imbalance_percent", "imbalance", PPAML_UNIT_PERCENT,
                  DETAILS);
    }
    report->shows_across = add_across_for_people(report);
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
    bool uncounted = false, pooled = false, sized = false, waits = false;
    for (size_t i = 0; i < report->rows.count; i++) {
        uncounted |= report->rows.items[i]->uncounted > 0;
        sized |= report->rows.items[i]->sized_calls > 0;
        pooled |= report->rows.items[i]->pooled;
        waits |= !isnan(ppaml_row_off_cpu_ns(report->rows.items[i], report->profile->trace));
    }
    add_plain(report, UNCOUNTED, 0, "uncounted_calls", uncounted ? "uncounted" : NULL,
              PPAML_UNIT_EXACT, PERCENTILES);
    add_plain(report, AT_LEAST, 0, "at_least", NULL, PPAML_UNIT_TEXT, KEPT);
    sized &= !(report->profile->by & PPAML_BY_SIZE);
    add_plain(report, SIZE_TOTAL, 0, "size_total", sized ? "size sum" : NULL, PPAML_UNIT_AMOUNT,
              EXCLUSIVE_COUNTERS);
    add_plain(report, SIZE_RATE, 0, "size_per_second", sized ? "size/s" : NULL, PPAML_UNIT_AMOUNT,
              DETAILS);
    add_plain(report, SPAN, 0, "span", report->profile->trace->tracks ? "span" : NULL,
              PPAML_UNIT_TEXT, PERCENTILES);
    if (report->profile->trace->window.is_set)
        add_plain(report, CLIPPED, 0, "clipped_calls", "clipped", PPAML_UNIT_EXACT, PERCENTILES);
    if (pooled)
        add_plain(report, POOLED, 0, "pooled",
                  report->profile->by & PPAML_BY_PATH ? NULL : "pooled", PPAML_UNIT_TEXT, KEPT);
    add_plain(report, OFF_CPU, 0, "off_cpu_ns", waits ? "off CPU" : NULL, PPAML_UNIT_NS, DETAILS);
}

static void add_origins(struct ppaml_report *report)
{
    bool has_source = false;
    for (size_t i = 0; i < report->rows.count; i++)
        has_source |=
            report->profile->trace->phases.items[report->rows.items[i]->key.phase].source.file !=
            NULL;
    add_plain(report, THROTTLED, 0, "throttled_calls", NULL, PPAML_UNIT_EXACT, KEPT);
    if (!has_source)
        return;
    add_plain(report, SOURCE_FILE, 0, "file", NULL, PPAML_UNIT_TEXT, KEPT);
    add_plain(report, SOURCE_LINE, 0, "line", NULL, PPAML_UNIT_EXACT, KEPT);
    add_plain(report, SOURCE, 0, NULL, "source", PPAML_UNIT_TEXT, PERCENTILES);
}

static bool add_to_spread(struct ppaml_report *report, const struct ppaml_row *row)
{
    uint32_t space = spread_space(report, row),
             number = ppaml_keymap_find(&report->spread_index, space, row->key.depth);
    if (number == PPAML_NONE) {
        number = (uint32_t)report->spreads.count;
        if (!PPAML_APPEND(&report->spreads, (struct ppaml_spread){0}) ||
            ppaml_keymap_set(&report->spread_index, space, row->key.depth, number))
            return false;
    }
    struct ppaml_spread *spread = &report->spreads.items[number];
    double inclusive = row->costs[PPAML_TIME].inclusive;
    *spread = (struct ppaml_spread){spread->rows + 1, spread->sum + inclusive,
                                    fmax(spread->max, inclusive)};
    return true;
}

static int choose_rows(struct ppaml_report *report)
{
    const struct ppaml_profile *profile = report->profile;
    for (size_t i = 0; i < profile->rows.count; i++) {
        struct ppaml_row *row = profile->rows.items[i];
        report->total_ns += fmax(row->costs[PPAML_TIME].exclusive, 0);
        if (report->chosen_phases && !report->chosen_phases[row->key.phase])
            continue;
        if (!PPAML_APPEND(&report->rows, row) ||
            (has_spreads(report) && !add_to_spread(report, row)))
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
    add_identity(report);
    add_times(report);
    add_counters(report);
    add_caveats(report);
    add_across_fields(report);
    add_origins(report);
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
