#include "analysis/profile.h"

#include "analysis/row_order.h"
#include "analysis/totals.h"
#include "base/error.h"

#include <math.h>
#include <stdlib.h>

/* One worker's rows. */
struct tally {
    struct ppaml_profile own;
    const struct ppaml_current_thread *current;
    size_t slot, metric_count;
    uint64_t thread_key;        /* 0, the thread or the process */
    struct ppaml_row *recent[]; /* by phase */
};

static uint32_t space_of(uint32_t phase, bool unsized)
{
    return 2 * phase + unsized;
}

static int add_row(struct ppaml_profile *profile, struct ppaml_row *row)
{
    if (!PPAML_RESERVE(&profile->rows, profile->rows.count + 1))
        return ppaml_fail_memory();
    int status = ppaml_keymap_set(&profile->index, space_of(row->phase, row->unsized), row->key,
                                  profile->rows.count);
    if (status == 0)
        profile->rows.items[profile->rows.count++] = row;
    return status;
}

static struct ppaml_row *find_row(const struct ppaml_profile *profile, uint32_t phase, bool unsized,
                                  uint64_t key)
{
    uint32_t index = ppaml_keymap_find(&profile->index, space_of(phase, unsized), key);
    return index == PPAML_NONE ? NULL : profile->rows.items[index];
}

static PPAML_COLD struct ppaml_row *new_row(struct tally *tally, uint32_t phase, bool unsized,
                                            uint64_t key)
{
    struct ppaml_row *row = calloc(1, sizeof *row + tally->metric_count * sizeof *row->costs);
    if (row) {
        row->phase = phase;
        row->unsized = unsized;
        row->key = key;
    }
    if (row && add_row(&tally->own, row) == 0)
        return row;
    free(row);
    return NULL;
}

/* NULL if there is no memory. */
PPAML_INLINE struct ppaml_row *row_for(struct tally *tally, uint32_t phase, bool unsized,
                                       uint64_t key)
{
    struct ppaml_row *row = find_row(&tally->own, phase, unsized, key);
    return PPAML_LIKELY(row) ? row : new_row(tally, phase, unsized, key);
}

/* By phase, thread and process a thread's calls of one phase all share a row. */

/* Which track a span lies on says nothing of it. */
static uint32_t thread_key_of(const struct ppaml_trace *trace, uint32_t thread)
{
    return trace->threads.items[thread].track ? ppaml_process_of(trace, thread)->first_track
                                              : thread;
}

static int begin_thread(void *state)
{
    struct tally *tally = state;
    uint32_t thread = tally->current->thread;
    if (tally->own.by == PPAML_BY_THREAD)
        tally->thread_key = thread_key_of(tally->own.trace, thread);
    if (tally->own.by == PPAML_BY_PROCESS)
        tally->thread_key = tally->own.trace->threads.items[thread].process;
    return 0;
}

static PPAML_COLD int leave_first_on_thread(struct tally *tally, const struct ppaml_call *call)
{
    struct ppaml_row *row = row_for(tally, call->phase, false, tally->thread_key);
    tally->recent[call->phase] = row;
    return row ? ppaml_row_add_call(row, call, call->depth, tally->metric_count)
               : ppaml_fail_memory();
}

static int leave_by_thread(void *state, const struct ppaml_call *call)
{
    struct tally *tally = state;
    struct ppaml_row *row = tally->recent[call->phase];
    if (PPAML_UNLIKELY(!row || row->key != tally->thread_key))
        return leave_first_on_thread(tally, call);
    return ppaml_row_add_call(row, call, call->depth, tally->metric_count);
}

static int leave_by_depth(void *state, const struct ppaml_call *call)
{
    struct tally *tally = state;
    struct ppaml_row *row = row_for(tally, call->phase, false, call->depth);
    return row ? ppaml_row_add_call(row, call, 1, tally->metric_count) : ppaml_fail_memory();
}

/* By path and size a call is tagged with its row, which knows how many of its calls are open. */

static int tag(const struct tally *tally, struct ppaml_call *call, struct ppaml_row *row)
{
    if (!row)
        return ppaml_fail_memory();
    call->tags[tally->slot] = row;
    row->open++;
    return 0;
}

static int leave_tagged(void *state, const struct ppaml_call *call)
{
    const struct tally *tally = state;
    struct ppaml_row *row = call->tags[tally->slot];
    return ppaml_row_add_call(row, call, row->open--, tally->metric_count);
}

static int enter_by_size(void *state, struct ppaml_call *call, const struct ppaml_call *parent)
{
    return tag(state, call, row_for(state, call->phase, true, 0));
}

static int move_to_size(void *state, struct ppaml_call *call)
{
    struct tally *tally = state;
    struct ppaml_row *row = call->tags[tally->slot];
    row->open--;
    return tag(tally, call, row_for(tally, call->phase, false, call->size));
}

