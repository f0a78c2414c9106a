#include "output/waits.h"

#include "analysis/coverage.h"
#include "analysis/window.h"
#include "base/error.h"
#include "cli/analyse.h"
#include "cli/options.h"
#include "output/document.h"

static const char help[] =
    "Usage: ppaml-trace waits TRACE [OPTIONS]\n\n"
    "Show the time that MPI ranks lost to a late sender, a late receiver or the last\n"
    "rank at a collective operation, and which rank caused it.\n\n"
    "Options:\n"
    "  --top N           Only the N longest\n"
    "  --window FROM:TO  Only this stretch of time, such as 1.5s:2s\n"
    "  --format FORMAT   table (default), csv or json\n"
    "  -h, --help        Show this\n";

static int require_messages(const struct ppaml_waits *waits)
{
    const struct ppaml_trace *trace = waits->exchanges.trace;
    if (waits->exchanges.calls.count || waits->matches.unmatched)
        return 0;
    return ppaml_fail(ENODATA, "%s has no messages on its timeline; record with --mpi%s",
                      trace->path, trace->summary ? ", and with all or a size for keep" : "");
}

static int show(struct ppaml_analysis *analysis, struct ppaml_waits *waits, size_t top,
                enum ppaml_format format)
{
    if (analysis->trace.summary && !ppaml_timeline_holds_timed_calls(&analysis->trace))
        ppaml_notes_add(
            &analysis->notes, PPAML_NOTE_WARNING,
            "This run was bounded, so these are only the waits that its timeline kept.");
    ppaml_window_note_edges(&waits->window, &analysis->trace, &analysis->notes);
    struct ppaml_table table = ppaml_waits_table(waits, top);
    struct ppaml_document document = {&analysis->trace, &analysis->notes, .table = &table};
    return require_messages(waits) ?: ppaml_notes_on_waits(&analysis->notes, waits) ?: ppaml_document_write(&document, format, stdout, stderr);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"top", required_argument, NULL, 't'},
                                            {"window", required_argument, NULL, 'w'},
                                            {"format", required_argument, NULL, 'f'},
                                            {0}};
    struct ppaml_analysis analysis;
    struct ppaml_waits waits = {.exchanges.trace = &analysis.trace};
    enum ppaml_format format = PPAML_FORMAT_TABLE;
    size_t top = SIZE_MAX;
    for (int option; (option = ppaml_option_next(argc, argv, "", options)) != -1;) {
        if (option == 't')
            top = ppaml_option_integer("--top", optarg, 1, UINT32_MAX);
        else if (option == 'w')
            waits.window = ppaml_option_window(optarg);
        else
            format = ppaml_option_format(optarg);
    }
    const char *trace = *ppaml_option_arguments(argc, argv, 1, "TRACE");

    struct ppaml_consumer consumer = ppaml_waits_consumer(&waits);
    int status = ppaml_analysis_open(&analysis, trace)
                     ?: ppaml_window_resolve(&waits.window, &analysis.trace);
    analysis.trace.found.has_waits = true;
    status = status ?: ppaml_analysis_run(&analysis, (struct ppaml_pass){&consumer, 1, .in_order = true})
        ?: show(&analysis, &waits, top, format);
    status = ppaml_cli_status(status);
    ppaml_waits_free(&waits);
    ppaml_analysis_close(&analysis);
    return status;
}

const struct ppaml_command ppaml_command_waits = {
    "waits", "Show which MPI rank waited, where, and for whom", help, run};
