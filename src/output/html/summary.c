/* What ran, where and when. */
#include "analysis/clock_order.h"
#include "analysis/coverage.h"
#include "base/error.h"
#include "base/intern.h"
#include "output/html/parts.h"

#include <math.h>

enum {
    MOST_HOSTS = 4,
    MOST_LEFT_OPEN = 100000
};

static int write_hosts(const struct ppaml_trace *trace, struct ppaml_json *json)
{
    struct ppaml_intern hosts = {0};
    int status = 0;
    for (size_t i = 0; i < trace->processes.count && status == 0; i++) {
        const char *host = trace->processes.items[i].host;
        if (host && ppaml_intern_add_text(&hosts, host) == PPAML_INTERN_NONE)
            status = ppaml_fail_memory();
    }
    ppaml_json_open_array(json, "hosts");
    for (size_t i = 0; i < hosts.keys.count && i < MOST_HOSTS; i++)
        ppaml_page_write_text(json, NULL, hosts.keys.items[i].bytes, PPAML_PAGE_NAME_BYTES);
    ppaml_json_close_array(json);
    ppaml_json_integer(json, "hostCount", hosts.keys.count);
    ppaml_intern_free(&hosts);
    return status;
}

static int write_run(const struct ppaml_page *page, struct ppaml_json *json)
{
    const struct ppaml_trace *trace = page->trace;
    const struct ppaml_process_info *first = trace->processes.count ? trace->processes.items : NULL;
    ppaml_json_open_object(json, "run");
    ppaml_page_write_text(json, "trace", page->name, PPAML_PAGE_TEXT_BYTES);
    ppaml_page_write_text(json, "command", first ? first->command : NULL, PPAML_PAGE_TEXT_BYTES);
    ppaml_page_write_text(json, "cpu", first ? first->cpu : NULL, PPAML_PAGE_NAME_BYTES);
    ppaml_json_text(json, "clockOrder", ppaml_trace_clock_order(trace));
    ppaml_page_write_text(json, "creator", trace->creator, PPAML_PAGE_NAME_BYTES);
    ppaml_json_real(json, "began", trace->date_ns ? floor((double)trace->date_ns / 1e9) : NAN);
    ppaml_json_integer(json, "duration", trace->length_ns);
    ppaml_json_integer(json, "processes", trace->processes.count);
    ppaml_json_integer(json, "threads", ppaml_trace_threads(trace));
    ppaml_json_integer(json, "phases", page->by_phase.rows.count);
    ppaml_json_integer(json, "calls", ppaml_trace_calls(trace));
    ppaml_json_real(json, "overhead", trace->ours ? rint(page->overhead_ns) : NAN);
    ppaml_json_real(json, "transition", ppaml_trace_transition_cost(trace, PPAML_TIME));
    ppaml_json_flag(json, "complete", trace->complete);
    ppaml_json_text(json, "unit", page->by_phase.units.are_ranks ? "rank" : "thread");
    ppaml_json_open_array(json, "tags");
    for (size_t i = 0; i < trace->tags.count; i++) {
        ppaml_json_open_array(json, NULL);
        ppaml_json_text(json, NULL, trace->tags.items[i].key);
        ppaml_json_text(json, NULL, trace->tags.items[i].value);
        ppaml_json_close_array(json);
    }
    ppaml_json_close_array(json);
    int status = write_hosts(trace, json);
    ppaml_json_close_object(json);
    return status;
}

static void write_metrics(const struct ppaml_trace *trace, struct ppaml_json *json)
{
    ppaml_json_open_array(json, "metrics");
    for (size_t i = 0; i < trace->metrics.count; i++) {
        ppaml_json_open_object(json, NULL);
        ppaml_page_write_text(json, "name", trace->metrics.items[i].name, PPAML_PAGE_NAME_BYTES);
        ppaml_json_flag(json, "isTime", trace->metrics.items[i].in_nanoseconds);
        ppaml_json_close_object(json);
    }
    ppaml_json_close_array(json);
}

/* The calls that each thread was last in, where only its totals have them. */
static void write_left_open(const struct ppaml_page *page, struct ppaml_json *json)
{
    const struct ppaml_trace *trace = page->trace;
    const struct ppaml_open_call_info *calls = page->left_open.items;
    size_t count = page->left_open.count, written = 0;
    ppaml_json_open_array(json, "leftOpen");
    for (size_t first = 0, end = 0; first < count && written < MOST_LEFT_OPEN; first = end) {
        uint32_t thread = calls[first].thread;
        while (end < count && calls[end].thread == thread)
            end++;
        if (page->timeline.bands[thread].unfinished.count)
            continue;
        ppaml_json_open_object(json, NULL);
        ppaml_page_write_thread(page, json, thread);
        ppaml_json_integer(json, "ns", calls[end - 1].ns);
        ppaml_json_flag(json, "isOpenEnded",
                        trace->phases.items[calls[end - 1].phase].mishaps.open_ended);
        ppaml_json_open_array(json, "path");
        for (size_t i = first; i < end; i++, written++)
            ppaml_json_real(json, NULL, page->phases[calls[i].phase].listed_as);
        ppaml_json_close_array(json);
        ppaml_json_close_object(json);
    }
    ppaml_json_close_array(json);
}

int ppaml_page_write_summary(const struct ppaml_page *page, struct ppaml_json *json)
{
    ppaml_json_text(json, "version", PACKAGE_VERSION);
    write_metrics(page->trace, json);
    write_left_open(page, json);
    return write_run(page, json);
}