static PPAML_COLD struct ppaml_row *extend_path(struct tally *tally, const struct ppaml_row *path,
                                                uint32_t phase)
{
    const struct ppaml_row *earlier = path;
    while (earlier && earlier->phase != phase)
        earlier = ppaml_row_parent(earlier);
    if (!earlier)
        return new_row(tally, phase, false, (uintptr_t)path);
    /* Index the earlier row under this path too, so that the search is not repeated. */
    uint32_t space = space_of(phase, false);
    uint32_t index = ppaml_keymap_find(&tally->own.index, space, earlier->key);
    int status = ppaml_keymap_set(&tally->own.index, space, (uintptr_t)path, index);
    return status == 0 ? tally->own.rows.items[index] : NULL;
}

static int enter_by_path(void *state, struct ppaml_call *call, const struct ppaml_call *parent)
{
    struct tally *tally = state;
    const struct ppaml_row *path = parent->level ? parent->tags[tally->slot] : NULL;
    struct ppaml_row *row = find_row(&tally->own, call->phase, false, (uintptr_t)path);
    return tag(tally, call, row ? row : extend_path(tally, path, call->phase));
}

/* From a summary. By size, a row's key is a class of sizes until it is settled. */

static struct ppaml_row *pooled_path(struct tally *tally, const struct ppaml_thread_totals *totals,
                                     const struct ppaml_totals_row *from, uint32_t phase)
{
    struct ppaml_row *root = row_for(tally, (uint32_t)totals->trace->phases.count - 1, false, 0);
    if (!root)
        return NULL;
    root->pooled = true;
    for (size_t i = 0; i < tally->metric_count; i++)
        root->costs[i].inclusive += ppaml_totals_cost(totals, from, i, true);
    return row_for(tally, phase, false, (uintptr_t)root);
}

static struct ppaml_row *row_for_totals(struct tally *tally,
                                        const struct ppaml_thread_totals *totals,
                                        const struct ppaml_totals_row *from,
                                        struct ppaml_row **earlier)
{
    uint32_t phase = ppaml_totals_phase_of(totals, from->phase);
    switch (tally->own.by) {
    case PPAML_BY_PATH:
        return from->pooled ? pooled_path(tally, totals, from, phase)
                            : row_for(tally, phase, false,
                                      from->key ? (uintptr_t)earlier[from->key - 1] : 0);
    case PPAML_BY_DEPTH:
        return row_for(tally, phase, false, from->pooled ? PPAML_DEPTH_MAX + 1 : from->key);
    case PPAML_BY_SIZE:
        return row_for(tally, phase, !from->key, from->key ?: from->pooled);
    case PPAML_BY_THREAD:
        return row_for(tally, phase, false, totals->thread);
    case PPAML_BY_PROCESS:
        return row_for(tally, phase, false, totals->trace->threads.items[totals->thread].process);
    default:
        return row_for(tally, phase, false, 0);
    }
}

static int take_totals(void *state, const struct ppaml_thread_totals *totals)
{
    struct tally *tally = state;
    enum ppaml_grouping by = tally->own.by;
    enum ppaml_view view = by == PPAML_BY_PATH   ? PPAML_VIEW_PATH
                           : by == PPAML_BY_SIZE ? PPAML_VIEW_SIZE
                                                 : PPAML_VIEW_DEPTH;
    bool is_by_view = view != PPAML_VIEW_DEPTH || by == PPAML_BY_DEPTH;
    struct ppaml_row **rows = calloc(totals->totals->rows.count + 1, sizeof *rows);
    int status = rows ? 0 : ppaml_fail_memory();
    for (size_t i = 0; i < totals->totals->rows.count && !status; i++) {
        const struct ppaml_totals_row *from = totals->totals->rows.items[i];
        if (from->view != view)
            continue;
        if ((rows[i] = row_for_totals(tally, totals, from, rows)))
            rows[i]->pooled = from->pooled && is_by_view;
        status = rows[i] ? ppaml_row_add_totals(rows[i], totals, from, is_by_view || from->key == 1)
                         : ppaml_fail_memory();
    }
    free(rows);
    return status;
}

static void *start(void *context, const struct ppaml_current_thread *current, size_t slot)
{
    const struct ppaml_profile *profile = context;
    const struct ppaml_trace *trace = profile->trace;
    struct tally *tally = calloc(1, sizeof *tally + trace->phases.count * sizeof *tally->recent);
    if (tally)
        *tally = (struct tally){
            {.trace = trace, .by = profile->by}, current, slot, trace->metrics.count, 0};
    return tally;
}

