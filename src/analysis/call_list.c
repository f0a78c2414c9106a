#include "analysis/call_list.h"

#include "analysis/paths.h"
#include "analysis/totals.h"
#include "base/error.h"
#include "calls/totals/fold_state.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct kept {
    double ns;
    struct ppaml_call *call;
    uint32_t thread, path;
};

/* Once it is full, a heap with the shortest on top. */
struct heap {
    struct kept *items;
    size_t count, capacity;
};

struct collector {
    const struct ppaml_call_list *list;
    const struct ppaml_current_thread *current; /* NULL for totals */
    size_t slot, call_size, heap_count;
    struct ppaml_paths paths;
    struct heap heaps[];
};

static void *start(void *context, const struct ppaml_current_thread *current, size_t slot)
{
    const struct ppaml_call_list *list = context;
    size_t heaps = list->of_each_phase ? list->trace->phases.count : 1;
    struct collector *collector = calloc(1, sizeof *collector + heaps * sizeof *collector->heaps);
    if (collector)
        *collector = (struct collector){list, current, slot,
                                        sizeof(struct ppaml_call) +
                                            list->trace->metrics.count * sizeof(struct ppaml_cost),
                                        .heap_count = heaps};
    return collector;
}

static void sink(struct heap *heap, size_t at)
{
    struct kept moved = heap->items[at];
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && heap->items[child + 1].ns < heap->items[child].ns;
        if (heap->items[child].ns >= moved.ns)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = moved;
}

static int refuse_so_many(void)
{
    return ppaml_fail(E2BIG,
                      "there are over %d calls to list; narrow them with --slowest, --phase or "
                      "--window, or use `export --to csv`",
                      PPAML_LISTED_CALLS_MAX);
}

static PPAML_COLD int keep(struct collector *collector, struct heap *heap,
                           const struct ppaml_call *call, uint32_t thread, uint32_t path)
{
    size_t most = collector->list->slowest;
    struct kept kept = {call->costs[PPAML_TIME].inclusive, NULL, thread, path};
    if (most && heap->count == most) {
        kept.call = memcpy(heap->items->call, call, collector->call_size);
        *heap->items = kept;
        sink(heap, 0);
        return 0;
    }
    if (heap->count == PPAML_LISTED_CALLS_MAX)
        return refuse_so_many();
    if (!PPAML_RESERVE(heap, heap->count + 1) || !(kept.call = malloc(collector->call_size)))
        return ppaml_fail_memory();
    memcpy(kept.call, call, collector->call_size);
    heap->items[heap->count++] = kept;
    for (size_t i = heap->count == most ? most / 2 : 0; i-- > 0;)
        sink(heap, i);
    return 0;
}

/* NULL if the call is not wanted. One whose time is unknown is not among the slowest. */
PPAML_INLINE struct heap *heap_for(struct collector *collector, const struct ppaml_call *call)
{
    const struct ppaml_call_list *list = collector->list;
    struct heap *heap = &collector->heaps[list->of_each_phase ? call->phase : 0];
    if (list->slowest && !(call->costs[PPAML_TIME].inclusive >
                           (heap->count == list->slowest ? heap->items->ns : -1)))
        return NULL;
    return !list->chosen_phases || list->chosen_phases[call->phase] ? heap : NULL;
}

static int enter(void *state, struct ppaml_call *call, const struct ppaml_call *parent)
{
    struct collector *collector = state;
    return ppaml_paths_tag(&collector->paths, call, parent, collector->slot);
}

static int leave(void *state, const struct ppaml_call *call)
{
    struct collector *collector = state;
    struct heap *heap = heap_for(collector, call);
    return heap ? keep(collector, heap, call, collector->current->thread,
                       collector->list->of_each_phase ? PPAML_NONE
                                                      : ppaml_path_of(call, collector->slot))
                : 0;
}

/* ---- From a summary ---- */

