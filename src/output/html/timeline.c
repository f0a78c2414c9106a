#include "output/html/timeline.h"

#include "base/error.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_BANDS = 1024,
    MOST_ROWS = 64,
    /* What the timeline may take of the page, and about what a slice takes of that. */
    TIMELINE_BYTES = 1800000,
    SLICE_BYTES = 32,
    BYTES_A_COUNTER = 6,
    CALLS_A_STRETCH = 4,
    ALL_PAUSES = 4000,
    ALL_LAST_CALLS = 300000, /* what the threads' last chunks hold together */
    MOST_CHUNK_CALLS = 2048,
    LEAST_BUDGET = 4 * PPAML_TRACK_SLICES_PER_ROW
};

struct candidate {
    uint32_t thread, process;
    uint32_t place; /* among its process's threads, the largest first */
    uint64_t bytes;
};

/* One worker's copy of the band of the thread that it is reading. Workers write to the shared bands
 * only when a thread ends, so they share no cache line meanwhile. */
struct sketch {
    struct ppaml_page_timeline *timeline;
    const struct ppaml_current_thread *source;
    struct ppaml_page_timeline_band band;
    struct ppaml_singles_packer packer;
    size_t slot, row_limit;
    int64_t row_ends[MOST_ROWS];
    bool has_calls, has_reading, is_paused;
    int64_t paused_ns;
    uint64_t bands_left_out;
    int64_t reading_ns;
    double *readings; /* by counter: the totals at reading_ns */
    double values[];  /* by metric: room for one slice's; then `readings` */
};

static int compare_sizes(const struct candidate *a, const struct candidate *b)
{
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return a->thread < b->thread ? -1 : 1;
}

static int by_process(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->process == b->process ? compare_sizes(a, b) : a->process < b->process ? -1 : 1;
}

static int by_place(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->place == b->place ? compare_sizes(a, b) : a->place < b->place ? -1 : 1;
}

/* Every process gets a band before any gets a second. */
static void rank_threads(const struct ppaml_trace *trace, struct candidate *ranked)
{
    size_t count = trace->threads.count;
    for (uint32_t i = 0; i < count; i++) {
        const struct ppaml_thread_info *thread = &trace->threads.items[i];
        ranked[i] = (struct candidate){i, thread->process, 0, thread->event_bytes};
    }
    qsort(ranked, count, sizeof *ranked, by_process);
    for (size_t i = 1; i < count; i++)
        ranked[i].place = ranked[i].process == ranked[i - 1].process ? ranked[i - 1].place + 1 : 0;
    qsort(ranked, count, sizeof *ranked, by_place);
}

/* Half of the slices are divided equally among the threads, and half by their events' bytes. */
static void share_budget(struct ppaml_page_timeline *timeline, const struct candidate *chosen,
                         size_t count)
{
    size_t metrics = timeline->trace->metrics.count, counters = metrics - PPAML_FIRST_COUNTER;
    double slices = TIMELINE_BYTES / (double)(SLICE_BYTES + BYTES_A_COUNTER * counters);
    double all_bytes = 1;
    for (size_t i = 0; i < count; i++)
        all_bytes += (double)chosen[i].bytes;
    for (size_t i = 0; i < count; i++) {
        double share = (1 / (double)count + (double)chosen[i].bytes / all_bytes) / 2;
        size_t budget = MAX((size_t)(share * slices), LEAST_BUDGET);
        size_t stretches = counters ? budget / (CALLS_A_STRETCH + 1) : 0;
        timeline->bands[chosen[i].thread] = (struct ppaml_page_timeline_band){
            .calls = {.budget = budget - stretches, .value_count = metrics},
            .stretches = {.budget = stretches, .value_count = counters},
            .pauses = {.budget = ALL_PAUSES / count + PPAML_TRACK_SLICES_PER_ROW},
        };
    }
}

