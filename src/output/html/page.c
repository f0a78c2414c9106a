#include "output/html/page.h"

#include "analysis/advice.h"
#include "base/error.h"
#include "output/document.h"
#include "output/html/parts.h"
#include "output/html/template.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_PHASES = 2000
};

static int list_phases(struct ppaml_page *page)
{
    size_t phases = page->trace->phases.count;
    page->phases = calloc(phases + 1, sizeof *page->phases);
    if (!page->phases)
        return ppaml_fail_memory();
    for (size_t phase = 0; phase < phases; phase++)
        page->phases[phase].listed_as = PPAML_PAGE_UNLISTED;
    page->listed_count = MIN(page->by_phase.rows.count, MOST_PHASES);
    for (size_t i = 0; i < page->listed_count; i++)
        page->phases[page->by_phase.rows.items[i]->key.phase].listed_as = (int)i;
    for (size_t i = page->by_depth.rows.count; i-- > 0;)
        page->phases[page->by_depth.rows.items[i]->key.phase].depths_at = i;
    for (size_t i = 0; i < page->scaling.curves.count; i++)
        page->phases[page->scaling.curves.items[i].phase].curve = &page->scaling.curves.items[i];
    return 0;
}

int ppaml_page_init(struct ppaml_page *page, const struct ppaml_trace *trace, const char *name,
                    struct ppaml_pass *pass)
{
    *page = (struct ppaml_page){.trace = trace,
                                .name = name,
                                .by_phase = {.trace = trace, .by = PPAML_BY_PHASE},
                                .by_depth = {.trace = trace, .by = PPAML_BY_DEPTH},
                                .by_path = {.trace = trace, .by = PPAML_BY_PATH},
                                .scaling = {.trace = trace, .metric = PPAML_TIME}};
    struct ppaml_consumer *next = page->consumers;
    *next++ = ppaml_profile_consumer(&page->by_phase);
    *next++ = ppaml_profile_consumer(&page->by_depth);
    *next++ = ppaml_profile_consumer(&page->by_path);
    *next++ = ppaml_scaling_consumer(&page->scaling);
    *next++ = ppaml_page_timeline_consumer(&page->timeline);
    *next++ = ppaml_page_overhead_consumer(page);
    pass->consumers = page->consumers;
    pass->consumer_count = (size_t)(next - page->consumers);
    return ppaml_page_timeline_init(&page->timeline, trace);
}

static int write_data(const struct ppaml_page *page, const struct ppaml_notes *notes, FILE *out)
{
    struct ppaml_json json = {.out = out, .in_html = true};
    ppaml_json_open_object(&json, NULL);
    ppaml_notes_write_json(&json, notes);
    int status = ppaml_page_write_summary(page, &json);
    if (status == 0)
        status = ppaml_page_write_paths(page, &json);
    if (status)
        return status;
    ppaml_page_write_phases(page, &json);
    ppaml_page_write_bands(page, &json);
    ppaml_json_close_object(&json);
    return 0;
}

int ppaml_page_write(struct ppaml_page *page, struct ppaml_notes *notes, FILE *out)
{
    int status = list_phases(page);
    if (status == 0)
        status = ppaml_advise(notes, &page->by_phase, false);
    if (status)
        return status;
    fputs((const char *)ppaml_page_before_data, out);
    status = write_data(page, notes, out);
    fputs((const char *)ppaml_page_after_data, out);
    return status;
}

void ppaml_page_free(struct ppaml_page *page)
{
    ppaml_profile_free(&page->by_phase);
    ppaml_profile_free(&page->by_depth);
    ppaml_profile_free(&page->by_path);
    ppaml_scaling_free(&page->scaling);
    ppaml_page_timeline_free(&page->timeline);
    free(page->phases);
}