static void describe(struct ppaml_call *call, const struct ppaml_thread_totals *totals,
                     uint32_t region, const struct ppaml_slow_call *slow)
{
    uint64_t start_ns = slow->start_ns - totals->trace->first_moment;
    unsigned traits = slow->flags >> PPAML_FOLD_TRAITS_SHIFT;
    bool is_span = totals->trace->threads.items[totals->thread].track;
    *call = (struct ppaml_call){ppaml_totals_phase_of(totals, region),
                                slow->level,
                                slow->depth,
                                .size = slow->size,
                                .start_ns = (int64_t)start_ns,
                                .end_ns = (int64_t)(start_ns + slow->ns)};
    call->flags = (slow->flags & PPAML_FOLD_SIZED ? PPAML_CALL_SIZED : 0) |
                  (slow->flags & PPAML_FOLD_OVERLAPS ? PPAML_CALL_OVERLAPS : 0) |
                  (traits & PPAML_TRAIT_UNFINISHED ? PPAML_CALL_UNFINISHED : 0) |
                  (traits & PPAML_TRAIT_END_KNOWN ? PPAML_CALL_END_KNOWN : 0) |
                  (traits & PPAML_TRAIT_UNCOUNTED ? PPAML_CALL_UNCOUNTED : 0) |
                  (is_span ? PPAML_CALL_SPAN : 0) | PPAML_CALL_NO_INDEX;
    for (size_t i = 0; i < totals->trace->metrics.count; i++)
        call->costs[i] = (struct ppaml_cost){NAN, NAN};
    if (!(call->flags & PPAML_CALL_UNFINISHED &&
          ppaml_has_unpaired_stops(&totals->trace->phases.items[call->phase])))
        call->costs[PPAML_TIME] =
            (struct ppaml_cost){(double)slow->ns, is_span ? NAN : (double)slow->exclusive_ns};
}

/* By row. To be freed; NULL without memory. */
static uint32_t *number_paths(struct collector *collector, const struct ppaml_thread_totals *totals)
{
    size_t count = totals->totals->rows.count;
    uint32_t *paths = calloc(count + 1, sizeof *paths);
    for (size_t i = 0; paths && i < count; i++) {
        const struct ppaml_totals_row *row = totals->totals->rows.items[i];
        bool is_known =
            row->view == PPAML_VIEW_PATH && !row->pooled && !collector->list->of_each_phase;
        paths[i] = is_known ? ppaml_paths_extend(&collector->paths,
                                                 row->key ? paths[row->key - 1] : PPAML_NONE,
                                                 ppaml_totals_phase_of(totals, row->phase), true)
                            : PPAML_NONE;
    }
    return paths;
}

static int take_totals(void *state, const struct ppaml_thread_totals *totals)
{
    struct collector *collector = state;
    struct ppaml_call *call = malloc(collector->call_size);
    uint32_t *paths = number_paths(collector, totals);
    int status = call && paths ? 0 : ppaml_fail_memory();
    for (const struct ppaml_totals_phase *phase = totals->totals->phases; phase;
         phase = phase->next) {
        for (size_t i = 0; i < phase->slow_count && !status; i++) {
            uint32_t row = phase->slowest[i].path;
            describe(call, totals, phase->number, &phase->slowest[i]);
            struct heap *heap = heap_for(collector, call);
            status = heap ? keep(collector, heap, call, totals->thread,
                                 row < totals->totals->rows.count ? paths[row] : PPAML_NONE)
                          : 0;
        }
    }
    free(paths);
    free(call);
    return status;
}

/* ---- Putting them together ---- */

static int list_call(struct ppaml_call_list *list, struct collector *collector,
                     const struct kept *kept)
{
    struct ppaml_listed_call listed = {kept->call, NULL, kept->thread, !collector->current};
    if (kept->path != PPAML_NONE) {
        const char *text = ppaml_paths_text(&collector->paths, list->trace, kept->path);
        uint32_t number = text ? ppaml_intern_add_text(&list->paths, text) : PPAML_INTERN_NONE;
        if (number == PPAML_INTERN_NONE)
            return ppaml_fail_memory();
        listed.path = list->paths.keys.items[number].bytes;
    }
    if (!list->slowest && list->calls.count == PPAML_LISTED_CALLS_MAX)
        return refuse_so_many();
    return PPAML_APPEND(&list->calls, listed) ? 0 : ppaml_fail_memory();
}

static int merge(void *context, void *state)
{
    struct collector *collector = state;
    int status = 0;
    for (struct heap *heap = collector->heaps; heap < collector->heaps + collector->heap_count;
         heap++) {
        for (size_t i = 0; i < heap->count; i++)
            if (status || (status = list_call(context, collector, &heap->items[i])))
                free(heap->items[i].call);
        free(heap->items);
    }
    ppaml_paths_free(&collector->paths);
    free(collector);
    return status;
}

