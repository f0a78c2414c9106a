#include "spool/run/lane.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    SMALLEST_PAGE = 4096,
    /* Past the limit come the step that crossed it, and then the thread's last words. */
    OVERSHOOT = 4 * PPAML_STEP_BYTES_MAX,
    LIMIT_MAX = PPAML_BUFFER_BYTES - sizeof(struct ppaml_buffer_header) - OVERSHOOT,
    /* Folding a block holds its thread up, so these are shorter. */
    FOLDED_LIMIT_MAX = 20 * 1024,
    /* A thread that records little touches few pages, and is promised little. */
    STRIDE_FIRST = 2048,
    STRIDE_MIN = 128,
    SHORTEST_RECORD = 2,
    LOCATION_FILES_BYTES = 2 * SMALLEST_PAGE,
    THREAD_DEFINITIONS_BYTES = 512,
};

static const char *path_of(struct ppaml_lane_writer *lane, const char *suffix)
{
    memcpy(lane->path + lane->stem_length, suffix, strlen(suffix) + 1);
    return lane->path;
}

static int save(struct ppaml_lane_writer *lane, bool for_other_hosts)
{
    return -ppaml_mapping_save(&lane->mapping, path_of(lane, PPAML_BUFFER_SUFFIX), for_other_hosts);
}

static char *put_decimal(char *at, uint32_t number)
{
    if (number >= 10)
        at = put_decimal(at, number / 10);
    *at = (char)('0' + number % 10);
    return at + 1;
}

int ppaml_lane_open(struct ppaml_lane_writer *lane, struct ppaml_process_file *file, bool is_folded,
                    bool throttles)
{
    uint32_t number = lane->number = atomic_fetch_add(&file->header->lanes, 1);
    char *end = mempcpy(lane->path, file->path, file->stem_length);
    *end++ = '.';
    lane->stem_length = (size_t)(put_decimal(end, number) - lane->path);

    size_t slots = throttles ? PPAML_THROTTLE_SLOTS : 0;
    int status =
        ppaml_mapping_open(&lane->mapping, path_of(lane, PPAML_BUFFER_SUFFIX),
                           PPAML_BUFFER_BYTES + slots * sizeof(struct ppaml_throttle_slot));
    if (status) {
        unlink(lane->path);
        atomic_compare_exchange_strong(&file->header->lanes, &(uint32_t){number + 1}, number);
        return -status;
    }
    lane->header = lane->mapping.address;
    lane->header->stamp = (struct ppaml_file_stamp)PPAML_STAMP(PPAML_BUFFER_MAGIC, *lane->header);
    lane->header->folding =
        (struct ppaml_lane_folding){.is_folded = is_folded, .first_thread = UINT64_MAX};
    lane->touched = SMALLEST_PAGE;
    return save(lane, false);
}

static void settle(struct ppaml_lane_writer *lane, uint32_t event_bytes)
{
    uint32_t events = ppaml_state_events(lane->state);
    lane->allowance.spent += (uint64_t)(events - lane->events_settled) * event_bytes;
    lane->events_settled = events;
}

/* A kill before the state changes leaves a block that the reader ignores, so nothing is doubled. */
static int write_block(struct ppaml_lane_writer *lane)
{
    struct ppaml_block_header block = {.number = ppaml_state_blocks(lane->state),
                                       .size = ppaml_state_used(lane->state),
                                       .written_at = lane->header->latest};
    block.crc = ppaml_checksum(&block, sizeof block, lane->header->records, block.size);
    struct iovec parts[] = {{&block, sizeof block}, {lane->header->records, block.size}};
    int status =
        ppaml_write_at(path_of(lane, PPAML_BLOCKS_SUFFIX), lane->blocks_bytes ? 0 : O_CREAT,
                       (off_t)lane->blocks_bytes, parts, PPAML_LENGTH(parts));
    if (status)
        return -status;
    lane->blocks_bytes += sizeof block + block.size;
    lane->last_block_bytes = block.size;
    lane->state = (block.number + UINT64_C(1)) * PPAML_STATE_BLOCK;
    lane->events_settled = lane->limit = 0;
    /* A reader that sees the next records must see this state: pairs with lane_reader.c's second
     * load. */
    atomic_exchange_explicit(&lane->header->state, lane->state, memory_order_seq_cst);
    return save(lane, false);
}

/* Now, while the time is the tracer's own, and not later in the program's count of page faults. */
static void touch_pages(struct ppaml_lane_writer *lane)
{
    for (; lane->touched < sizeof *lane->header + lane->limit + OVERSHOOT;
         lane->touched += SMALLEST_PAGE)
        ((volatile uint8_t *)lane->header)[lane->touched] = 0;
}

int ppaml_lane_make_room(struct ppaml_lane_writer *lane, struct ppaml_budget *budget,
                         uint32_t event_bytes, uint32_t extra)
{
    settle(lane, event_bytes);
    lane->header->latest = ppaml_clock_read_all(ppaml_clock_get());
    int cause = 0;
    bool is_folded = ppaml_lane_is_folded(lane);
    uint32_t limit_max = is_folded ? FOLDED_LIMIT_MAX : LIMIT_MAX;
    if (ppaml_state_used(lane->state) + extra + STRIDE_FIRST > limit_max &&
        (cause = write_block(lane)))
        return cause;

    uint32_t start = ppaml_state_used(lane->state) + extra;
    uint32_t stride = MIN(lane->stride, limit_max - start);
    for (; !is_folded; stride /= 2) {
        uint64_t events = (stride + extra) / SHORTEST_RECORD + 4;
        cause = ppaml_budget_promise(budget, &lane->allowance, events * event_bytes);
        if (!cause)
            break;
        if (stride <= STRIDE_MIN)
            return cause;
    }
    lane->limit = start + stride;
    lane->stride = MIN(2 * lane->stride, LIMIT_MAX);
    touch_pages(lane);
    return 0;
}

