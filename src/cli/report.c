#include "output/report.h"
#include "analysis/advice.h"
#include "analysis/row_order.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/analyse.h"
#include "cli/options.h"
#include "output/document.h"

#include <stdlib.h>

static const char help[] =
    "Usage: ppaml-trace report TRACE [OPTIONS]\n\n"
    "Show where time and counts went, and how much of it was the tracer's.\n\n"
    "Options:\n"
    "  --by GROUPING    phase (default); or divide each phase by path (a call tree),\n"
    "                   depth (of its recursion), size, thread or process\n"
    "  --phase PATTERN  Only the phases that match this shell pattern\n"
    "  --sort KEY       inclusive (default), exclusive, calls, overhead, min, p50,\n"
    "                   p99, max, name, or a counter's name\n"
    "  --histogram      Also show how the durations of each row's calls are spread\n"
    "  --compensate     Subtract the tracer's estimated cost from times and counts\n"
    "  --format FORMAT  table (default), csv or json\n"
    "  -h, --help       Show this\n";

static const char *const groupings[] = {[PPAML_BY_PHASE] = "phase",
                                        [PPAML_BY_PATH] = "path",
                                        [PPAML_BY_DEPTH] = "depth",
                                        [PPAML_BY_SIZE] = "size",
                                        [PPAML_BY_THREAD] = "thread",
                                        [PPAML_BY_PROCESS] = "process",
                                        NULL};

struct request {
    const char *trace, *pattern, *sort;
    enum ppaml_grouping by;
    enum ppaml_format format;
    bool histogram, compensate;
};

static struct request read_request(int argc, char **argv)
{
    static const struct option options[] = {{"by", required_argument, NULL, 'b'},
                                            {"phase", required_argument, NULL, 'p'},
                                            {"sort", required_argument, NULL, 's'},
                                            {"histogram", no_argument, NULL, 'H'},
                                            {"compensate", no_argument, NULL, 'c'},
                                            {"format", required_argument, NULL, 'f'},
                                            {0}};
    struct request request = {0};
    for (int option; (option = ppaml_option_next(argc, argv, "", options)) != -1;) {
        if (option == 'b')
            request.by = (enum ppaml_grouping)ppaml_option_choice("--by", optarg, groupings);
        else if (option == 'p')
            request.pattern = ppaml_option_phase(request.pattern, optarg);
        else if (option == 's')
            request.sort = optarg;
        else if (option == 'f')
            request.format = ppaml_option_format(optarg);
        request.histogram |= option == 'H';
        request.compensate |= option == 'c';
    }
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
                                       [PPAML_SORT_NAME] = "name"};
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
    if (ppaml_trace_find_metric(trace, word, &order->metric) == 0)
        return 0;
    for (size_t key = 0; key < PPAML_LENGTH(keys); key++) {
        if (ppaml_text_distance(word, keys[key]) <= 1)
            return ppaml_fail(EINVAL, "cannot sort by '%s'; did you mean '%s'?", word, keys[key]);
    }
    return ppaml_fail(EINVAL,
                      "cannot sort by '%s': it is not inclusive, exclusive, calls, overhead, min, "
                      "p50, p99, max or name, and %s",
                      word, ppaml_last_error());
}

/* The advice is about whole phases, however the rows are divided. */
static int measure(const struct request *request, struct ppaml_analysis *analysis,
                   struct ppaml_profile *profile)
{
    struct ppaml_profile phases = {.trace = profile->trace, .by = PPAML_BY_PHASE};
    const struct ppaml_consumer consumers[] = {ppaml_profile_consumer(profile),
                                               ppaml_profile_consumer(&phases)};
    bool divided = request->by != PPAML_BY_PHASE;
    int status = ppaml_analysis_run(analysis, (struct ppaml_pass){
                                                  .consumers = consumers,
                                                  .consumer_count = divided ? 2 : 1,
                                                  .compensate = request->compensate,
                                              });
    if (request->compensate)
        ppaml_notes_add(&analysis->notes, PPAML_NOTE_REMARK,
                        "Times and counts are estimates: the tracer's own cost is subtracted.");
    if (request->compensate && analysis->trace.summary)
        ppaml_notes_add(&analysis->notes, PPAML_NOTE_REMARK,
                        "Totals lack each call's own overhead, so single calls' times are reduced "
                        "by their row's share.");
    if (request->by == PPAML_BY_SIZE && analysis->trace.summary)
        ppaml_notes_add(&analysis->notes, PPAML_NOTE_REMARK,
                        "Exact sizes need single calls. From 32 on, a row is the mean of sizes "
                        "within 6%% of each other.");
    if (status == 0)
        status = ppaml_advise(&analysis->notes, divided ? &phases : profile, request->compensate);
    ppaml_profile_free(&phases);
    return status;
}

static int show(const struct request *request, const struct ppaml_analysis *analysis,
                const struct ppaml_profile *profile, const bool *chosen)
{
    struct ppaml_report report = {.profile = profile,
                                  .chosen_phases = chosen,
                                  .histogram = request->histogram,
                                  .compensated = request->compensate};
    struct ppaml_document document = {&analysis->trace, &analysis->notes, &report.table,
                                      request->histogram ? ppaml_report_draw_histograms : NULL,
                                      NULL};
    int status = ppaml_report_open(&report);
    if (status == 0)
        status = ppaml_document_write(&document, request->format, stdout, stderr);
    ppaml_report_close(&report);
    return status;
}

static int run(int argc, char **argv)
{
    struct request request = read_request(argc, argv);
    struct ppaml_analysis analysis;
    struct ppaml_profile profile = {.trace = &analysis.trace, .by = request.by};
    struct ppaml_order order = {0};
    bool *chosen = NULL;
    int status = ppaml_analysis_open(&analysis, request.trace);
    if (status == 0)
        status = ppaml_choose_phases(&analysis.trace, request.pattern, &chosen);
    if (status == 0 && request.sort)
        status = find_order(&analysis.trace, request.sort, &order);
    if (status == 0)
        status = measure(&request, &analysis, &profile);
    if (status == 0 && request.sort)
        status = ppaml_rows_sort(&profile.rows, profile.trace, profile.by, order);
    if (status == 0)
        status = show(&request, &analysis, &profile, chosen);
    status = ppaml_cli_status(status);
    free(chosen);
    ppaml_profile_free(&profile);
    ppaml_analysis_close(&analysis);
    return status;
}

const struct ppaml_command ppaml_command_report = {"report", "Show where time and counts went",
                                                   help, run};
