#include "calls/totals/catch_up.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    ATTEMPTS = 4
};

struct catching_up {
    struct ppaml_follower *follower;
    const struct ppaml_spooled_process *process;
    struct ppaml_lane_extent extent;
    struct ppaml_shelf *shelf;
    int shelf_fd;
};

static struct ppaml_fold_terms terms_of(const struct ppaml_spooled_process *process)
{
    return (struct ppaml_fold_terms){
        .facts = process->facts,
        .further_costs = process->further_costs,
        .keep = process->keep,
        .version = process->header.stamp.version,
        .counters = (uint32_t)process->counters.count,
        .followers = ppaml_process_followers(process),
        .phases = process->phases + (process->running ? PPAML_UNSEEN_PHASES_MAX : 0),
        .forked_tid = ppaml_process_was_forked(&process->header) ? process->header.pid : 0};
}

static void refresh_terms(struct ppaml_fold *fold, const struct ppaml_spooled_process *process)
{
    fold->decoder.process_phases = fold->terms.phases = terms_of(process).phases;
    fold->decoder.phases = fold->decoder.in_thread ? fold->terms.phases : 0;
    for (size_t i = 0; i < process->binding_costs.count; i++)
        ppaml_fold_set_binding_cost(fold, (uint32_t)process->binding_costs.items[i].phase,
                                    process->binding_costs.items[i].call_ns);
}

static int start_afresh(struct catching_up *job)
{
    struct ppaml_fold_terms terms = terms_of(job->process);
    if (job->follower->fold)
        ppaml_timeline_disown(&job->follower->fold->timeline);
    ppaml_fold_free(job->follower->fold);
    *job->follower =
        (struct ppaml_follower){.fold = ppaml_fold_new(&terms, job->shelf, job->extent.number)};
    return job->follower->fold ? 0 : ppaml_fail_memory();
}

static void note_damage(struct catching_up *job, const char *what)
{
    if (!job->follower->damage[0])
        snprintf(job->follower->damage, sizeof job->follower->damage, "%.100s has a corrupt %s",
                 basename(job->process->stem), what);
}

static int take_newer_ledger(struct catching_up *job)
{
    struct ppaml_ledger_header header;
    uint8_t *bytes;
    int status = ppaml_lane_read_ledger(&job->extent, job->follower->block, &header, &bytes);
    if (status || !bytes)
        return status;
    struct ppaml_packing ledger = ppaml_packing_reader(bytes, header.size);
    if (!(status = start_afresh(job))) {
        ppaml_fold_pack(&ledger, job->follower->fold, job->shelf_fd);
        job->follower->block = header.next_block;
    }
    free(bytes);
    if (!status && ledger.failed && !(status = start_afresh(job)))
        note_damage(job, "ledger");
    return status;
}

static int take_block(struct catching_up *job, const struct ppaml_lane_reader *reader)
{
    struct ppaml_follower *follower = job->follower;
    size_t taken = MIN(follower->bytes_taken, reader->size);
    int status = ppaml_fold_take(follower->fold, reader->records + taken, reader->size - taken);
    if (status == -ENOMEM)
        return ppaml_fail_memory();
    if ((follower->is_stuck = status != 0))
        note_damage(job, "record");
    /* The last is the buffer, which may grow. */
    bool is_whole =
        reader->next_block <= ppaml_state_blocks(job->extent.state) || job->extent.buffer_problem;
    follower->block = reader->next_block - !is_whole;
    follower->bytes_taken = is_whole ? 0 : reader->size;
    if (is_whole)
        follower->offset = reader->offset;
    return 0;
}

static int take_blocks(struct catching_up *job, bool may_be_overtaken)
{
    struct ppaml_follower *follower = job->follower;
    struct ppaml_lane_reader reader;
    ppaml_lane_reader_open(&reader, &job->extent);
    reader.next_block = follower->block;
    reader.offset =
        job->extent.folding.is_folded && follower->block >= job->extent.folding.timeline_blocks
            ? job->extent.folding.log_start
            : follower->offset;
    int status = 0;
    while (!follower->is_stuck && (status = ppaml_lane_reader_next(&reader)) > 0 &&
           !(status = take_block(job, &reader)))
        continue;
    follower->came_to_end = !reader.was_stopped && !follower->is_stuck;
    if (!follower->damage[0] && !(may_be_overtaken && reader.was_stopped))
        memcpy(follower->damage, reader.damage, sizeof follower->damage);
    ppaml_lane_reader_close(&reader);
    return status;
}

int ppaml_follower_catch_up(struct ppaml_follower *follower,
                            const struct ppaml_spooled_process *process,
                            const struct ppaml_lane_extent *extent, struct ppaml_shelf *shelf,
                            int shelf_fd)
{
    struct catching_up job = {follower, process, *extent, shelf, shelf_fd};
    /* A running thread writes over its blocks once it has a new ledger. */
    bool may_be_overtaken = process->running && extent->folding.is_folded;
    int status = follower->fold ? 0 : start_afresh(&job);
    for (int attempt = 0; !status && attempt < ATTEMPTS; attempt++) {
        if (extent->folding.is_folded && (status = take_newer_ledger(&job)))
            break;
        if (may_be_overtaken)
            ppaml_lane_measure_again(&job.extent);
        refresh_terms(follower->fold, process);
        status = take_blocks(&job, may_be_overtaken);
        if (follower->came_to_end || !may_be_overtaken)
            break;
    }
    return status;
}

struct ppaml_fold *ppaml_follower_copy_fold(const struct ppaml_follower *follower)
{
    struct ppaml_fold *copy = ppaml_fold_new(&follower->fold->terms, NULL, 0);
    struct ppaml_packing written = {0};
    ppaml_fold_pack(&written, follower->fold, -1);
    struct ppaml_packing ledger = ppaml_packing_reader(written.bytes.items, written.bytes.count);
    if (copy)
        ppaml_fold_pack(&ledger, copy, -1);
    if (written.failed || ledger.failed) {
        ppaml_fold_free(copy);
        copy = NULL;
    }
    ppaml_packing_free(&written);
    return copy;
}