int ppaml_lane_admit_thread(struct ppaml_lane_writer *lane, struct ppaml_budget *budget,
                            uint32_t event_bytes, bool shares_location)
{
    settle(lane, event_bytes);
    struct ppaml_allowance before = lane->allowance;
    lane->allowance.spent +=
        THREAD_DEFINITIONS_BYTES + (shares_location ? 0 : LOCATION_FILES_BYTES);
    if (!shares_location)
        lane->allowance.spent_by_earlier_threads = lane->allowance.spent;
    lane->stride = STRIDE_FIRST;
    int cause = ppaml_lane_make_room(lane, budget, event_bytes, 6 * PPAML_STEP_BYTES_MAX);
    if (cause)
        lane->allowance = before;
    return cause;
}

void ppaml_lane_retire(struct ppaml_lane_writer *lane, struct ppaml_budget *budget,
                       uint32_t event_bytes)
{
    settle(lane, event_bytes);
    if (!ppaml_lane_is_folded(lane))
        ppaml_budget_promise(budget, &lane->allowance, 0);
}

int ppaml_lane_end_timeline(struct ppaml_lane_writer *lane)
{
    int cause = ppaml_state_used(lane->state) ? write_block(lane) : 0;
    if (cause)
        return cause;
    lane->header->folding.timeline_blocks = ppaml_state_blocks(lane->state);
    lane->header->folding.log_start = lane->blocks_bytes;
    atomic_signal_fence(memory_order_release);
    lane->header->folding.is_folded = true;
    return save(lane, false);
}

int ppaml_lane_read_back(struct ppaml_lane_writer *lane, uint32_t number, uint64_t *offset,
                         uint8_t *records, uint32_t *size)
{
    int fd = TEMP_FAILURE_RETRY(open(path_of(lane, PPAML_BLOCKS_SUFFIX), O_RDONLY | O_CLOEXEC));
    if (fd < 0)
        return errno;
    struct ppaml_block_header block;
    struct iovec parts[] = {{&block, sizeof block},
                            {records, PPAML_BUFFER_BYTES - PPAML_STEP_BYTES_MAX}};
    ssize_t got = preadv(fd, parts, PPAML_LENGTH(parts), (off_t)*offset);
    close(fd);
    if (got < (ssize_t)sizeof block || block.number != number ||
        (size_t)got - sizeof block < block.size)
        return EIO;
    *offset += sizeof block + (*size = block.size);
    return 0;
}

/* A kill in the middle leaves the other ledger, and the blocks after that one. */
int ppaml_lane_write_ledger(struct ppaml_lane_writer *lane, const uint8_t *fold, size_t size)
{
    struct ppaml_ledger_header header = {.next_block = ppaml_state_blocks(lane->state),
                                         .size = size};
    header.crc = ppaml_checksum(&header, sizeof header, fold, size);
    struct iovec parts[] = {{&header, sizeof header}, {(void *)fold, size}};
    int status = ppaml_write_at(path_of(lane, PPAML_LEDGER_SUFFIX(lane->ledgers)), O_CREAT, 0,
                                parts, PPAML_LENGTH(parts));
    if (status)
        return -status;
    lane->ledgers++;
    lane->blocks_bytes = lane->header->folding.log_start;
    lane->lost_blocks = false;
    return 0;
}

static bool is_gone(struct ppaml_lane_writer *lane, const char *suffix)
{
    return access(path_of(lane, suffix), F_OK) != 0 && errno == ENOENT;
}

bool ppaml_lane_lacks_files(struct ppaml_lane_writer *lane, bool has_ledger)
{
    return lane->lost_blocks || (lane->blocks_bytes && is_gone(lane, PPAML_BLOCKS_SUFFIX)) ||
           (has_ledger && is_gone(lane, PPAML_LEDGER_SUFFIX(lane->ledgers + 1)));
}

int ppaml_lane_restore(struct ppaml_lane_writer *lane)
{
    if (lane->blocks_bytes && is_gone(lane, PPAML_BLOCKS_SUFFIX)) {
        /* The reader sees from their numbers that blocks are missing. */
        lane->blocks_bytes = lane->header->folding.log_start = 0;
        lane->lost_blocks = true;
    }
    return -ppaml_mapping_restore(&lane->mapping, path_of(lane, PPAML_BUFFER_SUFFIX));
}

int ppaml_lane_save_last(struct ppaml_lane_writer *lane, bool may_restore, bool for_other_hosts)
{
    const char *path = path_of(lane, PPAML_BUFFER_SUFFIX);
    int status = may_restore ? ppaml_mapping_restore_copy(&lane->mapping, path) : 0;
    return -status ?: save(lane, for_other_hosts);
}

void ppaml_lane_close(struct ppaml_lane_writer *lane)
{
    ppaml_mapping_close(&lane->mapping);
}
