#include "analysis/tally.h"

#include "analysis/totals.h"
#include "base/error.h"

#include <stdlib.h>

enum {
    CACHED_ROWS = 32 /* the bins of so many fit a cache */
};

struct ppaml_tally *ppaml_tally_new(struct ppaml_tally_terms terms,
                                    const struct ppaml_current_thread *current, size_t slot)
{
    struct ppaml_tally *tally =
        calloc(1, sizeof *tally + terms.trace->phases.count * sizeof *tally->recent);
    if (tally)
        *tally = (struct ppaml_tally){
            .rows = {terms.by, terms.trace->metrics.count, .paths.is_unfolded = terms.is_unfolded},
            .terms = terms,
            .current = current,
            .slot = slot};
    return tally;
}

void ppaml_tally_free(struct ppaml_tally *tally)
{
    ppaml_rows_free(&tally->rows);
    free(tally->visits.items);
    free(tally);
}

/* ---- Threads ---- */

static void take_thread(struct ppaml_tally *tally, uint32_t thread)
{
    enum {
        ALL_COMPARED = 1 << 22, /* calls that are compared one by one, over all phases */
        LEAST_COMPARED = 256,
        MOST_COMPARED = 1 << 16
    };
    const struct ppaml_tally_terms *terms = &tally->terms;
    tally->thread = thread + 1;
    tally->place = terms->places[thread];
    tally->unit = terms->units ? terms->units->of_thread[thread] : PPAML_NONE;
    tally->compared_calls =
        tally->unit == PPAML_NONE || terms->trace->threads.items[thread].track
            ? 0
            : MIN(MAX(ALL_COMPARED / (terms->trace->phases.count + 1), LEAST_COMPARED),
                  MOST_COMPARED);
}

static int begin_thread(void *state)
{
    struct ppaml_tally *tally = state;
    take_thread(tally, tally->current->thread);
    return 0;
}

/* Before the thread first adds to the row. */
static PPAML_COLD int visit(struct ppaml_tally *tally, struct ppaml_row *row)
{
    row->thread = tally->thread;
    row->outermost_calls = 0;
    if (tally->unit == PPAML_NONE)
        return 0;
    struct ppaml_visit visit = {row, row->costs[tally->terms.across_metric].inclusive};
    return (row->across || (row->across = calloc(1, sizeof *row->across))) &&
                   PPAML_APPEND(&tally->visits, visit)
               ? 0
               : ppaml_fail_memory();
}

/* They have no time, path or size. Their phase calls no other, so their depth is 1. */
static int add_throttled(struct ppaml_tally *tally)
{
    const struct ppaml_trace *trace = tally->terms.trace;
    const struct ppaml_thread_info *thread = &trace->threads.items[tally->thread - 1];
    if (tally->rows.by & PPAML_BY_PATH || trace->window.is_set)
        return 0;
    for (size_t i = 0; i < thread->throttled.count; i++) {
        struct ppaml_row_key key = {thread->throttled.items[i].phase,
                                    .depth = (tally->rows.by & PPAML_BY_DEPTH) != 0,
                                    .place = tally->place};
        struct ppaml_row *row = ppaml_rows_unsized(&tally->rows, key);
        if (!row)
            return ppaml_fail_memory();
        row->throttled += thread->throttled.items[i].calls;
    }
    return 0;
}

static int end_thread(void *state)
{
    struct ppaml_tally *tally = state;
    while (tally->visits.count) {
        struct ppaml_visit visit = tally->visits.items[--tally->visits.count];
        struct ppaml_share_of_unit share = {tally->unit, visit.row->outermost_calls,
                                            visit.row->costs[tally->terms.across_metric].inclusive -
                                                visit.cost};
        if (!PPAML_APPEND(&visit.row->across->shares, share))
            return ppaml_fail_memory();
    }
    return ppaml_value_queue_empty(&tally->durations) ?: add_throttled(tally);
}

/* ---- Calls ---- */

PPAML_INLINE int add_call(struct ppaml_tally *tally, struct ppaml_row *row,
                          const struct ppaml_call *call, size_t depth)
{
    if (PPAML_UNLIKELY(row->thread != tally->thread) && visit(tally, row))
        return -ENOMEM;
    if (depth == 1) {
        row->first_ns = MIN(row->first_ns, call->start_ns);
        if (PPAML_UNLIKELY(row->outermost_calls++ < tally->compared_calls) &&
            ppaml_across_add_call(row->across, row->outermost_calls - 1,
                                  call->costs[PPAML_TIME].inclusive))
            return -ENOMEM;
    }
    return ppaml_row_add_call(row, call, depth, tally->rows.metric_count,
                              tally->rows.count > CACHED_ROWS ? &tally->durations : NULL);
}

