#include "base/error.h"
#include "calls/totals/totals.h"
#include "cli/analyse.h"
#include "cli/options.h"
#include "output/call_table.h"
#include "output/document.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

static const char help[] = "Usage: ppaml-trace calls TRACE [OPTIONS]\n\n"
                           "List single calls, earliest first.\n\n"
                           "Options:\n"
                           "  --slowest N       Only the N longest, longest first\n"
                           "  --phase PATTERN   Only the phases that match this shell pattern\n"
                           "  --window FROM:TO  Only this stretch of time, such as 1.5s:2s\n"
                           "  --format FORMAT   table (default), csv or json\n"
                           "  -h, --help        Show this\n";

struct request {
    const char *trace, *pattern;
    size_t slowest;
    struct ppaml_window window;
    enum ppaml_format format;
};

static struct request read_request(int argc, char **argv)
{
    static const struct option options[] = {{"slowest", required_argument, NULL, 's'},
                                            {"phase", required_argument, NULL, 'p'},
                                            {"window", required_argument, NULL, 'w'},
                                            {"format", required_argument, NULL, 'f'},
                                            {0}};
    struct request request = {0};
    for (int option; (option = ppaml_option_next(argc, argv, "", options)) != -1;) {
        if (option == 's')
            request.slowest = ppaml_option_integer("--slowest", optarg, 1, PPAML_LISTED_CALLS_MAX);
        else if (option == 'p')
            request.pattern = ppaml_option_phase(request.pattern, optarg);
        else if (option == 'w')
            request.window = ppaml_option_window(optarg);
        else
            request.format = ppaml_option_format(optarg);
    }
    request.trace = *ppaml_option_arguments(argc, argv, 1, "TRACE");
    return request;
}

struct view {
    struct ppaml_call_table calls; /* first, for the document's callbacks */
    char *command;                 /* that shows the first call's surroundings, or NULL */
    bool is_crowded;               /* so it lists only the slowest calls */
};

/* By the calls inside the first, or else by the share of the run that it takes. */
static bool has_crowd_around(const struct ppaml_trace *trace, const struct ppaml_call *call)
{
    double share = (double)(call->end_ns - call->start_ns) / (double)MAX(trace->length_ns, 1);
    return MAX((double)call->transitions / 2, share * (double)trace->found.calls) > 10000;
}

static int make_command(struct view *view, const char *trace, const struct ppaml_call *call)
{
    int64_t margin_ns = (call->end_ns - call->start_ns) / 4 + 1000;
    size_t size;
    FILE *out = open_memstream(&view->command, &size);
    if (!out)
        return ppaml_fail_memory();
    fputs("ppaml-trace calls ", out);
    ppaml_write_shell_word(out, trace);
    fprintf(out, " --window %" PRId64 "ns:%" PRId64 "ns", MAX(call->start_ns - margin_ns, 0),
            call->end_ns + margin_ns);
    if ((view->is_crowded = has_crowd_around(view->calls.trace, call)))
        fputs(" --slowest 20", out);
    return fclose(out) == 0 ? 0 : ppaml_fail_memory();
}

/* On a line of its own, which is never wrapped. */
static void print_command(void *context, const struct ppaml_terminal *terminal)
{
    const struct view *view = context;
    fputs(view->is_crowded
              ? "\nTo see the slowest of the many calls in and around the first:\n  "
              : "\nTo see what was around the first, or with `html -o FILE` to draw it:\n  ",
          terminal->out);
    ppaml_terminal_text(terminal->out, view->command, SIZE_MAX);
    putc('\n', terminal->out);
}

static void add_command(void *context, struct ppaml_json *json)
{
    ppaml_json_text(json, "surroundings", ((const struct view *)context)->command);
}

static int show(const struct request *request, struct ppaml_analysis *analysis,
                const struct ppaml_call_list *list)
{
    struct view view = {.calls = {.trace = &analysis->trace, .list = list}};
    const struct ppaml_listed_call *first =
        request->slowest && list->calls.count ? list->calls.items : NULL;
    if (analysis->trace.summary && request->slowest > PPAML_SLOWEST)
        ppaml_notes_add(
            &analysis->notes, PPAML_NOTE_WARNING,
            "A bounded run is sure to keep only the %d slowest calls of each phase on each thread.",
            PPAML_SLOWEST);
    if (first && first->only_in_totals)
        ppaml_notes_add(&analysis->notes, PPAML_NOTE_REMARK,
                        "The timeline lacks the first call, so --window cannot show what was "
                        "around it. Record with a size for keep, or a larger one.");
    int status = ppaml_call_table_open(&view.calls);
    if (!status && first && !first->only_in_totals)
        status = make_command(&view, request->trace, first->call);
    struct ppaml_document document = {&analysis->trace, &analysis->notes, &view.calls.table,
                                      view.command ? print_command : NULL, add_command};
    status = status ?: ppaml_document_write(&document, request->format, stdout, stderr);
    ppaml_call_table_close(&view.calls);
    free(view.command);
    return status;
}

static int run(int argc, char **argv)
{
    struct request request = read_request(argc, argv);
    struct ppaml_analysis analysis;
    struct ppaml_consumer consumers[2];
    bool *chosen = NULL;
    int status = ppaml_analysis_open(&analysis, request.trace) ?: ppaml_analysis_narrow(&analysis, request.window) ?: ppaml_choose_phases(&analysis.trace, request.pattern, &chosen);
    struct ppaml_call_list list = {&analysis.trace, chosen, .slowest = request.slowest};
    status = status
                 ?: ppaml_analysis_run(
                        &analysis,
                        (struct ppaml_pass){consumers, .consumer_count = ppaml_call_list_consumers(
                                                           &list, consumers)});
    status = ppaml_cli_status(status ?: show(&request, &analysis, &list));
    ppaml_call_list_free(&list);
    free(chosen);
    ppaml_analysis_close(&analysis);
    return status;
}

const struct ppaml_command ppaml_command_calls = {"calls", "List single calls, or the slowest",
                                                  help, run};
