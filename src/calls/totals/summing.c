#include "calls/totals/summing.h"

#include "base/error.h"
#include "calls/totals/catch_up.h"
#include "calls/totals/histogram.h"
#include "calls/totals/section.h"
#include "calls/totals/span_totals.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct summing {
    const struct ppaml_spooled_process *process;
    const struct ppaml_assignment *assignment;
    uint32_t *regions; /* by phase */
    struct ppaml_shelf shelf;
    int shelf_fd;
    struct ppaml_totals totals, spans;
    struct ppaml_packing section;
};

void ppaml_followers_free(struct ppaml_followers *followers)
{
    for (size_t i = 0; i < followers->items.capacity; i++)
        ppaml_fold_free(followers->items.items[i].fold);
    free(followers->items.items);
    ppaml_intern_free(&followers->lanes);
}

void ppaml_job_forget_timeline(struct ppaml_lane_job *job)
{
    for (size_t i = 0; i < job->kept.chunks.count; i++)
        free(job->kept.chunks.items[i].bytes);
    free(job->kept.chunks.items);
    ppaml_packing_free(&job->kept.long_calls);
    free(job->sections.items);
    job->kept = (struct ppaml_kept_timeline){0};
    job->sections = (__typeof__(job->sections)){0};
}

/* ---- From a fold's time to the trace's ---- */

static uint64_t lasted(const struct summing *summing, uint64_t ns)
{
    return ppaml_assignment_from_nominal(summing->assignment, &summing->process->facts, ns) -
           ppaml_assignment_from_nominal(summing->assignment, &summing->process->facts, 0);
}

static uint64_t moment(const struct summing *summing, uint64_t ns)
{
    return ppaml_assignment_corrected(
        summing->assignment,
        ppaml_assignment_from_nominal(summing->assignment, &summing->process->facts, ns));
}

static void convert_row(struct summing *summing, struct ppaml_totals_row *row)
{
    struct ppaml_totals *totals = &summing->totals;
    struct ppaml_count_sums *counts = ppaml_totals_counts(totals, row);
    for (size_t i = 0; counts && i < MIN(totals->thread.counters, PPAML_SPOOL_COUNTERS_MAX); i++) {
        counts[i].inclusive += totals->thread.followers >> i & 1 ? row->inclusive[PPAML_NS] : 0;
        counts[i].exclusive += totals->thread.followers >> i & 1 ? row->exclusive[PPAML_NS] : 0;
    }
    row->inclusive[PPAML_NS] = lasted(summing, row->inclusive[PPAML_NS]);
    row->exclusive[PPAML_NS] = lasted(summing, row->exclusive[PPAML_NS]);
    row->min_ns = row->min_ns == UINT64_MAX ? UINT64_MAX : lasted(summing, row->min_ns);
    row->max_ns = lasted(summing, row->max_ns);
    row->longest_unfinished_ns = lasted(summing, row->longest_unfinished_ns);
    row->uncounted_ns = lasted(summing, row->uncounted_ns);
}

static void convert(struct summing *summing)
{
    struct ppaml_totals *totals = &summing->totals;
    for (size_t i = 0; i < totals->rows.count; i++)
        convert_row(summing, totals->rows.items[i]);
    for (struct ppaml_totals_phase *phase = totals->phases; phase; phase = phase->next) {
        for (struct ppaml_slow_call *call = phase->slowest;
             call && call < phase->slowest + phase->slow_count; call++) {
            call->ns = lasted(summing, call->ns);
            call->exclusive_ns = lasted(summing, call->exclusive_ns);
            call->start_ns = moment(summing, call->start_ns);
            call->first_serial = call->last_serial = 0;
        }
    }
    for (size_t i = 0; i < totals->left_open.count; i++)
        totals->left_open.items[i].ns = lasted(summing, totals->left_open.items[i].ns);
    totals->thread.followers = 0;
    totals->thread.first_ns = moment(summing, totals->thread.first_ns);
    totals->thread.last_ns = moment(summing, totals->thread.last_ns);
    totals->thread.own_ns = lasted(summing, totals->thread.own_ns);
}

