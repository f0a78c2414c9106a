#include "record/folding.h"

#include "base/pages.h"
#include "calls/totals/fold.h"
#include "record/process_lock.h"
#include "spool/format/journal.h"

#include <errno.h>
#include <sys/resource.h>

enum {
    /* Blocks cost little to write and to fold again, and a ledger costs as much as its size. */
    LOG_BYTES_MIN = 1024 * 1024,
    LOG_BYTES_A_LEDGER_BYTE = 8,
    /* When the timeline has ended for want of room. */
    TIGHT_LOG_BYTES_MIN = 64 * 1024,
};

void ppaml_folding_prepare_shelf(struct ppaml_recording *recording)
{
    const struct ppaml_process_file *file = &recording->file;
    memcpy(mempcpy(recording->shelf_path, file->path, file->stem_length), PPAML_SHELF_SUFFIX,
           sizeof PPAML_SHELF_SUFFIX);
    recording->shelf = (struct ppaml_shelf){.path = recording->shelf_path,
                                            .room = recording->terms.keep.room,
                                            .slot_bytes = recording->terms.keep.slot_bytes,
                                            .budget = &recording->budget};
}

void ppaml_folding_free(struct ppaml_folding *folding)
{
    ppaml_fold_free(folding->fold);
}

/* It does not wait for the lock: a cost that is missed now is found with the next block. */
static void read_binding_costs(struct ppaml_folding *folding,
                               const struct ppaml_recording *recording)
{
    struct ppaml_shield lock;
    if (atomic_load(&recording->binding_costs_end) <= folding->journal_read ||
        !ppaml_process_try_lock(&lock))
        return;
    const char *journal = (const char *)recording->journal.bytes.items,
               *at = journal + folding->journal_read;
    folding->journal_read = recording->journal.bytes.count;
    for (struct ppaml_entry entry;
         ppaml_journal_next(&at, journal + folding->journal_read, &entry);) {
        struct ppaml_binding_cost cost;
        if (entry.kind == PPAML_ENTRY_BINDING_COST) {
            memcpy(&cost, entry.payload, sizeof cost);
            ppaml_fold_set_binding_cost(folding->fold, (uint32_t)cost.phase, cost.call_ns);
        }
    }
    ppaml_process_unlock(&lock);
}

/* The log must not outgrow `ulimit -f`, with the block that takes it past its limit. */
static uint64_t within_file_limit(uint64_t log_limit, const struct ppaml_lane_writer *lane)
{
    struct rlimit file_size = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &file_size);
    uint64_t taken = lane->header->folding.log_start + 2 * (uint64_t)PPAML_BUFFER_BYTES;
    return MIN(log_limit, file_size.rlim_cur - MIN(taken, file_size.rlim_cur));
}

/* If it fails, the blocks stay, and it is tried again after the next. */
static void write_ledger(struct ppaml_folding *folding, struct ppaml_lane_writer *lane)
{
    struct ppaml_fold *fold = folding->fold;
    struct ppaml_packing ledger = fold->scratch;
    ledger.bytes.count = 0;
    ppaml_fold_pack(&ledger, fold, -1);
    fold->scratch = ledger;
    if (ledger.failed || ppaml_lane_write_ledger(lane, ledger.bytes.items, ledger.bytes.count))
        return;
    folding->has_ledger = true;
    folding->log_limit = ppaml_keep_is_bounded(&fold->terms.keep)
                             ? MAX(LOG_BYTES_MIN, LOG_BYTES_A_LEDGER_BYTE * ledger.bytes.count)
                             : MAX(TIGHT_LOG_BYTES_MIN, ledger.bytes.count);
}

/* The timeline has just ended, so the totals must begin from the lane's first block. */
static int fold_earlier_blocks(struct ppaml_folding *folding, struct ppaml_lane_writer *lane)
{
    uint8_t *records = ppaml_pages_take(PPAML_BUFFER_BYTES);
    int cause = records ? 0 : ENOMEM;
    for (uint64_t offset = 0; !cause && folding->next_block < lane->header->folding.timeline_blocks;
         folding->next_block++) {
        uint32_t size;
        cause = ppaml_lane_read_back(lane, folding->next_block, &offset, records, &size)
                    ?: -ppaml_fold_take(folding->fold, records, size);
    }
    ppaml_pages_give_back(records, PPAML_BUFFER_BYTES);
    return cause;
}

static int begin(struct ppaml_folding *folding, struct ppaml_lane_writer *lane,
                 struct ppaml_recording *recording)
{
    struct ppaml_fold_terms terms = recording->terms;
    terms.forked_tid =
        ppaml_process_was_forked(recording->file.header) ? recording->file.header->pid : 0;
    bool is_bounded = ppaml_keep_is_bounded(&terms.keep);
    folding->fold = ppaml_fold_new(&terms, is_bounded && terms.keep.room ? &recording->shelf : NULL,
                                   lane->number);
    folding->log_limit = is_bounded ? LOG_BYTES_MIN : 0;
    return folding->fold ? 0 : ENOMEM;
}

static int take_blocks(struct ppaml_folding *folding, struct ppaml_lane_writer *lane,
                       struct ppaml_recording *recording)
{
    int cause = folding->fold ? 0 : begin(folding, lane, recording);
    if (cause)
        return cause;
    read_binding_costs(folding, recording);
    if (folding->next_block < lane->header->folding.timeline_blocks)
        return fold_earlier_blocks(folding, lane);
    folding->next_block++;
    return -ppaml_fold_take(folding->fold, lane->header->records, lane->last_block_bytes);
}

int ppaml_folding_catch_up(struct ppaml_folding *folding, struct ppaml_lane_writer *lane,
                           struct ppaml_tracer *tracer)
{
    struct ppaml_recording *recording = tracer->recording;
    if (folding->failure || !ppaml_lane_is_folded(lane) ||
        folding->next_block == ppaml_state_blocks(lane->state))
        return folding->failure;
    if ((folding->failure = take_blocks(folding, lane, recording)))
        return folding->failure;
    bool is_refused = folding->fold->timeline.dropped && !folding->told_of_refusal;
    if (is_refused) {
        folding->told_of_refusal = true;
        ppaml_tracer_end_timeline(tracer, recording->shelf.refusal);
    }
    if (is_refused || lane->blocks_bytes - lane->header->folding.log_start >=
                          within_file_limit(folding->log_limit, lane))
        write_ledger(folding, lane);
    return 0;
}

void ppaml_folding_restore(struct ppaml_folding *folding, struct ppaml_lane_writer *lane)
{
    if (folding->fold && !folding->failure &&
        folding->next_block == ppaml_state_blocks(lane->state) &&
        ppaml_lane_lacks_files(lane, folding->has_ledger))
        write_ledger(folding, lane);
}
