#include "output/report/report.h"
#include "analysis/advice.h"
#include "analysis/row_order.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/options.h"
#include "cli/runs.h"
#include "output/document.h"

#include <stdlib.h>

static const char help[] =
    "Usage: ppaml-trace report TRACE [OPTIONS]\n\n"
    "Show where time and counts went, and how much of it was the tracer's.\n"
    "TRACE may be a folder of runs, which gives their mean.\n\n"
    "Options:\n"
    "  --by KEY,KEY     Divide each phase by path (a call tree), depth (of its\n"
    "                   recursion), size, thread, process, rank or host\n"
    "  --no-fold        By path, with each level of a recursion on its own\n"
    "  --phase PATTERN  Only the phases that match this shell pattern\n"
    "  --sort KEY       inclusive (default), exclusive, calls, overhead, min, p50,\n"
    "                   p99, max, name, first (order of appearance), imbalance, or a\n"
    "                   counter's NAME or NAME.exclusive\n"
    "  --top N          Only the N first rows by that key\n"
    "  --window FROM:TO Only this stretch of time, such as 1.5s:2s, or -10s: for the end\n"
    "  --histogram      Also show how the durations of each row's calls are spread\n"
    "  --compensate     Subtract the tracer's estimated cost from times and counts\n"
    "  --format FORMAT  table (default), csv or json\n"
    "  -h, --help       Show this\n";

static unsigned read_groupings(const char *list)
{
    /* After the first, in the order of their bits. */
    static const char *const keys[] = {"phase",   "path", "depth", "size", "thread",
                                       "process", "rank", "host",  NULL};
    unsigned by = 0;
    do {
        char key[64];
        size_t length = strcspn(list, ",");
        snprintf(key, sizeof key, "%.*s", (int)length, list);
        by |= 1U << ppaml_option_choice("--by", key, keys) >> 1;
        list += length;
    } while (*list++);
    return by;
}

struct request {
    const char *trace, *pattern, *sort;
    unsigned by;
    size_t top;
    struct ppaml_window window;
    enum ppaml_format format;
    bool histogram, compensate, is_unfolded;
};

static struct request read_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"by", required_argument, NULL, 'b'},     {"phase", required_argument, NULL, 'p'},
        {"sort", required_argument, NULL, 's'},   {"no-fold", no_argument, NULL, 'n'},
        {"top", required_argument, NULL, 't'},    {"window", required_argument, NULL, 'w'},
        {"histogram", no_argument, NULL, 'H'},    {"compensate", no_argument, NULL, 'c'},
        {"format", required_argument, NULL, 'f'}, {0}};
    struct request request = {0};
    for (int option; (option = ppaml_option_next(argc, argv, "", options)) != -1;) {
        if (option == 'b')
            request.by |= read_groupings(optarg);
        else if (option == 'w')
            request.window = ppaml_option_window(optarg);
        else if (option == 't')
            request.top = ppaml_option_integer("--top", optarg, 1, UINT32_MAX);
        else if (option == 'p')
            request.pattern = ppaml_option_phase(request.pattern, optarg);
        else if (option == 's')
            request.sort = optarg;
        else if (option == 'f')
            request.format = ppaml_option_format(optarg);
        request.histogram |= option == 'H';
        request.compensate |= option == 'c';
        request.is_unfolded |= option == 'n';
    }
    request.by |= request.is_unfolded ? PPAML_BY_PATH : 0;
    if (request.histogram && request.format == PPAML_FORMAT_CSV)
        ppaml_usage_error("CSV has no place for --histogram; use --format table or json");
    request.trace = *ppaml_option_arguments(argc, argv, 1, "TRACE");
    return request;
}

static int find_order(const struct ppaml_trace *trace, const char *word, struct ppaml_order *order)
{
    static const char *const keys[] = {[PPAML_SORT_INCLUSIVE] = "inclusive",
                                       [PPAML_SORT_EXCLUSIVE] = "exclusive",
                                       [PPAML_SORT_CALLS] = "calls",
                                       [PPAML_SORT_OVERHEAD] = "overhead",
                                       [PPAML_SORT_MIN] = "min",
                                       [PPAML_SORT_P50] = "p50",
                                       [PPAML_SORT_P99] = "p99",
                                       [PPAML_SORT_MAX] = "max",
                                       [PPAML_SORT_NAME] = "name",
                                       [PPAML_SORT_FIRST] = "first",
                                       [PPAML_SORT_IMBALANCE] = "imbalance"};
    static const char *const headings[PPAML_LENGTH(keys)] = {[PPAML_SORT_EXCLUSIVE] = "share",
                                                             [PPAML_SORT_OVERHEAD] = "tracer",
                                                             [PPAML_SORT_NAME] = "phase"};
    *order = (struct ppaml_order){PPAML_SORT_INCLUSIVE, PPAML_TIME, true};
    for (size_t key = 0; key < PPAML_LENGTH(keys); key++) {
        /* The JSON field's name and the column's heading are accepted too. */
        size_t length = strlen(keys[key]);
        bool is_field = strncasecmp(word, keys[key], length) == 0 &&
                        (!word[length] || strcasecmp(word + length, "_ns") == 0);
        if (is_field || (headings[key] && strcasecmp(word, headings[key]) == 0)) {
            order->key = (enum ppaml_sort_key)key;
            return 0;
        }
    }
    char metric[256];
    const char *dot = strrchr(word, '.');
    order->key =
        dot && strcasecmp(dot, ".exclusive") == 0 ? PPAML_SORT_EXCLUSIVE : PPAML_SORT_INCLUSIVE;
    bool has_suffix = dot && strcasecmp(dot + 1, keys[order->key]) == 0;
    snprintf(metric, sizeof metric, "%.*s", (int)(has_suffix ? (size_t)(dot - word) : strlen(word)),
             word);
    if (ppaml_trace_find_metric(trace, metric, &order->metric) == 0)
        return 0;
    for (size_t key = 0; key < PPAML_LENGTH(keys); key++) {
        if (ppaml_text_distance(word, keys[key]) <= 1)
            return ppaml_fail(EINVAL, "cannot sort by '%s'; did you mean '%s'?", word, keys[key]);
    }
    return ppaml_fail(EINVAL,
                      "cannot sort by '%s': it is not inclusive, exclusive, calls, overhead, min, "
                      "p50, p99, max, name, first or imbalance, and %s",
                      word, ppaml_last_error());
}

