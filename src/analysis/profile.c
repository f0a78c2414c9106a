#include "analysis/profile.h"

#include "analysis/row_order.h"
#include "analysis/tally.h"
#include "base/error.h"

#include <math.h>
#include <stdlib.h>

/* ---- Starting ---- */

/* The first process that agrees with this one in all that the rows are divided by. PPAML_NONE
 * without memory. */
static uint32_t place_of(const struct ppaml_profile *profile, uint32_t index,
                         struct ppaml_intern *hosts, struct ppaml_keymap *places)
{
    const struct ppaml_process_info *process = &profile->trace->processes.items[index];
    if (profile->by & PPAML_BY_PROCESS)
        return index;
    uint32_t host = ppaml_intern_add_text(
        hosts, profile->by & PPAML_BY_HOST && process->host ? process->host : "");
    uint64_t rank = profile->by & PPAML_BY_RANK && process->has_rank ? process->rank + 1 : 0;
    uint32_t first = ppaml_keymap_find(places, host, rank);
    return first != PPAML_NONE                                                        ? first
           : host == PPAML_INTERN_NONE || ppaml_keymap_set(places, host, rank, index) ? PPAML_NONE
                                                                                      : index;
}

static bool find_places(struct ppaml_profile *profile)
{
    const struct ppaml_trace *trace = profile->trace;
    struct ppaml_intern hosts = {0};
    struct ppaml_keymap places = {0};
    bool found = (profile->places = calloc(trace->threads.count + 1, sizeof *profile->places));
    for (uint32_t i = 0; i < trace->threads.count && found && profile->by & PPAML_BY_PLACES; i++) {
        const struct ppaml_thread_info *thread = &trace->threads.items[i];
        /* Which track a span lies on says nothing of it. */
        if (profile->by & PPAML_BY_THREAD)
            profile->places[i] = thread->track ? ppaml_process_of(trace, i)->first_track : i;
        else
            found = (profile->places[i] = place_of(profile, thread->process, &hosts, &places)) !=
                    PPAML_NONE;
    }
    ppaml_intern_free(&hosts);
    free(places.slots);
    return found;
}

static void *start(void *context, const struct ppaml_current_thread *current, size_t slot)
{
    struct ppaml_profile *profile = context;
    if (!profile->places &&
        (!find_places(profile) ||
         ppaml_units_find(&profile->units, profile->trace, profile->units_are_threads)))
        return NULL;
    return ppaml_tally_new(
        (struct ppaml_tally_terms){
            profile->trace, profile->by, profile->is_unfolded, profile->places,
            ppaml_profile_has_across(profile) ? &profile->units : NULL, profile->across_metric},
        current, slot);
}

/* ---- Merging workers ---- */

static int merge_across(struct ppaml_row *twin, struct ppaml_row *row)
{
    if (twin->across)
        return row->across ? ppaml_across_merge(twin->across, row->across) : 0;
    twin->across = row->across;
    row->across = NULL;
    return 0;
}

static int merge(void *context, void *state)
{
    struct ppaml_profile *profile = context;
    struct ppaml_tally *tally = state;
    int status = 0;
    if (profile->rows.count) {
        status = ppaml_rows_merge(&profile->rows, &tally->rows, (struct ppaml_renumbering){0},
                                  merge_across);
    } else {
        ppaml_rows_free(&profile->rows);
        profile->rows = tally->rows;
        tally->rows = (struct ppaml_rows){0};
    }
    ppaml_tally_free(tally);
    return status;
}

/* ---- Finishing ---- */

/* Compensation can leave fractions, and sums below zero. */
static double settle(double sum)
{
    return sum < 0 ? 0 : rint(sum);
}

static void settle_row(const struct ppaml_profile *profile, struct ppaml_row *row)
{
    const struct ppaml_trace *trace = profile->trace;
    const struct ppaml_phase_info *phase = &trace->phases.items[row->key.phase];
    for (size_t i = 0; trace->ours && i < trace->metrics.count; i++)
        row->costs[i] =
            (struct ppaml_cost){settle(row->costs[i].inclusive), settle(row->costs[i].exclusive)};
    bool any_counted = !row->uncounted || row->uncounted < ppaml_row_calls(row);
    for (size_t i = PPAML_FIRST_COUNTER; !any_counted && i < trace->metrics.count; i++)
        row->costs[i] = (struct ppaml_cost){NAN, NAN};
    if (phase->is_span) {
        row->uncounted = 0;
        row->overhead_ns = NAN; /* nothing says which calls were made on its behalf */
    }
    if (row->unfinished && ppaml_has_unpaired_stops(phase))
        ppaml_row_forget_costs(row, trace->metrics.count);
    row->counted_ns = settle(row->counted_ns);
    row->overhead_ns = rint(row->overhead_ns);
    row->runs = 1;
    if (row->across && isnan(row->costs[profile->across_metric].inclusive))
        row->across->shares.items[0].cost = NAN;
    if (row->across)
        ppaml_across_settle(row->across, &profile->units,
                            ppaml_units_are_comparable(trace) && !row->open_ended &&
                                !phase->throttled_calls);
}

