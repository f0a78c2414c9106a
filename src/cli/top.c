#include "output/top.h"

#include "analysis/spool/source.h"
#include "base/error.h"
#include "calls/totals/summing.h"
#include "cli/analyse.h"
#include "cli/finishing.h"
#include "cli/options.h"
#include "output/document.h"
#include "output/report/report.h"
#include "spool/run/folder.h"
#include "spool/run/presence.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char help[] =
    "Usage: ppaml-trace top TRACE [OPTIONS]\n\n"
    "Watch a running program or job: each phase's cost in the last second, and what\n"
    "each thread is in now and for how long. It ends when the run does, or at Ctrl-C.\n\n"
    "Options:\n"
    "  --once           Show the whole run so far and the open calls, and end\n"
    "  --format FORMAT  With --once: table (default), csv or json\n"
    "  -h, --help       Show this\n";

struct watch {
    char folder[PATH_MAX];
    struct ppaml_followers followers;
    struct ppaml_top_memory memory;
    uint64_t looked_ns; /* when, or 0 */
};

/* The run at one moment. The report comes first, for the document's callbacks. */
struct view {
    struct ppaml_report report;
    struct ppaml_analysis analysis;
    struct ppaml_profile phases;
    struct ppaml_open_calls open;
};

/* It takes no lock and finishes nothing, so the run never waits for it. */
static int look(struct view *view, struct watch *watch)
{
    *view = (struct view){.report.profile = &view->phases,
                          .phases = {&view->analysis.trace, .compares_units = true}};
    const struct ppaml_consumer consumers[] = {ppaml_profile_consumer(&view->phases),
                                               ppaml_open_calls_consumer(&view->open)};
    return ppaml_trace_follow_spool(&view->analysis.trace, watch->folder, &watch->followers)
               ?: ppaml_analysis_run(
                      &view->analysis,
                      (struct ppaml_pass){.consumers = consumers,
                                          .consumer_count = PPAML_LENGTH(consumers)});
}

static void close_view(struct view *view)
{
    ppaml_report_close(&view->report);
    free(view->open.items);
    ppaml_profile_free(&view->phases);
    ppaml_analysis_close(&view->analysis);
}

static void draw_threads(void *context, const struct ppaml_terminal *terminal)
{
    const struct view *view = context;
    putc('\n', terminal->out);
    ppaml_top_write_threads(&view->analysis.trace, &view->open, terminal, SIZE_MAX);
}

static void add_threads(void *context, struct ppaml_json *json)
{
    const struct view *view = context;
    ppaml_top_write_json(&view->analysis.trace, &view->open, json);
}

static int show_once(struct view *view, enum ppaml_format format)
{
    /* That the run goes on and has open calls is what it is here to show. */
    struct ppaml_notes none = {0};
    struct ppaml_document document = {&view->analysis.trace,
                                      format == PPAML_FORMAT_JSON ? &view->analysis.notes : &none,
                                      &view->report.table, draw_threads, add_threads};
    return ppaml_report_open(&view->report)
               ?: ppaml_document_write(&document, format, stdout, stderr);
}

static int show_recent(struct view *view, struct watch *watch)
{
    enum {
        OTHER_LINES = 10
    };
    struct ppaml_terminal terminal = ppaml_terminal_of(stdout);
    struct winsize window = {0};
    size_t lines = SIZE_MAX;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0) {
        lines = (size_t)MAX(window.ws_row - OTHER_LINES, 6);
        fputs("\033[H\033[J", stdout);
    } else if (watch->looked_ns) {
        putchar('\n');
    }
    const struct ppaml_trace *trace = &view->analysis.trace;
    uint64_t now = ppaml_clock_ns(CLOCK_MONOTONIC),
             passed = watch->looked_ns ? now - watch->looked_ns : trace->length_ns;
    size_t thread_lines = MIN(trace->threads.count, lines / 2);
    ppaml_heading_print(&terminal, trace);
    printf("In the last %s:\n", ppaml_readable_real((double)passed, PPAML_UNIT_NS).text);
    watch->looked_ns = now;
    int status = ppaml_top_write_recent(&view->phases, &watch->memory, (double)passed / 1e9,
                                        &terminal, lines - thread_lines);
    putchar('\n');
    status = status ?: ppaml_top_write_threads(trace, &view->open, &terminal, thread_lines);
    return status ?: fflush(stdout) == 0 ? 0 : ppaml_fail(EIO, "cannot write to standard output");
}

static bool is_going(const struct watch *watch)
{
    return ppaml_folder_kind(watch->folder) == PPAML_FOLDER_RUN &&
           ppaml_run_liveness(watch->folder) != PPAML_OVER;
}

static void say_that_it_ended(const struct watch *watch)
{
    fflush(stdout);
    ppaml_cli_say("the run has ended; `ppaml-trace report %s` shows all of it", watch->folder);
}

static int keep_watching(struct watch *watch)
{
    int status;
    do {
        struct view view;
        status = look(&view, watch);
        /* The run may have been finished meanwhile, or have no process yet. */
        status = !status                                  ? show_recent(&view, watch)
                 : status == -ENODATA || !is_going(watch) ? 0
                                                          : status;
        close_view(&view);
    } while (!status && is_going(watch) && sleep(1) == 0);
    if (!status)
        say_that_it_ended(watch);
    return status;
}

static int refuse(const char *folder)
{
    if (ppaml_folder_kind(folder) == PPAML_FOLDER_FINISHED)
        return ppaml_fail(ESRCH, "the run in %s has ended; use `ppaml-trace report`", folder);
    return ppaml_fail(ENOENT,
                      "no program is tracing to %s; name the folder that it was given as its base",
                      folder);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"once", no_argument, NULL, '1'}, {"format", required_argument, NULL, 'f'}, {0}};
    bool once = false;
    enum ppaml_format format = PPAML_FORMAT_TABLE;
    for (int option; (option = ppaml_option_next(argc, argv, "", options)) != -1;) {
        once |= option == '1';
        if (option == 'f')
            format = ppaml_option_format(optarg);
    }
    if (!once && format != PPAML_FORMAT_TABLE)
        ppaml_usage_error("CSV and JSON hold one moment; add --once");
    struct watch watch = {0};
    ppaml_cli_trace_folder(watch.folder, *ppaml_option_arguments(argc, argv, 1, "TRACE"));
    int status = ppaml_folder_kind(watch.folder) == PPAML_FOLDER_RUN ? 0 : refuse(watch.folder);
    if (!status && once) {
        struct view view;
        status = look(&view, &watch) ?: show_once(&view, format);
        close_view(&view);
        if (!status && !is_going(&watch))
            say_that_it_ended(&watch);
    } else if (!status) {
        status = keep_watching(&watch);
    }
    ppaml_followers_free(&watch.followers);
    ppaml_top_memory_free(&watch.memory);
    return ppaml_cli_status(status);
}

const struct ppaml_command ppaml_command_top = {
    "top", "Watch a running program, and see where it is now", help, run};