static void note_limits(const struct request *request, struct ppaml_analysis *analysis)
{
    bool from_totals = analysis->trace.summary;
    if (request->compensate)
        ppaml_notes_add(&analysis->notes, PPAML_NOTE_REMARK,
                        "Times and counts are estimates: the tracer's own cost is subtracted.");
    if (request->compensate && from_totals)
        ppaml_notes_add(&analysis->notes, PPAML_NOTE_REMARK,
                        "Totals lack each call's own overhead, so single calls' times are reduced "
                        "by their row's share.");
    if (request->by & PPAML_BY_SIZE && from_totals)
        ppaml_notes_add(&analysis->notes, PPAML_NOTE_REMARK,
                        "Exact sizes need single calls. From 32 on, a row is the mean of sizes "
                        "within 6%% of each other.");
    if (request->is_unfolded && from_totals)
        ppaml_notes_add(
            &analysis->notes, PPAML_NOTE_WARNING,
            "--no-fold needs single calls, so these paths are folded. Record with keep = all.");
}

static void note_rows(const struct request *request, const struct ppaml_report *report,
                      struct ppaml_notes *notes)
{
    const struct ppaml_profile *profile = report->profile;
    const char *unit = profile->units.are_ranks ? "rank" : "thread";
    if (report->shows_across && request->format == PPAML_FORMAT_TABLE)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                        "Least, mean and most are one %s's inclusive time. Imbalance is how far "
                        "the most is above the mean.",
                        unit);
    if (report->shows_across && !ppaml_units_are_comparable(profile->trace))
        ppaml_notes_add(notes, PPAML_NOTE_REMARK,
                        "No imbalance is given, as not every %s was measured by itself to the end.",
                        unit);
    if (report->rows_below_top)
        ppaml_notes_add(notes, PPAML_NOTE_REMARK, "--top leaves out %zu row%s.",
                        report->rows_below_top, ppaml_plural(report->rows_below_top));
}

static int show(const struct request *request, struct ppaml_analysis *analysis,
                struct ppaml_profile *profile, struct ppaml_order order)
{
    bool *chosen = NULL;
    int status = ppaml_choose_phases(&analysis->trace, request->pattern, &chosen);
    struct ppaml_report report = {
        profile, chosen, request->histogram, request->compensate, request->top, .order = order};
    struct ppaml_document document = {&analysis->trace, &analysis->notes, &report.table,
                                      request->histogram ? ppaml_report_draw_histograms : NULL,
                                      NULL};
    if (status == 0 && (status = ppaml_report_open(&report)) == 0) {
        note_rows(request, &report, &analysis->notes);
        status = ppaml_document_write(&document, request->format, stdout, stderr) ?: report.status;
    }
    ppaml_report_close(&report);
    free(chosen);
    return status;
}

/* Before the pass, which may be long. Further runs may have further phases. */
static int check_request(const struct request *request, const struct ppaml_runs *runs,
                         const struct ppaml_trace *trace, struct ppaml_order *order)
{
    bool *chosen = NULL;
    int status = runs->entries ? 0 : ppaml_choose_phases(trace, request->pattern, &chosen);
    free(chosen);
    status = status || !request->sort ? status : find_order(trace, request->sort, order);
    if (!status && order->key == PPAML_SORT_IMBALANCE && request->by & PPAML_BY_PLACES)
        return ppaml_fail(
            EINVAL,
            "--sort imbalance needs all ranks or threads in one row; leave them out of --by");
    return status;
}

static int report(const struct request *request, struct ppaml_runs *runs,
                  struct ppaml_analysis *analysis)
{
    /* The advice is about whole phases, however the rows are divided. */
    struct ppaml_profile profiles[] = {{&analysis->trace, request->by,
                                        request->is_unfolded && !analysis->trace.summary,
                                        .compares_units = true},
                                       {.trace = &analysis->trace}};
    size_t count = request->by ? 2 : 1;
    struct ppaml_order order = {0};
    int status = check_request(request, runs, &analysis->trace, &order)
                     ?: ppaml_runs_profile(runs, analysis, profiles, count, request->compensate);
    note_limits(request, analysis);
    status = status ?: ppaml_advise(&analysis->notes, &profiles[count - 1], request->compensate);
    if (status == 0 && request->sort)
        status = ppaml_rows_sort(&profiles->rows, profiles->trace, order);
    status = status ?: show(request, analysis, profiles, order);
    ppaml_profile_free(&profiles[0]);
    ppaml_profile_free(&profiles[1]);
    return status;
}

static int run(int argc, char **argv)
{
    struct request request = read_request(argc, argv);
    struct ppaml_analysis analysis;
    struct ppaml_runs runs;
    int status = ppaml_cli_status(ppaml_runs_open_first(&runs, &analysis, request.trace) ?: ppaml_analysis_narrow(&analysis, request.window)
                                      ?: report(&request, &runs, &analysis));
    ppaml_runs_free(&runs);
    ppaml_analysis_close(&analysis);
    return status;
}

const struct ppaml_command ppaml_command_report = {"report", "Show where time and counts went",
                                                   help, run};