/* A summary's class of sizes is shown as their mean. */
static uint64_t mean_size(const struct ppaml_row *row)
{
    double above_least = rint(row->size_total / (double)row->sized_calls - (double)row->min_size);
    return above_least >= (double)(row->max_size - row->min_size)
               ? row->max_size
               : row->min_size + (uint64_t)fmax(above_least, 0);
}

static int put_in_order(struct ppaml_profile *profile)
{
    struct ppaml_rows *rows = &profile->rows;
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        struct ppaml_row *row = rows->items[i];
        if (row->key.is_sized && profile->trace->summary)
            row->key.size = row->pooled ? UINT64_MAX : mean_size(row);
        if (ppaml_row_all_calls(row) || (row->pooled && profile->by & PPAML_BY_PATH))
            rows->items[kept++] = row;
        else
            ppaml_row_free(row);
    }
    rows->count = kept;
    free(rows->unsized.slots);
    free(rows->sized.slots);
    rows->unsized = rows->sized = (struct ppaml_keymap){0};
    return ppaml_rows_sort(rows, profile->trace,
                           (struct ppaml_order){PPAML_SORT_INCLUSIVE, PPAML_TIME, false});
}

static int finish(void *context)
{
    struct ppaml_profile *profile = context;
    for (size_t i = 0; i < profile->rows.count; i++)
        settle_row(profile, profile->rows.items[i]);
    return profile->has_further_runs ? 0 : put_in_order(profile);
}

struct ppaml_consumer ppaml_profile_consumer(struct ppaml_profile *profile)
{
    struct ppaml_consumer consumer = {
        .context = profile, .start = start, .merge = merge, .finish = finish};
    ppaml_tally_equip(&consumer, profile->by);
    return consumer;
}

/* ---- Several runs ---- */

static int add_across(struct ppaml_row *twin, struct ppaml_row *row)
{
    twin->runs++;
    if (!twin->across || !row->across)
        return twin->across ? 0 : merge_across(twin, row);
    ppaml_across_add_run(twin->across, row->across);
    return 0;
}

int ppaml_profile_add_run(struct ppaml_profile *profile, const struct ppaml_profile *run,
                          struct ppaml_renumbering numbers)
{
    const struct ppaml_trace *ours = profile->trace, *theirs = run->trace;
    if ((profile->by & PPAML_BY_PLACES && ours->processes.count != theirs->processes.count) ||
        (profile->by & PPAML_BY_THREAD && ours->threads.count != theirs->threads.count) ||
        ((profile->units.are_ranks || run->units.are_ranks) &&
         profile->units.count != run->units.count))
        return ppaml_fail(EINVAL,
                          "%s and %s differ in their ranks or threads, so they have no mean; name "
                          "one run, or use `scaling --over`",
                          ours->path, theirs->path);
    if (profile->by & PPAML_BY_SIZE && !ours->summary != !theirs->summary)
        return ppaml_fail(
            EINVAL, "only one of %s and %s has exact sizes, so they have no mean; name one run",
            ours->path, theirs->path);
    return ppaml_rows_merge(&profile->rows, &run->rows, numbers, add_across);
}

int ppaml_profile_finish_runs(struct ppaml_profile *profile)
{
    size_t runs = profile->trace->further_runs + 1;
    for (size_t i = 0; i < profile->rows.count; i++) {
        struct ppaml_row *row = profile->rows.items[i];
        for (size_t metric = 0; metric < profile->trace->metrics.count; metric++)
            row->costs[metric] = (struct ppaml_cost){row->costs[metric].inclusive / (double)runs,
                                                     row->costs[metric].exclusive / (double)runs};
        row->overhead_ns /= (double)runs;
        row->counted_ns /= (double)runs;
        if (row->across)
            ppaml_across_divide(row->across, runs, row->runs);
    }
    return put_in_order(profile);
}

bool *ppaml_profile_list_phases(const struct ppaml_profile *profile)
{
    bool *has_row = calloc(profile->trace->phases.count + 1, sizeof *has_row);
    for (size_t i = 0; has_row && i < profile->rows.count; i++)
        has_row[profile->rows.items[i]->key.phase] = true;
    return has_row;
}

void ppaml_profile_free(struct ppaml_profile *profile)
{
    ppaml_rows_free(&profile->rows);
    free(profile->units.of_thread);
    free(profile->places);
    profile->units.of_thread = profile->places = NULL;
}
