#include "analysis/window.h"
#include "cli/analyse.h"
#include "cli/options.h"
#include "output/file.h"
#include "output/html/page.h"

static const char help[] =
    "Usage: ppaml-trace html TRACE -o FILE [OPTIONS]\n\n"
    "Write one page that opens in a browser with no server and no network: a table of\n"
    "the phases with their charts, a flame graph and a timeline. Of a large trace the\n"
    "page shows up to 10 MB's worth, and says what it merged or left out.\n\n"
    "Options:\n"
    "  -o, --output FILE  Where to write the page; - is stdout\n"
    "  --window FROM:TO   Only this stretch of time, such as 1.5s:2s\n"
    "  -h, --help         Show this\n";

/* In a pass of its own, since a message's other end may lie outside the window. */
static int find_waits(struct ppaml_analysis *analysis, struct ppaml_waits *waits)
{
    if (!analysis->trace.communicators.count)
        return 0;
    struct ppaml_consumer consumer = ppaml_waits_consumer(waits);
    struct ppaml_pass pass = {&consumer, 1, .in_order = true, .is_extra = true};
    analysis->trace.found.has_waits = true;
    return ppaml_window_resolve(&waits->window, &analysis->trace) ?: ppaml_pass_run(&pass, &analysis->trace) ?: ppaml_notes_on_waits(&analysis->notes, waits);
}

static int write_page(struct ppaml_analysis *analysis, struct ppaml_waits *waits, const char *name,
                      FILE *out)
{
    struct ppaml_page page;
    struct ppaml_pass pass = {0};
    int status = ppaml_page_init(&page, &analysis->trace, name, &pass);
    page.waits = waits;
    if (status == 0)
        status = ppaml_analysis_run(analysis, pass);
    if (status == 0)
        status = ppaml_page_write(&page, &analysis->notes, out);
    ppaml_page_free(&page);
    return status;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"window", required_argument, NULL, 'w'}, {0}};
    const char *output = NULL;
    struct ppaml_window window = {0};
    for (int option; (option = ppaml_option_next(argc, argv, "o:", options)) != -1;) {
        if (option == 'o')
            output = optarg;
        else
            window = ppaml_option_window(optarg);
    }
    if (!output || !*output)
        ppaml_usage_error("say where to write the page with -o FILE");
    const char *trace = *ppaml_option_arguments(argc, argv, 1, "TRACE");

    struct ppaml_analysis analysis;
    struct ppaml_waits waits = {.exchanges.trace = &analysis.trace, .window = window};
    struct ppaml_output_file file;
    int status = ppaml_analysis_open(&analysis, trace) ?: find_waits(&analysis, &waits) ?: ppaml_analysis_narrow(&analysis, window);
    if (status == 0)
        status = ppaml_analysis_open_output(&analysis, &file, output);
    if (status == 0)
        status = ppaml_output_file_close(&file, write_page(&analysis, &waits, trace, file.stream));
    status = ppaml_cli_status(status);
    ppaml_waits_free(&waits);
    ppaml_analysis_close(&analysis);
    return status;
}

const struct ppaml_command ppaml_command_html = {"html", "Write one self-contained web page", help,
                                                 run};
