/* The ranks' waits, and their messages. */
#include "output/html/parts.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_ROWS = 200,
    MOST_MESSAGES = 30000
};

static void write_rows(struct ppaml_waits *waits, struct ppaml_json *json)
{
    size_t shown = MIN(waits->rows.count, MOST_ROWS);
    ppaml_json_open_array(json, "waits");
    for (size_t i = 0; i < shown; i++) {
        const struct ppaml_wait_row *row = &waits->rows.items[i];
        ppaml_json_open_array(json, NULL);
        ppaml_json_integer(json, NULL, ppaml_waits_rank(waits, row->process));
        ppaml_json_integer(json, NULL, ppaml_waits_rank(waits, row->waited_for));
        ppaml_json_real(json, NULL, (double)row->wait_ns);
        ppaml_json_integer(json, NULL, row->count);
        ppaml_json_text(json, NULL, ppaml_wait_kind_name(row->kind));
        ppaml_page_write_text(json, NULL, ppaml_wait_call(waits, row), PPAML_PAGE_NAME_BYTES);
        ppaml_page_write_text(json, NULL, ppaml_wait_phase(waits, row), PPAML_PAGE_NAME_BYTES);
        ppaml_json_close_array(json);
    }
    ppaml_json_close_array(json);
    ppaml_json_integer(json, "waitsLeftOut", waits->rows.count - shown);
}

static int latest_first(const void *left, const void *right, void *calls)
{
    const struct ppaml_mpi_call *call = calls;
    int64_t a = call[((const struct ppaml_delivery *)left)->sent_in].start_ns;
    int64_t b = call[((const struct ppaml_delivery *)right)->sent_in].start_ns;
    return (a < b) - (a > b);
}

static int most_awaited_first(const void *left, const void *right, void *calls)
{
    const struct ppaml_mpi_call *call = calls;
    const struct ppaml_delivery *one = left, *other = right;
    int64_t a = MAX(call[one->sent_in].wait_ns, call[one->received_in].wait_ns);
    int64_t b = MAX(call[other->sent_in].wait_ns, call[other->received_in].wait_ns);
    return (a < b) - (a > b);
}

/* Puts those in the window first: the latest, and then those that were waited for longest. Gives
 * their number. */
static size_t choose_messages(struct ppaml_waits *waits)
{
    struct ppaml_delivery *all = waits->matches.deliveries.items;
    struct ppaml_mpi_call *calls = waits->exchanges.calls.items;
    size_t count = 0;
    for (size_t i = 0; i < waits->matches.deliveries.count; i++)
        if (!waits->window.is_set || (calls[all[i].sent_in].start_ns < waits->window.to_ns &&
                                      calls[all[i].received_in].end_ns >= waits->window.from_ns))
            all[count++] = all[i];
    if (count > MOST_MESSAGES) {
        qsort_r(all, count, sizeof *all, latest_first, calls);
        qsort_r(all + MOST_MESSAGES / 2, count - MOST_MESSAGES / 2, sizeof *all, most_awaited_first,
                calls);
    }
    return waits->matches.deliveries.count = count;
}

void ppaml_page_write_waits(const struct ppaml_page *page, struct ppaml_json *json)
{
    struct ppaml_waits *waits = page->waits;
    write_rows(waits, json);
    size_t count = choose_messages(waits), shown = MIN(count, MOST_MESSAGES);
    ppaml_json_open_array(json, "messages");
    for (size_t i = 0; i < shown; i++) {
        const struct ppaml_delivery *delivery = &waits->matches.deliveries.items[i];
        const struct ppaml_mpi_call *from = &waits->exchanges.calls.items[delivery->sent_in];
        const struct ppaml_mpi_call *to = &waits->exchanges.calls.items[delivery->received_in];
        const double fields[] = {(double)from->start_ns,
                                 (double)(to->end_ns - from->start_ns),
                                 from->thread,
                                 from->level - 1,
                                 to->thread,
                                 to->level - 1,
                                 (double)delivery->bytes,
                                 delivery->tag};
        ppaml_page_write_reals(json, NULL, fields, PPAML_LENGTH(fields));
    }
    ppaml_json_close_array(json);
    ppaml_json_integer(json, "messagesLeftOut", count - shown);
}
