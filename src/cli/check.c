#include "base/error.h"
#include "cli/analyse.h"
#include "cli/options.h"
#include "output/document.h"

static const char help[] =
    "Usage: ppaml-trace check TRACE\n\n"
    "Read every event, and say whether the trace is whole and well nested. It is not\n"
    "if the run died, if anything was dropped or is damaged, or if a call is\n"
    "unfinished, overlaps another or was stopped with no start.\n\n"
    "Options:\n"
    "  -h, --help  Show this\n\n"
    "Exit status: 0 it is, 1 it is not, 2 TRACE is not a trace that can be read.\n";

static int give_verdict(const struct ppaml_analysis *analysis)
{
    bool faulty = false;
    for (size_t i = 0; i < analysis->notes.count; i++)
        faulty |= analysis->notes.items[i].kind == PPAML_NOTE_FAULT;
    uint64_t calls = ppaml_trace_calls(&analysis->trace);
    size_t threads = ppaml_trace_threads(&analysis->trace);
    if (faulty)
        puts("Not whole, or not well nested.");
    else
        printf("Whole and well nested: %s call%s on %zu thread%s.\n",
               ppaml_readable_integer(calls).text, ppaml_plural(calls), threads,
               ppaml_plural(threads));
    struct ppaml_terminal terminal = ppaml_terminal_of(stdout);
    ppaml_notes_print(&terminal, &analysis->notes);
    return faulty ? PPAML_EXIT_NO : PPAML_EXIT_FINE;
}

static int run(int argc, char **argv)
{
    ppaml_option_next(argc, argv, "", (const struct option[]){{0}});
    const char *argument = *ppaml_option_arguments(argc, argv, 1, "TRACE");
    struct ppaml_analysis analysis;
    int status = ppaml_analysis_open(&analysis, argument);
    if (status == 0)
        status = ppaml_analysis_run(&analysis, (struct ppaml_pass){0});
    if (status == -EBADMSG) {
        ppaml_notes_add(&analysis.notes, PPAML_NOTE_FAULT, "%s", ppaml_last_error());
        status = analysis.notes.status;
    }
    status = status ? ppaml_cli_status(status) : give_verdict(&analysis);
    ppaml_analysis_close(&analysis);
    return status;
}

const struct ppaml_command ppaml_command_check = {
    "check", "Say whether a trace is whole and well nested", help, run};
