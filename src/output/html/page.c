#include "output/html/page.h"

#include "analysis/advice.h"
#include "base/error.h"
#include "output/document.h"
#include "output/html/parts.h"
#include "output/html/template.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_PHASES = 2000,
    PAGE_BYTES = 9950000
};

/* A phase with an unfinished call is listed however cheap it was. */
static void choose_listed(struct ppaml_page *page)
{
    struct ppaml_row **rows = page->by_phase.rows.items;
    size_t count = page->by_phase.rows.count;
    page->listed_count = MIN(count, MOST_PHASES);
    for (size_t i = page->listed_count; i < count && page->listed_count < 2 * (size_t)MOST_PHASES;
         i++) {
        struct ppaml_row *row = rows[i];
        if (row->unfinished) {
            rows[i] = rows[page->listed_count];
            rows[page->listed_count++] = row;
        }
    }
}

static int list_phases(struct ppaml_page *page)
{
    size_t phases = page->trace->phases.count;
    page->phases = calloc(phases + 1, sizeof *page->phases);
    if (!page->phases)
        return ppaml_fail_memory();
    for (size_t phase = 0; phase < phases; phase++)
        page->phases[phase].listed_as = PPAML_PAGE_UNLISTED;
    choose_listed(page);
    for (size_t i = 0; i < page->listed_count; i++)
        page->phases[page->by_phase.rows.items[i]->key.phase].listed_as = (int)i;
    for (size_t i = page->by_depth.rows.count; i-- > 0;)
        page->phases[page->by_depth.rows.items[i]->key.phase].depths_at = i;
    for (size_t i = page->slowest.calls.count; i-- > 0;)
        page->phases[page->slowest.calls.items[i].call->phase].slowest_at = i;
    for (size_t kind = 0; kind < page->scaling_count; kind++) {
        const struct ppaml_scaling *scaling = &page->scalings[kind];
        for (size_t i = 0; i < scaling->curves.count; i++)
            page->phases[scaling->curves.items[i].phase].curves[kind] = &scaling->curves.items[i];
    }
    return 0;
}

/* Time, and then the counters that a busy machine disturbs least. */
static void choose_scalings(struct ppaml_page *page)
{
    const struct ppaml_trace *trace = page->trace;
    size_t instructions = ppaml_trace_counter(trace, "instructions"),
           cpu_time = ppaml_trace_counter(trace, "task-clock");
    const size_t wanted[] = {PPAML_TIME, instructions, cpu_time, PPAML_FIRST_COUNTER,
                             PPAML_FIRST_COUNTER + 1};
    for (size_t i = 0; i < PPAML_LENGTH(wanted) && page->scaling_count < PPAML_PAGE_SCALINGS; i++) {
        bool is_new = wanted[i] < trace->metrics.count;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_new &= wanted[earlier] != wanted[i];
        if (is_new)
            page->scalings[page->scaling_count++] =
                (struct ppaml_scaling){trace, .metric = wanted[i]};
    }
}

int ppaml_page_init(struct ppaml_page *page, const struct ppaml_trace *trace, const char *name,
                    struct ppaml_pass *pass)
{
    *page = (struct ppaml_page){
        .trace = trace,
        .name = name,
        .by_phase = {.trace = trace, .compares_units = true},
        .by_depth = {.trace = trace, .by = PPAML_BY_DEPTH},
        .by_path = {.trace = trace, .by = PPAML_BY_PATH, .compares_units = true},
        .slowest = {trace, .slowest = PPAML_PAGE_SLOWEST, .of_each_phase = true}};
    choose_scalings(page);
    struct ppaml_consumer *next = page->consumers;
    *next++ = ppaml_profile_consumer(&page->by_phase);
    *next++ = ppaml_profile_consumer(&page->by_depth);
    *next++ = ppaml_profile_consumer(&page->by_path);
    for (size_t i = 0; i < page->scaling_count; i++)
        *next++ = ppaml_scaling_consumer(&page->scalings[i]);
    next += ppaml_call_list_consumers(&page->slowest, next);
    *next++ = ppaml_page_timeline_consumer(&page->timeline);
    *next++ = ppaml_page_overhead_consumer(page);
    if (trace->summary)
        *next++ = ppaml_open_calls_consumer(&page->left_open);
    if (trace->values.count)
        *next++ = ppaml_page_values_consumer(page);
    pass->consumers = page->consumers;
    pass->consumer_count = (size_t)(next - page->consumers);
    return ppaml_page_timeline_init(&page->timeline, trace);
}

/* `out` must tell its position. */
static int write_data(struct ppaml_page *page, const struct ppaml_notes *notes, FILE *out)
{
    struct ppaml_json json = {.out = out, .in_html = true};
    ppaml_json_open_object(&json, NULL);
    ppaml_notes_write_json(&json, notes);
    int status = ppaml_page_write_summary(page, &json) ?: ppaml_page_write_paths(page, &json);
    if (status)
        return status;
    ppaml_page_write_phases(page, &json);
    ppaml_page_write_bands(page, &json);
    ppaml_page_write_moments(page, &json);
    ppaml_page_write_waits(page, &json);
    size_t used = (size_t)ftell(out) + strlen((const char *)ppaml_page_before_data) +
                  strlen((const char *)ppaml_page_after_data);
    status = ppaml_page_write_singles(page, &json, PAGE_BYTES - MIN(used, PAGE_BYTES));
    ppaml_json_close_object(&json);
    return status;
}

int ppaml_page_write(struct ppaml_page *page, struct ppaml_notes *notes, FILE *out)
{
    char *data = NULL;
    size_t size;
    FILE *draft = open_memstream(&data, &size);
    if (!draft)
        return ppaml_fail_memory();
    int status = ppaml_advise(notes, &page->by_phase, false) ?: list_phases(page) ?: write_data(page, notes, draft);
    if (fclose(draft) != 0 && !status)
        status = ppaml_fail_memory();
    if (!status)
        fprintf(out, "%s%s%s", ppaml_page_before_data, data, ppaml_page_after_data);
    free(data);
    return status;
}

void ppaml_page_free(struct ppaml_page *page)
{
    ppaml_profile_free(&page->by_phase);
    ppaml_profile_free(&page->by_depth);
    ppaml_profile_free(&page->by_path);
    for (size_t i = 0; i < page->scaling_count; i++)
        ppaml_scaling_free(&page->scalings[i]);
    ppaml_call_list_free(&page->slowest);
    ppaml_page_timeline_free(&page->timeline);
    free(page->left_open.items);
    free(page->buckets);
    free(page->phases);
}
