#include "analysis/totals.h"

#include "base/error.h"
#include "calls/totals/histogram.h"
#include "calls/totals/summary.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

static int fail_damaged(const char *name, const char *problem)
{
    return ppaml_fail(EBADMSG, "%s %s; copy the whole trace again, or record it again", name,
                      problem);
}

int ppaml_trace_take_summary(struct ppaml_trace *trace, char *bytes, size_t size, const char *name)
{
    struct ppaml_summary_reader reader;
    trace->summary = bytes;
    trace->summary_size = size;
    const char *problem = ppaml_summary_open(&reader, bytes, size);
    if (problem)
        return fail_damaged(name, problem);
    trace->totals_complete = reader.totals_complete;
    trace->regions = trace->span_offset ?: trace->phases.count;
    return PPAML_APPEND(&trace->phases, (struct ppaml_phase_info){.name = "(other paths)"})
               ? 0
               : ppaml_fail_memory();
}

static bool are_spans(const struct ppaml_thread_totals *totals)
{
    return totals->trace->threads.items[totals->thread].track;
}

uint32_t ppaml_totals_phase_of(const struct ppaml_thread_totals *totals, uint32_t region)
{
    uint32_t phase = totals->trace->source->phase_of_region(totals->trace, region);
    return phase != PPAML_NONE && are_spans(totals) ? phase + totals->trace->span_offset : phase;
}

double ppaml_totals_cost(const struct ppaml_thread_totals *totals,
                         const struct ppaml_totals_row *row, size_t metric, bool exclusive)
{
    if (are_spans(totals) && (exclusive || metric != PPAML_TIME))
        return NAN;
    if (metric == PPAML_TIME)
        return (double)(exclusive ? row->exclusive : row->inclusive)[PPAML_NS];
    size_t counter = totals->counters[metric];
    if (counter >= row->counters)
        return counter == SIZE_MAX ? NAN : 0;
    return (double)(int64_t)(exclusive ? row->counts[counter].exclusive
                                       : row->counts[counter].inclusive);
}

double ppaml_totals_overhead(const struct ppaml_thread_totals *totals,
                             const struct ppaml_totals_row *row, size_t metric, bool exclusive)
{
    double transitions =
        (double)(exclusive ? row->exclusive : row->inclusive)[PPAML_LOAD] / PPAML_LOAD_UNIT;
    return transitions * ppaml_process_of(totals->trace, totals->thread)->transition_cost[metric];
}

/* A bin of one whole number gives that. */
static double middle_of(uint32_t bin)
{
    if (bin < PPAML_OCTAVE_BINS)
        return 0;
    double width = (double)(UINT64_C(1) << (bin / PPAML_OCTAVE_BINS - 1)) / PPAML_OCTAVE_BINS;
    return width * (PPAML_OCTAVE_BINS + bin % PPAML_OCTAVE_BINS + (width > 1 ? 0.5 : 0));
}

int ppaml_totals_durations(const struct ppaml_thread_totals *totals,
                           const struct ppaml_totals_row *row, double factor,
                           struct ppaml_distribution *durations)
{
    double min = (double)row->min_ns, max = (double)row->max_ns;
    struct ppaml_bin_walk walk = {.totals = totals->totals, .row = row};
    uint64_t calls = ppaml_bin_walk_next(&walk);
    int status = 0;
    for (bool is_first = true; calls && !status; is_first = false) {
        double middle = middle_of(walk.bin);
        uint64_t next = ppaml_bin_walk_next(&walk);
        /* The shortest and the longest call are known exactly. */
        if (is_first && calls--)
            status = ppaml_distribution_add(durations, factor * min);
        if (!next && calls && calls--)
            status = status ?: ppaml_distribution_add(durations, factor * max);
        status = status
                     ?: ppaml_distribution_add_many(durations, factor * MIN(MAX(middle, min), max),
                                                    calls);
        calls = next;
    }
    return status;
}

/* ---- Going through the threads ---- */

static void forget_timeline(struct ppaml_trace *trace)
{
    for (size_t i = 0; i < trace->phases.count; i++) {
        struct ppaml_mishaps *mishaps = &trace->phases.items[i].mishaps;
        *mishaps = (struct ppaml_mishaps){.stray_stops = mishaps->stray_stops};
    }
    for (size_t i = 0; i < trace->metrics.count; i++)
        trace->metrics.items[i].calls_without = 0;
    trace->found.calls = trace->found.pauses = 0;
}