/* Unless they are divided by a view, a thread's calls of one phase all share a row. */
static int leave_plain(void *state, const struct ppaml_call *call)
{
    struct ppaml_tally *tally = state;
    struct ppaml_row *row = tally->recent[call->phase];
    if (PPAML_UNLIKELY(!row || row->key.place != tally->place) &&
        !(row = tally->recent[call->phase] = ppaml_rows_unsized(
              &tally->rows, (struct ppaml_row_key){call->phase, .place = tally->place})))
        return ppaml_fail_memory();
    return add_call(tally, row, call, call->depth);
}

static int leave_by_depth(void *state, const struct ppaml_call *call)
{
    struct ppaml_tally *tally = state;
    struct ppaml_row *row =
        ppaml_rows_unsized(&tally->rows, (struct ppaml_row_key){call->phase, .depth = call->depth,
                                                                .place = tally->place});
    return row ? add_call(tally, row, call, 1) : ppaml_fail_memory();
}

/* By path or size a call is tagged with its row, which knows how many of its calls are open. */
static int tag(const struct ppaml_tally *tally, struct ppaml_call *call, struct ppaml_row *row)
{
    if (!row)
        return ppaml_fail_memory();
    call->tags[tally->slot] = row;
    row->open++;
    return 0;
}

static int enter_tagged(void *state, struct ppaml_call *call, const struct ppaml_call *parent)
{
    struct ppaml_tally *tally = state;
    struct ppaml_row_key key = {call->phase,
                                .depth = tally->rows.by & PPAML_BY_DEPTH ? call->depth : 0,
                                .place = tally->place};
    if (tally->rows.by & PPAML_BY_PATH) {
        const struct ppaml_row *above = parent->level ? parent->tags[tally->slot] : NULL;
        if ((key.path = ppaml_paths_enter(&tally->rows.paths, above ? above->key.path : PPAML_NONE,
                                          call, parent)) == PPAML_NONE)
            return ppaml_fail_memory();
    }
    return tag(tally, call, ppaml_rows_unsized(&tally->rows, key));
}

static int move_to_size(void *state, struct ppaml_call *call)
{
    struct ppaml_tally *tally = state;
    struct ppaml_row *row = call->tags[tally->slot];
    row->open--;
    row = row->key.is_sized ? ppaml_rows_unsized(&tally->rows, row->key) : row;
    return tag(tally, call, row ? ppaml_rows_sized(&tally->rows, row, call->size) : NULL);
}

static int leave_tagged(void *state, const struct ppaml_call *call)
{
    struct ppaml_tally *tally = state;
    struct ppaml_row *row = call->tags[tally->slot];
    return add_call(tally, row, call, row->open--);
}

/* ---- From a summary. A row's size is a class of sizes, until the profile is finished. ---- */

static struct ppaml_row *row_on_path(struct ppaml_tally *tally, const struct ppaml_row *above,
                                     uint32_t phase)
{
    uint32_t path =
        ppaml_paths_extend(&tally->rows.paths, above ? above->key.path : PPAML_NONE, phase, true);
    return path == PPAML_NONE
               ? NULL
               : ppaml_rows_unsized(&tally->rows,
                                    (struct ppaml_row_key){phase, path, .place = tally->place});
}

static struct ppaml_row *pooled_path(struct ppaml_tally *tally,
                                     const struct ppaml_thread_totals *totals,
                                     const struct ppaml_totals_row *from, uint32_t phase)
{
    struct ppaml_row *root = row_on_path(tally, NULL, (uint32_t)totals->trace->phases.count - 1);
    if (!root)
        return NULL;
    root->pooled = true;
    for (size_t i = 0; i < tally->rows.metric_count; i++)
        root->costs[i].inclusive += ppaml_totals_cost(totals, from, i, true);
    return row_on_path(tally, root, phase);
}

