/* What the parts have in common. */
#include "output/html/parts.h"

#include "output/thread_id.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_inside_character(const char *at)
{
    return (*at & 0xc0) == 0x80;
}

void ppaml_page_write_text(struct ppaml_json *json, const char *key, const char *text, size_t most)
{
    char cut[PPAML_PAGE_LONGEST_TEXT + sizeof "…"];
    if (text && strlen(text) > most) {
        const char *head_end = text + most / 2, *tail = text + strlen(text) - most / 2;
        while (head_end > text && is_inside_character(head_end))
            head_end--;
        while (is_inside_character(tail))
            tail++;
        snprintf(cut, sizeof cut, "%.*s…%s", (int)(head_end - text), text, tail);
        text = cut;
    }
    ppaml_json_text(json, key, text);
}

void ppaml_page_write_reals(struct ppaml_json *json, const char *key, const double *values,
                            size_t count)
{
    ppaml_json_open_array(json, key);
    for (size_t i = 0; i < count; i++)
        ppaml_json_real(json, NULL, values[i]);
    ppaml_json_close_array(json);
}

void ppaml_page_write_costs(const struct ppaml_page *page, struct ppaml_json *json,
                            const struct ppaml_row *row, const char *inclusive_key,
                            const char *exclusive_key)
{
    ppaml_json_open_array(json, inclusive_key);
    for (size_t i = 0; i < page->trace->metrics.count; i++)
        ppaml_json_real(json, NULL, row->costs[i].inclusive);
    ppaml_json_close_array(json);
    ppaml_json_open_array(json, exclusive_key);
    for (size_t i = 0; i < page->trace->metrics.count; i++)
        ppaml_json_real(json, NULL, row->costs[i].exclusive);
    ppaml_json_close_array(json);
}

void ppaml_page_write_across(const struct ppaml_page *page, struct ppaml_json *json,
                             const char *key, const struct ppaml_row *row)
{
    const struct ppaml_across *across = row->across;
    bool are_ranks = page->by_phase.units.are_ranks;
    if (!across || (!are_ranks && across->ran < 2)) {
        ppaml_json_null(json, key);
        return;
    }
    const double figures[] = {rint(across->min), rint(across->mean), rint(across->max),
                              rint(10 * across->imbalance_percent) / 1000,
                              rint(10 * across->call_imbalance_percent) / 1000};
    char rank[16];
    sprintf(rank, "%u", across->slowest);
    ppaml_json_open_array(json, key);
    for (size_t i = 0; i < PPAML_LENGTH(figures); i++)
        ppaml_json_real(json, NULL, figures[i]);
    ppaml_page_write_text(json, NULL,
                          isnan(across->max) ? NULL
                          : are_ranks        ? rank
                                             : page->trace->threads.items[across->slowest].name,
                          40);
    ppaml_json_close_array(json);
}

void ppaml_page_write_thread(const struct ppaml_page *page, struct ppaml_json *json, size_t thread)
{
    const struct ppaml_process_info *process = ppaml_process_of(page->trace, thread);
    ppaml_page_write_text(json, "process", process->name, PPAML_PAGE_NAME_BYTES);
    ppaml_page_write_text(json, "thread", page->trace->threads.items[thread].name,
                          PPAML_PAGE_NAME_BYTES);
    ppaml_json_integer(json, "threadId", ppaml_thread_id(page->trace, thread));
    ppaml_json_text(json, "end", process->end);
}