/* ---- Findings ---- */

static void found(struct ppaml_lane_job *job, enum ppaml_finding_kind kind, uint32_t index,
                  uint64_t value)
{
    if (value)
        ppaml_findings_add(&job->findings, kind, index, value);
}

static void found_text(struct ppaml_lane_job *job, enum ppaml_finding_kind kind,
                       const struct ppaml_packing *text)
{
    if (text->bytes.count)
        ppaml_findings_add_text(&job->findings, kind, (const char *)text->bytes.items,
                                text->bytes.count);
}

/* Gives the transitions that it holds. */
static uint64_t note_section(struct summing *summing, struct ppaml_lane_job *job, uint64_t location)
{
    struct ppaml_totals *totals = &summing->totals;
    ppaml_findings_add(&job->findings, PPAML_FOUND_THREAD, (uint32_t)totals->thread.index,
                       location);
    summing->section.bytes.count = 0;
    ppaml_section_write(&summing->section, totals, summing->regions);
    job->findings.out_of_memory |= summing->section.failed;
    found_text(job, PPAML_FOUND_SECTION, &summing->section);
    uint64_t unfinished = 0, transitions = 0;
    for (size_t i = 0; i < totals->rows.count; i++) {
        const struct ppaml_totals_row *row = totals->rows.items[i];
        if (row->view == PPAML_VIEW_DEPTH) {
            unfinished += row->unfinished;
            transitions += 2 * ppaml_totals_finished_calls(totals, row) + row->unfinished;
        }
    }
    found(job, PPAML_FOUND_UNFINISHED, 0, unfinished);
    for (const struct ppaml_totals_phase *phase = totals->phases; phase; phase = phase->next)
        found(job, PPAML_FOUND_STRAY_STOPS, summing->regions[phase->number], phase->stray_stops);
    return transitions;
}

static void note_thread(struct summing *summing, struct ppaml_lane_job *job, uint32_t location)
{
    struct ppaml_totals *totals = &summing->totals;
    const struct ppaml_totals_thread *thread = &totals->thread;
    job->transitions += note_section(summing, job, job->assignment->first_location + location);
    ppaml_findings_add(&job->findings, PPAML_FOUND_TIME, 0, thread->first_ns);
    ppaml_findings_add(&job->findings, PPAML_FOUND_TIME, 0, thread->last_ns);
    if (thread->threads == 1) {
        found(job, PPAML_FOUND_TID, 0, thread->tid);
        found_text(job, PPAML_FOUND_NAME, &totals->name);
    }
    found_text(job, PPAML_FOUND_NO_COUNTERS, &totals->counters_absent);
    found(job, PPAML_FOUND_OWN_NS, 0, thread->own_ns);
    for (uint32_t i = 0; i < job->process->counters.count; i++)
        found(job, PPAML_FOUND_OWN_COUNT, i, thread->own_counts[i]);
    job->threads += thread->threads;
}

static void note_damage(struct ppaml_lane_job *job, const char *damage)
{
    job->is_damaged = true;
    ppaml_findings_add_text(&job->findings, PPAML_FOUND_DAMAGE, damage, strlen(damage));
}

/* As the replay does it: later threads stay in the location of the lane's thread before them. */
static uint64_t location_of(const struct ppaml_lane_job *job, uint64_t index)
{
    size_t count = job->sections.count;
    if (index >= job->process->header.threads ||
        (count && index <= job->sections.items[count - 1].index))
        return UINT64_MAX;
    return index < PPAML_OWN_LOCATIONS ? index
           : count                     ? job->sections.items[count - 1].location
                                       : job->extent->location;
}

