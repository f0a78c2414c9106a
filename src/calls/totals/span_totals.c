#include "calls/totals/span_totals.h"

#include "calls/totals/histogram.h"

#include <sys/param.h>

/* By view. NULL without memory, or if stored totals are not those of spans. */
static struct ppaml_totals_row **rows_of(struct ppaml_totals *spans, uint32_t number)
{
    struct ppaml_totals_phase *phase = ppaml_totals_phase(spans, number);
    bool is_new = phase && !phase->first_depth;
    for (int view = 0; is_new && view < PPAML_VIEWS; view++)
        ppaml_totals_add_row(spans, phase, (enum ppaml_view)view, view == PPAML_VIEW_DEPTH, false);
    if (spans->out_of_memory || !phase || !phase->first_depth ||
        phase->first_depth->number + PPAML_VIEWS > spans->rows.count)
        return NULL;
    return spans->rows.items + phase->first_depth->number;
}

void ppaml_span_totals_begin(struct ppaml_totals *spans, uint32_t phase)
{
    struct ppaml_totals_row **rows = rows_of(spans, phase);
    for (int view = 0; rows && view < PPAML_VIEWS; view++)
        rows[view]->unfinished++;
}

static size_t note_if_slow(struct ppaml_totals *spans, struct ppaml_totals_row **rows,
                           struct ppaml_slow_call span)
{
    struct ppaml_totals_phase *phase = spans->by_phase.items[rows[0]->phase];
    span.level = span.depth = 1;
    span.path = rows[PPAML_VIEW_PATH]->number;
    return span.ns > phase->slow_ns ? ppaml_totals_note_slow(spans, phase, &span) : PPAML_SLOWEST;
}

size_t ppaml_span_totals_end(struct ppaml_totals *spans, uint32_t phase,
                             struct ppaml_slow_call span)
{
    struct ppaml_totals_row **rows = rows_of(spans, phase);
    for (int view = 0; rows && view < PPAML_VIEWS; view++) {
        rows[view]->unfinished--;
        rows[view]->level = 1;
        rows[view]->inclusive[PPAML_NS] += span.ns;
        ppaml_totals_count_call(spans, rows[view], span.ns);
    }
    return rows ? note_if_slow(spans, rows, span) : PPAML_SLOWEST;
}

static void merge_row(struct ppaml_totals *spans, struct ppaml_totals_row *row,
                      const struct ppaml_totals *from, const struct ppaml_totals_row *added)
{
    row->unfinished += added->unfinished;
    row->level = 1;
    row->inclusive += added->inclusive;
    row->min_ns = MIN(row->min_ns, added->min_ns);
    row->max_ns = MAX(row->max_ns, added->max_ns);
    struct ppaml_bin_walk walk = {.totals = from, .row = added};
    for (uint64_t calls; (calls = ppaml_bin_walk_next(&walk));)
        ppaml_totals_add_to_bin(spans, row, walk.bin, calls);
}

void ppaml_span_totals_merge(struct ppaml_totals *spans, const struct ppaml_totals *from)
{
    for (const struct ppaml_totals_phase *phase = from->phases; phase; phase = phase->next) {
        struct ppaml_totals_row **rows = phase->first_depth ? rows_of(spans, phase->number) : NULL;
        for (int view = 0; rows && view < PPAML_VIEWS; view++)
            merge_row(spans, rows[view], from, phase->first_depth);
        for (size_t i = 0; rows && i < phase->slow_count; i++)
            note_if_slow(spans, rows, phase->slowest[i]);
    }
}

/* A running process's lanes are read at different moments, so an end may lack its begin. */
void ppaml_span_totals_settle(struct ppaml_totals *spans)
{
    spans->thread.threads = 1;
    for (size_t i = 0; i < spans->rows.count; i++) {
        struct ppaml_totals_row *row = spans->rows.items[i];
        row->open_ended = row->unfinished = (uint64_t)MAX((int64_t)row->unfinished, 0);
    }
}
