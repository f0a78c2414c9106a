#include "output/report/columns.h"

#include "base/error.h"
#include "output/document.h"
#include "output/report/cells.h"
#include "output/thread_id.h"

/* The order in which a narrow terminal loses columns, last first. */
enum spare {
    KEPT,
    COUNTERS,
    PERCENTILES,
    DETAILS,
    EXCLUSIVE_COUNTERS,
    EXTREMES
};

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
    if (ppaml_report_has_spreads(report)) {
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
              PPAML_UNIT_TEXT, KEPT);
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

void ppaml_report_choose_columns(struct ppaml_report *report)
{
    add_identity(report);
    add_times(report);
    add_counters(report);
    add_caveats(report);
    add_across_fields(report);
    add_origins(report);
}
