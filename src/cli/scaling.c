#include "output/scaling.h"
#include "cli/analyse.h"
#include "cli/options.h"
#include "output/document.h"

#include <stdlib.h>

static const char help[] =
    "Usage: ppaml-trace scaling TRACE [OPTIONS]\n\n"
    "Show how each phase's cost grows with the size given to ppaml_phase_start_sized:\n"
    "as 1, log n, n, n log n, n^2, n^3 or 2^n, or `unclear` with the reason.\n\n"
    "Options:\n"
    "  --metric NAME    time (default), or a counter\n"
    "  --phase PATTERN  Only the phases that match this shell pattern\n"
    "  --format FORMAT  table (default), csv or json\n"
    "  -h, --help       Show this\n";

struct request {
    const char *trace, *metric, *pattern;
    enum ppaml_format format;
};

static struct request read_request(int argc, char **argv)
{
    static const struct option options[] = {{"metric", required_argument, NULL, 'm'},
                                            {"phase", required_argument, NULL, 'p'},
                                            {"format", required_argument, NULL, 'f'},
                                            {0}};
    struct request request = {.metric = "time"};
    for (int option; (option = ppaml_option_next(argc, argv, "", options)) != -1;) {
        if (option == 'm')
            request.metric = optarg;
        else if (option == 'p')
            request.pattern = ppaml_option_phase(request.pattern, optarg);
        else
            request.format = ppaml_option_format(optarg);
    }
    request.trace = *ppaml_option_arguments(argc, argv, 1, "TRACE");
    return request;
}

static int show(struct ppaml_analysis *analysis, const struct ppaml_scaling *scaling,
                enum ppaml_format format)
{
    if (scaling->curves.count == 0)
        ppaml_notes_add(&analysis->notes, PPAML_NOTE_WARNING,
                        "No finished call has both a size and a measure of %s. Give sizes with "
                        "ppaml_phase_start_sized.",
                        analysis->trace.metrics.items[scaling->metric].name);
    if (analysis->trace.summary && scaling->metric != PPAML_TIME)
        ppaml_notes_add(
            &analysis->notes, PPAML_NOTE_REMARK,
            "A counter's median needs single calls, so these are the means from the totals.");
    struct ppaml_scaling_view view = {.scaling = scaling};
    struct ppaml_table table = ppaml_scaling_table(&view);
    struct ppaml_document document = {&analysis->trace, &analysis->notes, &table,
                                      ppaml_scaling_draw_plots, NULL};
    return ppaml_document_write(&document, format, stdout, stderr);
}

static int run(int argc, char **argv)
{
    struct request request = read_request(argc, argv);
    struct ppaml_analysis analysis;
    struct ppaml_scaling scaling = {.trace = &analysis.trace};
    struct ppaml_consumer consumer = ppaml_scaling_consumer(&scaling);
    bool *chosen = NULL;
    int status = ppaml_analysis_open(&analysis, request.trace);
    if (status == 0)
        status = ppaml_trace_find_metric(&analysis.trace, request.metric, &scaling.metric);
    if (status == 0)
        status = ppaml_choose_phases(&analysis.trace, request.pattern, &chosen);
    scaling.chosen_phases = chosen;
    if (status == 0)
        status = ppaml_analysis_run(
            &analysis, (struct ppaml_pass){.consumers = &consumer, .consumer_count = 1});
    if (status == 0)
        status = show(&analysis, &scaling, request.format);
    status = ppaml_cli_status(status);
    free(chosen);
    ppaml_scaling_free(&scaling);
    ppaml_analysis_close(&analysis);
    return status;
}

const struct ppaml_command ppaml_command_scaling = {
    "scaling", "Show how each phase's cost grows with its size", help, run};