static int take_sections(struct summing *summing, struct ppaml_lane_job *job,
                         const struct ppaml_fold *fold)
{
    struct ppaml_totals *totals = &summing->totals;
    struct ppaml_packing all =
        ppaml_packing_reader(fold->sections.bytes.items, fold->sections.bytes.count);
    while (all.at != all.end) {
        struct ppaml_packing section = ppaml_unpack_bytes(&all);
        bool is_sound = ppaml_section_read(&section, totals, fold->terms.phases) &&
                        totals->thread.counters >= fold->terms.counters;
        if (totals->out_of_memory)
            return ppaml_fail_memory();
        uint64_t location = location_of(job, totals->thread.index);
        if (!is_sound || location >= job->assignment->locations) {
            /* In a running process, it is a thread that began after the process's file was read. */
            if (!job->process->running)
                note_damage(job, "a thread's totals are corrupt");
            break;
        }
        struct ppaml_section_place place = {(uint32_t)totals->thread.index, (uint32_t)location};
        if (!PPAML_APPEND(&job->sections, place))
            return ppaml_fail_memory();
        convert(summing);
        note_thread(summing, job, place.location);
    }
    return 0;
}

/* ---- Lanes ---- */

/* Until the shelf is trimmed, a kept chunk's slot stands for its entry. */
static bool take_timeline(struct ppaml_lane_job *job, struct ppaml_timeline *timeline)
{
    for (size_t i = 0; i < timeline->held.count; i++) {
        const struct ppaml_held_chunk *held = &timeline->held.items[i];
        if (!PPAML_APPEND(&job->kept.chunks,
                          ((struct ppaml_chunk){.header.first_serial = held->first_serial,
                                                .slot = held->entry})))
            return false;
    }
    job->kept.events = timeline->serial;
    job->kept.long_calls = timeline->long_calls;
    timeline->long_calls = (struct ppaml_packing){0};
    /* Another host may not have sent all of a running process's file yet. */
    uint64_t left_off = timeline->dropped + (job->process->running ? 0 : timeline->lost);
    found(job, PPAML_FOUND_LEFT_OFF, 0, job->sections.count ? left_off : 0);
    return true;
}

static void take_chunks(struct summing *summing, struct ppaml_lane_job *job)
{
    size_t kept = 0;
    for (size_t i = 0; i < job->kept.chunks.count; i++) {
        const struct ppaml_chunk *held = &job->kept.chunks.items[i];
        struct ppaml_chunk *chunk = ppaml_shelf_find(
            &summing->shelf, held->slot, job->extent->number, held->header.first_serial);
        if (chunk) {
            job->kept.chunks.items[kept++] = *chunk;
            chunk->bytes = NULL;
        }
    }
    job->kept.chunks.count = kept;
}

static int end_lane(struct summing *summing, struct ppaml_lane_job *job,
                    const struct ppaml_follower *follower, struct ppaml_fold *fold)
{
    const struct ppaml_spooled_process *process = job->process;
    /* Calls that are open at a lane's end last as long as the process. */
    bool end_is_known = follower->came_to_end && process->end_is_known;
    if (!fold ||
        !ppaml_fold_end(fold, follower->came_to_end ? process->lived_until : 0,
                        PPAML_TRAIT_UNCOUNTED | (end_is_known ? PPAML_TRAIT_END_KNOWN : 0)))
        return ppaml_fail_memory();
    if (follower->damage[0])
        note_damage(job, follower->damage);
    ppaml_span_totals_merge(&summing->spans, &fold->spans);
    return take_sections(summing, job, fold)
               ?: take_timeline(job, &fold->timeline) ? 0
                                                      : ppaml_fail_memory();
}

static int sum_up_lane(struct summing *summing, struct ppaml_lane_job *job)
{
    struct ppaml_follower follower = {0};
    bool has_timeline = ppaml_keep_is_bounded(&job->process->keep) && job->process->keep.room;
    int status = ppaml_follower_catch_up(&follower, job->process, job->extent,
                                         has_timeline ? &summing->shelf : NULL, summing->shelf_fd)
                     ?: end_lane(summing, job, &follower, follower.fold);
    ppaml_fold_free(follower.fold);
    return status;
}

