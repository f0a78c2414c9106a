#include "output/scaling.h"
#include "cli/options.h"
#include "cli/runs.h"
#include "cli/scaling_over.h"
#include "output/document.h"

#include <stdlib.h>

static const char help[] =
    "Usage: ppaml-trace scaling TRACE [OPTIONS]\n"
    "       ppaml-trace scaling TRACE... --over WHAT [OPTIONS]\n\n"
    "Show how each phase's cost grows with the size given to ppaml_phase_start_sized:\n"
    "as 1, log n, n, n log n, a power or an exponential, or `unclear` with the reason.\n"
    "With --over, show speed-up, efficiency and growth across runs instead.\n\n"
    "Options:\n"
    "  --over WHAT      ranks, threads, or a tag whose values are numbers\n"
    "  --stat FIGURE    Of the calls of one size: median (default), mean or max\n"
    "  --metric NAME    time (default), or a counter\n"
    "  --phase PATTERN  Only the phases that match this shell pattern\n"
    "  --format FORMAT  table (default), csv or json\n"
    "  -h, --help       Show this\n";

static struct ppaml_scaling_request read_request(int argc, char **argv)
{
    static const char *const statistics[] = {
        [PPAML_MEDIAN] = "median", [PPAML_MEAN] = "mean", [PPAML_MAXIMUM] = "max", NULL};
    static const struct option options[] = {
        {"over", required_argument, NULL, 'o'},   {"stat", required_argument, NULL, 's'},
        {"metric", required_argument, NULL, 'm'}, {"phase", required_argument, NULL, 'p'},
        {"format", required_argument, NULL, 'f'}, {0}};
    struct ppaml_scaling_request request = {.metric = "time"};
    const char *statistic = NULL;
    for (int option; (option = ppaml_option_next(argc, argv, "", options)) != -1;) {
        if (option == 'm')
            request.metric = optarg;
        else if (option == 'p')
            request.pattern = ppaml_option_phase(request.pattern, optarg);
        else if (option == 'o')
            request.over = optarg;
        else if (option == 's')
            statistic = optarg;
        else
            request.format = ppaml_option_format(optarg);
    }
    if (statistic && request.over)
        ppaml_usage_error("--over compares totals; leave out --stat");
    if (statistic)
        request.statistic =
            (enum ppaml_statistic)ppaml_option_choice("--stat", statistic, statistics);
    request.traces = ppaml_option_arguments(argc, argv, request.over ? MAX(argc - optind, 1) : 1,
                                            request.over ? "TRACE..." : "TRACE");
    return request;
}

static void note_limits(struct ppaml_analysis *analysis, const struct ppaml_scaling *scaling)
{
    if (scaling->curves.count == 0)
        ppaml_notes_add(&analysis->notes, PPAML_NOTE_WARNING,
                        "No finished call has both a size and a measure of %s. Give sizes with "
                        "ppaml_phase_start_sized.",
                        analysis->trace.metrics.items[scaling->metric].name);
    if (analysis->trace.summary && scaling->metric != PPAML_TIME &&
        scaling->statistic != PPAML_MEAN)
        ppaml_notes_add(
            &analysis->notes, PPAML_NOTE_REMARK,
            "A counter's %s needs single calls, so these are the means from the totals.",
            scaling->statistic == PPAML_MEDIAN ? "median" : "maximum");
    for (size_t i = 0; i < scaling->curves.count; i++) {
        const struct ppaml_curve *curve = &scaling->curves.items[i];
        if (curve->means_grow_faster)
            ppaml_notes_add(&analysis->notes, PPAML_NOTE_WARNING,
                            "The means of '%s' grow faster than its medians, about as %s: a few "
                            "calls cost far more than the rest. See --stat mean.",
                            analysis->trace.phases.items[curve->phase].name,
                            ppaml_law_name(ppaml_fit_best_law(&curve->fit_of_means)).text);
    }
}

struct study {
    const struct ppaml_scaling_request *request;
    struct ppaml_scaling scaling;
};

static int measure(const struct ppaml_scaling_request *request, struct ppaml_analysis *run,
                   struct ppaml_scaling *scaling)
{
    *scaling = (struct ppaml_scaling){&run->trace, .statistic = request->statistic,
                                      .has_further_runs = true};
    struct ppaml_consumer consumer = ppaml_scaling_consumer(scaling);
    bool *chosen = NULL;
    int status = ppaml_trace_find_metric(&run->trace, request->metric, &scaling->metric)
                     ?: ppaml_choose_phases(&run->trace, request->pattern, &chosen);
    scaling->chosen_phases = chosen;
    status = status
                 ?: ppaml_analysis_run(
                        run, (struct ppaml_pass){.consumers = &consumer, .consumer_count = 1});
    scaling->chosen_phases = NULL;
    free(chosen);
    return status;
}

static int add_run(void *context, struct ppaml_analysis *run, struct ppaml_renumbering numbers)
{
    struct study *study = context;
    struct ppaml_scaling scaling;
    int status = measure(study->request, run, &scaling)
                     ?: ppaml_scaling_add_run(&study->scaling, &scaling, numbers.phases);
    ppaml_scaling_free(&scaling);
    return status;
}

static int show(struct ppaml_analysis *analysis, const struct study *study)
{
    note_limits(analysis, &study->scaling);
    struct ppaml_scaling_view view = {.scaling = &study->scaling};
    struct ppaml_table table = ppaml_scaling_table(&view);
    struct ppaml_document document = {&analysis->trace, &analysis->notes, &table,
                                      ppaml_scaling_draw_plots, NULL};
    return ppaml_document_write(&document, study->request->format, stdout, stderr);
}

static int run(int argc, char **argv)
{
    struct ppaml_scaling_request request = read_request(argc, argv);
    if (request.over)
        return ppaml_cli_status(ppaml_scaling_over(&request));
    struct ppaml_analysis analysis;
    struct ppaml_runs runs;
    struct study study = {.request = &request};
    int status = ppaml_runs_open_first(&runs, &analysis, *request.traces);
    status = status ?: measure(&request, &analysis, &study.scaling);
    status = status ?: ppaml_runs_add_further(&runs, &analysis, add_run, &study);
    status = status ?: ppaml_scaling_fit(&study.scaling);
    status = ppaml_cli_status(status ?: show(&analysis, &study));
    ppaml_scaling_free(&study.scaling);
    ppaml_runs_free(&runs);
    ppaml_analysis_close(&analysis);
    return status;
}

const struct ppaml_command ppaml_command_scaling = {
    "scaling", "Show how each phase's cost grows with its size, or across runs", help, run};