int ppaml_page_timeline_init(struct ppaml_page_timeline *timeline, const struct ppaml_trace *trace)
{
    size_t count = trace->threads.count;
    *timeline = (struct ppaml_page_timeline){
        .trace = trace,
        .bands = calloc(count + 1, sizeof *timeline->bands),
        .singles = {trace, .chunk_calls = MIN(ALL_LAST_CALLS / (MIN(count, MOST_BANDS) + 1),
                                              MOST_CHUNK_CALLS)}};
    struct candidate *ranked = calloc(count + 1, sizeof *ranked);
    int status = timeline->bands && ranked ? 0 : ppaml_fail_memory();
    if (status == 0) {
        rank_threads(trace, ranked);
        share_budget(timeline, ranked, MIN(count, MOST_BANDS));
    }
    free(ranked);
    return status;
}

static void free_band(struct ppaml_page_timeline_band *band)
{
    ppaml_track_free(&band->calls);
    ppaml_track_free(&band->stretches);
    ppaml_track_free(&band->pauses);
    free(band->unfinished.items);
    free(band->unfinished_values.items);
}

void ppaml_page_timeline_free(struct ppaml_page_timeline *timeline)
{
    for (size_t i = 0; timeline->bands && i < timeline->trace->threads.count; i++)
        free_band(&timeline->bands[i]);
    free(timeline->bands);
    ppaml_chunks_free(&timeline->singles.chunks);
}

static void *start(void *context, const struct ppaml_current_thread *source, size_t slot)
{
    struct ppaml_page_timeline *timeline = context;
    size_t metrics = timeline->trace->metrics.count;
    struct sketch *sketch = calloc(1, sizeof *sketch + 2 * metrics * sizeof *sketch->values);
    if (sketch)
        *sketch = (struct sketch){.timeline = timeline,
                                  .source = source,
                                  .packer.singles = &timeline->singles,
                                  .slot = slot,
                                  .readings = sketch->values + metrics};
    return sketch;
}

static int begin_thread(void *state)
{
    struct sketch *sketch = state;
    sketch->band = sketch->timeline->bands[sketch->source->thread];
    sketch->row_limit = MIN(sketch->band.calls.budget / PPAML_TRACK_SLICES_PER_ROW, MOST_ROWS);
    for (size_t row = 0; row < sketch->row_limit; row++)
        sketch->row_ends[row] = INT64_MIN;
    sketch->has_calls = sketch->has_reading = sketch->is_paused = false;
    ppaml_singles_begin_thread(&sketch->packer, sketch->source->thread);
    return 0;
}

/* Ends a stretch at this transition, and begins the next. */
static int read_counters(struct sketch *sketch, int64_t now_ns)
{
    struct ppaml_track *stretches = &sketch->band.stretches;
    if (!stretches->budget || (sketch->has_reading && now_ns == sketch->reading_ns))
        return 0;
    const double *totals = sketch->source->totals + PPAML_FIRST_COUNTER;
    for (size_t i = 0; i < stretches->value_count; i++) {
        sketch->values[i] = totals[i] - sketch->readings[i];
        sketch->readings[i] = totals[i];
    }
    struct ppaml_slice stretch =
        ppaml_slice_of(0, sketch->has_reading ? sketch->reading_ns : now_ns, now_ns);
    int status = sketch->has_reading ? ppaml_track_add(stretches, 0, &stretch, sketch->values) : 0;
    sketch->reading_ns = now_ns;
    sketch->has_reading = true;
    return status;
}

static int enter(void *state, struct ppaml_call *call, const struct ppaml_call *parent)
{
    (void)parent;
    struct sketch *sketch = state;
    sketch->has_calls = true;
    call->tags[sketch->slot] = (void *)(uintptr_t)sketch->packer.open.serial;
    return call->flags & PPAML_CALL_UNCOUNTED ? 0 : read_counters(sketch, call->start_ns);
}

static int add_unfinished(struct sketch *sketch, struct ppaml_page_unfinished call)
{
    bool added = PPAML_APPEND(&sketch->band.unfinished, call);
    for (size_t i = 0; i < sketch->timeline->trace->metrics.count && added; i++)
        added = PPAML_APPEND(&sketch->band.unfinished_values, sketch->values[i]);
    return added ? 0 : ppaml_fail_memory();
}