/* Parents come before their children, so a parent's key already belongs to the merged tree. */
static int merge_row(struct ppaml_profile *profile, struct ppaml_row **held)
{
    struct ppaml_row *row = *held;
    const struct ppaml_row *parent = profile->by == PPAML_BY_PATH ? ppaml_row_parent(row) : NULL;
    if (parent)
        row->key = (uintptr_t)find_row(profile, parent->phase, false, parent->key);
    struct ppaml_row *twin = find_row(profile, row->phase, row->unsized, row->key);
    if (twin)
        return ppaml_row_merge(twin, row, profile->trace->metrics.count);
    int status = add_row(profile, row);
    if (status == 0)
        *held = NULL;
    return status;
}

static int merge(void *context, void *state)
{
    struct ppaml_profile *profile = context;
    struct tally *tally = state;
    /* The first worker's rows are taken as they are. */
    if (profile->rows.count == 0) {
        struct ppaml_profile empty = *profile;
        *profile = tally->own;
        tally->own = empty;
    }
    int status = 0;
    free(tally->own.index.slots);
    tally->own.index = (struct ppaml_keymap){0};
    for (size_t i = 0; i < tally->own.rows.count && status == 0; i++)
        status = merge_row(profile, &tally->own.rows.items[i]);
    ppaml_profile_free(&tally->own);
    free(tally);
    return status;
}

/* Compensation can leave fractions, and sums below zero. */
static double settle(double sum)
{
    return sum < 0 ? 0 : rint(sum);
}

static void settle_row(const struct ppaml_profile *profile, struct ppaml_row *row)
{
    for (size_t i = 0; profile->trace->ours && i < profile->trace->metrics.count; i++)
        row->costs[i] =
            (struct ppaml_cost){settle(row->costs[i].inclusive), settle(row->costs[i].exclusive)};
    bool any_counted = !row->uncounted || row->uncounted < ppaml_row_calls(row);
    for (size_t i = PPAML_FIRST_COUNTER; !any_counted && i < profile->trace->metrics.count; i++)
        row->costs[i] = (struct ppaml_cost){NAN, NAN};
    const struct ppaml_phase_info *phase = &profile->trace->phases.items[row->phase];
    if (phase->is_span)
        row->uncounted = 0;
    if (row->unfinished && ppaml_has_unpaired_stops(phase))
        ppaml_row_forget_costs(row, profile->trace->metrics.count);
    row->counted_ns = settle(row->counted_ns);
    row->overhead_ns = rint(row->overhead_ns);
    if (profile->by == PPAML_BY_SIZE && profile->trace->summary && !row->unsized)
        row->key =
            row->min_size +
            (uint64_t)fmin(
                fmax(rint(row->size_total / (double)row->sized_calls - (double)row->min_size), 0),
                (double)(row->max_size - row->min_size));
    if (profile->by == PPAML_BY_PATH)
        row->path_length = row->key ? ppaml_row_parent(row)->path_length + 1 : 1;
}

static int finish(void *context)
{
    struct ppaml_profile *profile = context;
    free(profile->index.slots);
    profile->index = (struct ppaml_keymap){0};
    size_t kept = 0;
    for (size_t i = 0; i < profile->rows.count; i++) {
        struct ppaml_row *row = profile->rows.items[i];
        if (ppaml_row_calls(row) == 0 && profile->by != PPAML_BY_PATH) {
            ppaml_row_free(row);
            continue;
        }
        settle_row(profile, row);
        profile->rows.items[kept++] = row;
    }
    profile->rows.count = kept;
    return ppaml_rows_sort(&profile->rows, profile->trace, profile->by,
                           (struct ppaml_order){PPAML_SORT_INCLUSIVE, PPAML_TIME, false});
}

struct ppaml_consumer ppaml_profile_consumer(struct ppaml_profile *profile)
{
    struct ppaml_consumer consumer = {.context = profile,
                                      .start = start,
                                      .take_totals = take_totals,
                                      .merge = merge,
                                      .finish = finish};
    switch (profile->by) {
    case PPAML_BY_PATH:
        consumer.enter = enter_by_path;
        consumer.leave = leave_tagged;
        break;
    case PPAML_BY_SIZE:
        consumer.enter = enter_by_size;
        consumer.sized = move_to_size;
        consumer.leave = leave_tagged;
        break;
    case PPAML_BY_DEPTH:
        consumer.leave = leave_by_depth;
        break;
    default:
        consumer.begin_thread = begin_thread;
        consumer.leave = leave_by_thread;
    }
    return consumer;
}

void ppaml_profile_free(struct ppaml_profile *profile)
{
    for (size_t i = 0; i < profile->rows.count; i++)
        ppaml_row_free(profile->rows.items[i]);
    free(profile->rows.items);
    free(profile->index.slots);
    *profile = (struct ppaml_profile){.trace = profile->trace, .by = profile->by};
}
