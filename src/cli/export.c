#include "output/export.h"
#include "cli/options.h"
#include "cli/runs.h"
#include "output/document.h"
#include "output/file.h"

#include <unistd.h>

static const char help[] =
    "Usage: ppaml-trace export TRACE --to FORMAT -o FILE [OPTIONS]\n\n"
    "Write a trace in another tool's format.\n\n"
    "Options:\n"
    "  --to FORMAT        csv: one row for each call; perfetto: JSON for Perfetto,\n"
    "                     with counter tracks; folded: stacks for a flame graph\n"
    "  -o, --output FILE  Where to write: gzip if it ends in .gz, stdout for -\n"
    "  --metric NAME      What folded stacks weigh: time (default), or a counter\n"
    "  --window FROM:TO   Only this stretch of time, such as 1.5s:2s\n"
    "  -h, --help         Show this\n";

enum target {
    CSV,
    PERFETTO,
    FOLDED
};

struct request {
    const char *trace, *file, *metric;
    enum target target;
    struct ppaml_window window;
};

static struct request read_request(int argc, char **argv)
{
    static const char *const targets[] = {
        [CSV] = "csv", [PERFETTO] = "perfetto", [FOLDED] = "folded", NULL};
    static const struct option options[] = {{"to", required_argument, NULL, 't'},
                                            {"output", required_argument, NULL, 'o'},

                                            {"metric", required_argument, NULL, 'm'},
                                            {"window", required_argument, NULL, 'w'},
                                            {0}};
    struct request request = {0};
    const char *target = NULL;
    for (int option; (option = ppaml_option_next(argc, argv, "o:", options)) != -1;) {
        if (option == 't')
            target = optarg;
        else if (option == 'w')
            request.window = ppaml_option_window(optarg);
        else if (option == 'o')
            request.file = optarg;
        else
            request.metric = optarg;
    }
    if (!target)
        ppaml_usage_error("export needs --to csv, --to perfetto or --to folded");
    request.target = (enum target)ppaml_option_choice("--to", target, targets);
    if (!request.file || !*request.file)
        ppaml_usage_error("export needs -o FILE");
    request.trace = *ppaml_option_arguments(argc, argv, 1, "TRACE");
    if (request.metric && request.target != FOLDED)
        ppaml_usage_error("--metric is for --to folded; the other formats hold every counter");
    /* A file keeps names exactly, control characters included. */
    if (request.target == CSV && strcmp(request.file, "-") == 0 && isatty(STDOUT_FILENO))
        ppaml_usage_error("CSV is not written to a terminal; name a file, or use a pipe");
    return request;
}

static int write_calls(struct ppaml_analysis *analysis, enum target target, FILE *out)
{
    struct ppaml_export export = {&analysis->trace, out};
    struct ppaml_consumer consumer =
        target == CSV ? ppaml_export_csv(&export) : ppaml_export_perfetto(&export);
    return ppaml_analysis_run(
        analysis,
        (struct ppaml_pass){.consumers = &consumer, .consumer_count = 1, .in_order = true});
}

static int write_stacks(struct ppaml_runs *runs, struct ppaml_analysis *analysis,
                        const char *metric_name, FILE *out)
{
    struct ppaml_profile paths = {.trace = &analysis->trace, .by = PPAML_BY_PATH};
    size_t metric = PPAML_TIME;
    int status = metric_name ? ppaml_trace_find_metric(&analysis->trace, metric_name, &metric) : 0;
    if (status == 0)
        status = ppaml_runs_profile(runs, analysis, &paths, 1, false);
    if (status == 0)
        status = ppaml_export_folded(out, &paths, metric, &analysis->notes);
    ppaml_profile_free(&paths);
    return status;
}

static int write_file(const struct request *request, struct ppaml_runs *runs,
                      struct ppaml_analysis *analysis)
{
    struct ppaml_output_file file;
    int status = ppaml_analysis_open_output(analysis, &file, request->file);
    if (status)
        return status;
    status = request->target == FOLDED ? write_stacks(runs, analysis, request->metric, file.stream)
                                       : write_calls(analysis, request->target, file.stream);
    return ppaml_output_file_close(&file, status);
}

static int run(int argc, char **argv)
{
    struct request request = read_request(argc, argv);
    struct ppaml_analysis analysis;
    struct ppaml_runs runs = {0};
    int status = request.target == FOLDED ? ppaml_runs_open_first(&runs, &analysis, request.trace)
                                          : ppaml_analysis_open(&analysis, request.trace);
    if (status == 0)
        status = ppaml_analysis_narrow(&analysis, request.window)
                     ?: write_file(&request, &runs, &analysis);
    struct ppaml_terminal terminal = ppaml_terminal_of(stderr);
    ppaml_notes_print(&terminal, &analysis.notes);
    status = ppaml_cli_status(status);
    ppaml_runs_free(&runs);
    ppaml_analysis_close(&analysis);
    return status;
}

const struct ppaml_command ppaml_command_export = {
    "export", "Write a trace as CSV, for Perfetto, or for a flame graph", help, run};