static int follow_lane(struct summing *summing, struct ppaml_lane_job *job,
                       struct ppaml_followers *followers)
{
    char name[PPAML_PROCESS_NAME_MAX + 16];
    snprintf(name, sizeof name, "%u %s", job->extent->number, basename(job->process->stem));
    uint32_t number = ppaml_intern_add_text(&followers->lanes, name);
    if (number == PPAML_INTERN_NONE || !PPAML_RESERVE(&followers->items, number + (size_t)1))
        return ppaml_fail_memory();
    struct ppaml_follower *follower = &followers->items.items[number];
    int status = ppaml_follower_catch_up(follower, job->process, job->extent, NULL, -1);
    struct ppaml_fold *copy = status ? NULL : ppaml_follower_copy_fold(follower);
    status = status ?: end_lane(summing, job, follower, copy);
    ppaml_fold_free(copy);
    return status;
}

/* A span that never ended lasts as long as its process, and so then does the trace. */
static void note_end_of_spans(const struct summing *summing, struct ppaml_lane_job *job)
{
    bool any_open = false;
    for (size_t i = 0; i < summing->totals.rows.count; i++)
        any_open |= summing->totals.rows.items[i]->unfinished != 0;
    if (any_open)
        found(job, PPAML_FOUND_TIME, 0,
              ppaml_assignment_corrected(
                  summing->assignment,
                  ppaml_assignment_ns(summing->assignment, summing->process->lived_until)));
}

/* They are the section of the process's first track. */
static int note_spans(struct summing *summing, struct ppaml_lane_job *job)
{
    ppaml_totals_free(&summing->totals);
    summing->totals = summing->spans;
    summing->spans = (struct ppaml_totals){0};
    if ((job->has_span_totals = summing->totals.rows.count != 0)) {
        ppaml_span_totals_settle(&summing->totals);
        convert(summing);
        note_section(summing, job, ppaml_track_location(job->assignment->process, 0));
        note_end_of_spans(summing, job);
    }
    return summing->totals.out_of_memory ? ppaml_fail_memory() : 0;
}

static bool list_regions(struct summing *summing)
{
    size_t known = summing->process->phases,
           all = known + (summing->process->running ? PPAML_UNSEEN_PHASES_MAX : 0);
    if (!(summing->regions = malloc((all + 1) * sizeof *summing->regions)))
        return false;
    ppaml_assignment_list_regions(summing->assignment, summing->process, summing->regions);
    for (size_t i = known; i < all; i++)
        summing->regions[i] = summing->assignment->unseen_region;
    return true;
}

int ppaml_sum_up_process(struct ppaml_lane_job *jobs, size_t count,
                         struct ppaml_followers *followers)
{
    const struct ppaml_spooled_process *process = jobs->process;
    struct summing summing = {process, jobs->assignment,
                              .shelf = {.room = UINT64_MAX, .slot_bytes = process->keep.slot_bytes},
                              .shelf_fd = ppaml_process_open_shelf(process)};
    int status = list_regions(&summing) ? 0 : ppaml_fail_memory();
    for (size_t i = 0; i < count && !status; i++)
        status = followers ? follow_lane(&summing, &jobs[i], followers)
                           : sum_up_lane(&summing, &jobs[i]);
    status = status ?: note_spans(&summing, jobs);
    ppaml_shelf_trim(&summing.shelf, process->keep.room);
    for (size_t i = 0; i < count; i++)
        take_chunks(&summing, &jobs[i]);
    if (summing.shelf_fd >= 0)
        close(summing.shelf_fd);
    ppaml_shelf_free(&summing.shelf);
    ppaml_totals_free(&summing.totals);
    ppaml_totals_free(&summing.spans);
    ppaml_packing_free(&summing.section);
    free(summing.regions);
    return status;
}