static int add_call(struct sketch *sketch, const struct ppaml_call *call)
{
    /* A call that outlasted its caller may find its row taken. */
    size_t row = call->level - 1;
    while (row < sketch->row_limit && sketch->row_ends[row] > call->start_ns)
        row++;
    /* Skipped stops cannot crowd out the calls that a death left open. */
    bool stands_apart = call->flags & PPAML_CALL_UNFINISHED &&
                        sketch->timeline->unfinished[!!(call->flags & PPAML_CALL_UNCOUNTED)]++ <
                            PPAML_PAGE_UNFINISHED_MAX;
    if (row < sketch->row_limit) {
        sketch->row_ends[row] = call->end_ns;
    } else if (!stands_apart) {
        sketch->band.deep_calls++;
        return 0;
    }

    struct ppaml_slice slice = ppaml_slice_of(call->phase, call->start_ns, call->end_ns);
    slice.traits = call->flags;
    slice.size = call->flags & PPAML_CALL_SIZED ? call->size : 0;
    sketch->values[PPAML_TIME] = (double)slice.busy_ns - call->costs[PPAML_TIME].inclusive;
    for (size_t i = PPAML_FIRST_COUNTER; i < sketch->timeline->trace->metrics.count; i++)
        sketch->values[i] = call->costs[i].inclusive;
    if (stands_apart)
        return add_unfinished(sketch, (struct ppaml_page_unfinished){slice, row});
    return ppaml_track_add(&sketch->band.calls, row, &slice, sketch->values)
               ?: ppaml_singles_add(&sketch->packer, call, row,
                                    (uintptr_t)call->tags[sketch->slot]);
}

static int leave(void *state, const struct ppaml_call *call)
{
    struct sketch *sketch = state;
    /* The counters were not read at the end of an uncounted call. */
    int status = call->flags & PPAML_CALL_UNCOUNTED ? 0 : read_counters(sketch, call->end_ns);
    return status ? status : add_call(sketch, call);
}

static int take_pause(void *state, bool begins, int64_t ns)
{
    struct sketch *sketch = state;
    const struct ppaml_window *window = &sketch->timeline->trace->window;
    struct ppaml_slice pause = ppaml_slice_of(0, MAX(sketch->paused_ns, window->from_ns),
                                              window->is_set ? MIN(ns, window->to_ns) : ns);
    bool has_ended =
        sketch->is_paused && !begins && pause.start < pause.end && sketch->band.pauses.budget;
    sketch->paused_ns = sketch->is_paused ? sketch->paused_ns : ns;
    sketch->is_paused = begins;
    return has_ended ? ppaml_track_add(&sketch->band.pauses, 0, &pause, sketch->values) : 0;
}

static int end_thread(void *state)
{
    struct sketch *sketch = state;
    int status =
        sketch->is_paused
            ? take_pause(sketch, false, (int64_t)MIN(sketch->timeline->trace->length_ns, INT64_MAX))
            : 0;
    status = status ?: ppaml_singles_end_thread(&sketch->packer, sketch->band.calls.grain);
    sketch->bands_left_out +=
        sketch->has_calls && !sketch->band.calls.budget && !sketch->band.unfinished.count;
    sketch->timeline->bands[sketch->source->thread] = sketch->band;
    sketch->band = (struct ppaml_page_timeline_band){0};
    return status;
}

static int merge(void *context, void *state)
{
    struct ppaml_page_timeline *timeline = context;
    struct sketch *sketch = state;
    timeline->bands_left_out += sketch->bands_left_out;
    free_band(&sketch->band);
    int status = ppaml_singles_merge(&sketch->packer);
    free(sketch);
    return status;
}

struct ppaml_consumer ppaml_page_timeline_consumer(struct ppaml_page_timeline *timeline)
{
    return (struct ppaml_consumer){.context = timeline,
                                   .start = start,
                                   .begin_thread = begin_thread,
                                   .enter = enter,
                                   .leave = leave,
                                   .pause = take_pause,
                                   .end_thread = end_thread,
                                   .merge = merge};
}