static int in_order(const void *left, const void *right, void *context)
{
    const struct ppaml_call_list *list = context;
    const struct ppaml_listed_call *a = left, *b = right;
    return (list->of_each_phase ? COMPARE(a->call->phase, b->call->phase) : 0)
           ?: (list->slowest ? COMPARE(b->call->costs[PPAML_TIME].inclusive, a->call->costs[PPAML_TIME].inclusive) : 0)
           ?: COMPARE(a->call->start_ns, b->call->start_ns) ?: COMPARE(a->call->level, b->call->level) ?: COMPARE(a->call->phase, b->call->phase)
           ?: COMPARE(a->thread, b->thread);
}

static int by_identity(const void *left, const void *right, void *trace)
{
    const struct ppaml_listed_call *a = left, *b = right;
    return COMPARE(a->call->phase, b->call->phase) ?: COMPARE(ppaml_process_of(trace, a->thread), ppaml_process_of(trace, b->thread))
           ?: COMPARE(a->call->start_ns, b->call->start_ns);
}

/* Whether they are one call, from the timeline and from the totals, which round their times apart.
 */
static bool are_twins(const struct ppaml_trace *trace, const struct ppaml_listed_call *a,
                      const struct ppaml_listed_call *b)
{
    enum {
        ROUNDING_NS = 3
    };
    return a->only_in_totals != b->only_in_totals && a->call->phase == b->call->phase &&
           (uint64_t)b->call->start_ns - (uint64_t)a->call->start_ns <= ROUNDING_NS &&
           ppaml_process_of(trace, a->thread) == ppaml_process_of(trace, b->thread);
}

/* The timeline has a call's counts. The totals have its exclusive time, and its end if the timeline
 * ended first. */
static void complete_from_totals(struct ppaml_call *call, const struct ppaml_call *of_totals)
{
    const uint32_t ending = PPAML_CALL_UNFINISHED | PPAML_CALL_END_KNOWN;
    call->costs[PPAML_TIME] = of_totals->costs[PPAML_TIME];
    if (call->flags & PPAML_CALL_UNFINISHED) {
        call->flags = (call->flags & ~ending) | (of_totals->flags & ending);
        call->end_ns = MAX(call->end_ns, of_totals->end_ns);
    }
}

static void join_twins(struct ppaml_call_list *list)
{
    struct ppaml_listed_call *calls = list->calls.items;
    qsort_r(calls, list->calls.count, sizeof *calls, by_identity, (void *)list->trace);
    size_t kept = 0;
    for (size_t i = 0; i < list->calls.count; i++, kept++) {
        calls[kept] = calls[i];
        if (i + 1 < list->calls.count && are_twins(list->trace, &calls[i], &calls[i + 1])) {
            struct ppaml_call *of_totals = calls[i + !calls[i].only_in_totals].call;
            calls[kept] = calls[i + calls[i].only_in_totals];
            complete_from_totals(calls[kept].call, of_totals);
            free(of_totals);
            i++;
        }
    }
    list->calls.count = kept;
}

static int finish(void *context)
{
    struct ppaml_call_list *list = context;
    struct ppaml_listed_call *calls = list->calls.items;
    if (!list->calls.count)
        return 0;
    if (list->slowest)
        join_twins(list);
    qsort_r(calls, list->calls.count, sizeof *calls, in_order, list);
    size_t kept = 0, first_of_group = 0;
    for (size_t i = 0; i < list->calls.count; i++) {
        if (kept && list->of_each_phase && calls[kept - 1].call->phase != calls[i].call->phase)
            first_of_group = kept;
        if (list->slowest && kept - first_of_group == list->slowest)
            free(calls[i].call);
        else
            calls[kept++] = calls[i];
    }
    list->calls.count = kept;
    return 0;
}

size_t ppaml_call_list_consumers(struct ppaml_call_list *list, struct ppaml_consumer *consumers)
{
    consumers[0] = (struct ppaml_consumer){
        list,           start,          .enter = list->of_each_phase ? NULL : enter,
        .leave = leave, .merge = merge, .finish = finish};
    if (!list->trace->summary || !list->slowest)
        return 1;
    consumers[1] = (struct ppaml_consumer){list, start, .take_totals = take_totals, .merge = merge};
    return 2;
}

void ppaml_call_list_free(struct ppaml_call_list *list)
{
    for (size_t i = 0; i < list->calls.count; i++)
        free(list->calls.items[i].call);
    free(list->calls.items);
    ppaml_intern_free(&list->paths);
}