static void find_counters(const struct ppaml_trace *trace,
                          const struct ppaml_summary_reader *reader, size_t *counters)
{
    const struct ppaml_totals *totals = &reader->totals;
    for (size_t metric = PPAML_FIRST_COUNTER; metric < trace->metrics.count; metric++) {
        const char *name = trace->metrics.items[metric].name;
        bool is_amount = metric >= ppaml_first_amount(trace);
        counters[metric] = is_amount ? PPAML_TOTALS_COUNTERS_MAX : SIZE_MAX;
        for (size_t i = 0;
             i < reader->counters && (is_amount || !totals->counters_absent.bytes.count); i++) {
            const struct ppaml_packing *stored = &reader->counter_names[i];
            if (strlen(name) == (size_t)(stored->end - stored->at) &&
                memcmp(name, stored->at, strlen(name)) == 0)
                counters[metric] = i;
        }
    }
}

/* False if they name a region that the trace lacks. */
static bool take_census(struct ppaml_trace *trace, const struct ppaml_thread_totals *thread)
{
    const struct ppaml_totals *totals = thread->totals;
    struct ppaml_thread_info *info = &trace->threads.items[thread->thread];
    for (const struct ppaml_totals_phase *phase = totals->phases; phase; phase = phase->next) {
        uint32_t number = ppaml_totals_phase_of(thread, phase->number);
        if (number == PPAML_NONE)
            return false;
        trace->phases.items[number].mishaps.mismatches += phase->mismatches;
        trace->phases.items[number].mishaps.overlaps += phase->overlaps;
    }
    for (size_t i = 0; i < totals->left_open.count; i++)
        if (ppaml_totals_phase_of(thread, totals->left_open.items[i].phase) == PPAML_NONE)
            return false;
    for (size_t i = 0; i < totals->rows.count; i++) {
        const struct ppaml_totals_row *row = totals->rows.items[i];
        trace->found.pooled_views |= (unsigned)row->pooled << row->view;
        if (row->view != PPAML_VIEW_DEPTH)
            continue;
        struct ppaml_mishaps *mishaps =
            &trace->phases.items[ppaml_totals_phase_of(thread, row->phase)].mishaps;
        uint64_t calls = ppaml_totals_finished_calls(totals, row) + row->unfinished;
        mishaps->unfinished += row->unfinished;
        mishaps->open_ended += row->open_ended;
        mishaps->uncounted += row->uncounted;
        trace->found.calls += calls;
        for (size_t metric = PPAML_FIRST_COUNTER; metric < trace->metrics.count; metric++)
            trace->metrics.items[metric].calls_without +=
                thread->counters[metric] == SIZE_MAX && !info->track ? calls - row->uncounted : 0;
    }
    if (info->track)
        return true;
    trace->found.thread_ns += (double)(totals->thread.last_ns - totals->thread.first_ns);
    if (totals->thread.threads > 1) {
        info->name = "Later threads, pooled";
        trace->found.pooled_threads += totals->thread.threads;
    }
    trace->found.summed_threads += totals->thread.threads;
    return true;
}

int ppaml_totals_each(struct ppaml_trace *trace, bool compensate,
                      int (*take)(void *context, const struct ppaml_thread_totals *totals),
                      void *context)
{
    size_t *counters = calloc(trace->metrics.count, sizeof *counters);
    struct ppaml_summary_reader reader = {0};
    ppaml_summary_open(&reader, trace->summary, trace->summary_size);
    forget_timeline(trace);
    int status = counters ? 0 : ppaml_fail_memory(), got = 0;
    while (!status &&
           (got = ppaml_summary_next(&reader, trace->threads.count, trace->regions)) > 0) {
        struct ppaml_thread_totals thread = {trace, &reader.totals, (uint32_t)reader.thread,
                                             counters, compensate};
        find_counters(trace, &reader, counters);
        if (!take_census(trace, &thread)) {
            got = -EBADMSG;
            break;
        }
        status = take(context, &thread);
    }
    ppaml_totals_free(&reader.totals);
    free(counters);
    return got == -ENOMEM ? ppaml_fail_memory()
           : got < 0      ? fail_damaged(trace->path, "has a summary that does not fit it")
                          : status;
}