static struct ppaml_row *row_for_totals(struct ppaml_tally *tally,
                                        const struct ppaml_thread_totals *totals,
                                        const struct ppaml_totals_row *from,
                                        struct ppaml_row **earlier)
{
    struct ppaml_row_key key = {ppaml_totals_phase_of(totals, from->phase), .place = tally->place};
    if (from->view == PPAML_VIEW_PATH)
        return from->pooled
                   ? pooled_path(tally, totals, from, key.phase)
                   : row_on_path(tally, from->key ? earlier[from->key - 1] : NULL, key.phase);
    if (tally->rows.by & PPAML_BY_DEPTH)
        key.depth = from->pooled ? PPAML_DEPTH_MAX + 1 : (uint32_t)from->key;
    struct ppaml_row *row = ppaml_rows_unsized(&tally->rows, key);
    bool has_size = row && from->view == PPAML_VIEW_SIZE && (from->key || from->pooled);
    return has_size ? ppaml_rows_sized(&tally->rows, row, from->pooled ? UINT64_MAX : from->key)
                    : row;
}

/* The row that has a phase's inclusive counts, given that of its outermost calls. Where one of
 * those is uncounted, the calls inside it take its place, and only a row with all the calls has
 * their sum. NULL if there is none. */
static const struct ppaml_totals_row *row_with_counts(const struct ppaml_totals *totals,
                                                      const struct ppaml_totals_row *outermost)
{
    if (!outermost->uncounted || !outermost->deeper)
        return outermost;
    const struct ppaml_totals_row *last[PPAML_VIEWS] = {0};
    size_t rows[PPAML_VIEWS] = {0};
    for (size_t i = 0; i < totals->rows.count; i++) {
        const struct ppaml_totals_row *row = totals->rows.items[i];
        /* A call is in the row with no size until its size comes. */
        if (row->phase == outermost->phase && (row->unfinished || row->min_ns != UINT64_MAX)) {
            last[row->view] = row;
            rows[row->view]++;
        }
    }
    return rows[PPAML_VIEW_PATH] == 1   ? last[PPAML_VIEW_PATH]
           : rows[PPAML_VIEW_SIZE] == 1 ? last[PPAML_VIEW_SIZE]
                                        : NULL;
}

/* Totals do not say whether calls of one path or size were inside each other. */
static bool may_be_recursive(const struct ppaml_totals *totals, const struct ppaml_totals_row *row)
{
    const struct ppaml_totals_row *outermost = totals->by_phase.items[row->phase]->first_depth;
    return outermost && outermost->deeper;
}

static int take_totals(void *state, const struct ppaml_thread_totals *totals)
{
    struct ppaml_tally *tally = state;
    unsigned by = tally->rows.by;
    enum ppaml_view view = by & PPAML_BY_PATH   ? PPAML_VIEW_PATH
                           : by & PPAML_BY_SIZE ? PPAML_VIEW_SIZE
                                                : PPAML_VIEW_DEPTH;
    bool is_by_view = by & PPAML_BY_VIEWS;
    struct ppaml_row **rows = calloc(totals->totals->rows.count + 1, sizeof *rows);
    int status = rows ? 0 : ppaml_fail_memory();
    take_thread(tally, totals->thread);
    if (totals->totals->thread.threads > 1 && tally->terms.units && !tally->terms.units->are_ranks)
        tally->unit = PPAML_NONE;
    for (size_t i = 0; i < totals->totals->rows.count && !status; i++) {
        const struct ppaml_totals_row *from = totals->totals->rows.items[i];
        if (from->view != view)
            continue;
        struct ppaml_row *row = rows[i] = row_for_totals(tally, totals, from, rows);
        if (!row || (row->thread != tally->thread && visit(tally, row))) {
            status = ppaml_fail_memory();
            break;
        }
        row->pooled = from->pooled && is_by_view;
        /* A thread's rows are in the order of their first calls. */
        row->first_ns =
            MIN(row->first_ns, (int64_t)((totals->totals->thread.first_ns + i) & INT64_MAX));
        row->recursive |= !(by & PPAML_BY_DEPTH) && may_be_recursive(totals->totals, from);
        bool is_whole_phase = !is_by_view && from->key == 1;
        status = ppaml_row_add_totals(row, totals, from,
                                      is_whole_phase ? row_with_counts(totals->totals, from) : from,
                                      is_by_view || is_whole_phase);
    }
    free(rows);
    return status ?: end_thread(tally);
}

void ppaml_tally_equip(struct ppaml_consumer *consumer, unsigned by)
{
    bool tags = by & (PPAML_BY_PATH | PPAML_BY_SIZE);
    consumer->begin_thread = begin_thread;
    consumer->enter = tags ? enter_tagged : NULL;
    consumer->sized = by & PPAML_BY_SIZE ? move_to_size : NULL;
    consumer->leave = tags ? leave_tagged : by & PPAML_BY_DEPTH ? leave_by_depth : leave_plain;
    consumer->end_thread = end_thread;
    consumer->take_totals = take_totals;
}
