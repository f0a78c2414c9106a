/* libFuzzer target: any spool, of either version, gives a refusal or an archive. That can be read
 * back, and has the calls that reading the spool itself gives.
 *
 * Random bytes would never get past a checksum, so the input is a list of pieces (a kind, a length
 * and that many bytes) that add to a small sound spool, or harm the file written last. */
#include "analysis/otf2/source.h"
#include "analysis/pass.h"
#include "analysis/spool/source.h"
#include "archive/finish.h"
#include "base/error.h"
#include "base/file.h"
#include "spool/format/journal.h"
#include "spool/run/mapping.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum piece_kind {
    RECORDS,
    BLOCK,
    LANE,
    ENTRY,
    PROCESS,
    LABEL,
    OVERWRITE,
    CUT,
    REMOVE,
    FOLD,
    LEDGER,
    PIECE_KINDS
};

enum {
    PROCESSES_MAX = 3,
    LANES_MAX = 3,
};

struct forge {
    uint16_t version;
    unsigned processes;
    struct ppaml_process_header header;
    struct ppaml_journal journal;
    uint32_t blocks, buffered;
    off_t blocks_bytes;
    struct ppaml_lane_folding folding;
    char path[PATH_MAX + 64]; /* of the file written last */
};

static char top[PATH_MAX], run[PATH_MAX];

static void put(struct forge *forge, off_t offset, const void *bytes, size_t size)
{
    int status =
        ppaml_write_at(forge->path, O_CREAT, offset, &(struct iovec){(void *)bytes, size}, 1);
    assert(status == 0);
}

static void choose_lane_file(struct forge *forge, const char *suffix)
{
    sprintf(forge->path, "%s/" PPAML_SPOOL "/%u.%u%s", run, forge->processes,
            forge->header.lanes - 1, suffix);
}

static void write_process(struct forge *forge)
{
    sprintf(forge->path, "%s/" PPAML_SPOOL "/%u" PPAML_PROCESS_SUFFIX, run, forge->processes);
    forge->header.journal_bytes = forge->journal.bytes.count;
    put(forge, 0, &forge->header, sizeof forge->header);
    put(forge, sizeof forge->header, forge->journal.bytes.items, forge->journal.bytes.count);
}

static void add_records(struct forge *forge, const uint8_t *records, size_t size)
{
    struct ppaml_buffer_header header = {.stamp = PPAML_STAMP(PPAML_BUFFER_MAGIC, header)};
    header.stamp.version = forge->version;
    header.folding = forge->folding;
    choose_lane_file(forge, PPAML_BUFFER_SUFFIX);
    put(forge, (off_t)sizeof header + forge->buffered, records, size);
    forge->buffered += size;
    header.state = forge->blocks * PPAML_STATE_BLOCK + forge->buffered;
    put(forge, 0, &header, sizeof header);
}

static void add_block(struct forge *forge, const uint8_t *records, size_t size)
{
    struct ppaml_block_header block = {.number = forge->blocks++, .size = (uint32_t)size};
    block.crc = ppaml_checksum(&block, sizeof block, records, size);
    add_records(forge, records, 0);
    choose_lane_file(forge, PPAML_BLOCKS_SUFFIX);
    put(forge, forge->blocks_bytes, &block, sizeof block);
    put(forge, forge->blocks_bytes + (off_t)sizeof block, records, size);
    forge->blocks_bytes += (off_t)(sizeof block + size);
}

/* Its first block begins a thread, which then starts the first phase. */
static void add_lane(struct forge *forge)
{
    uint8_t records[PPAML_STEP_BYTES_MAX] = {PPAML_CODE_THREAD_BEGIN};
    uint8_t *end = ppaml_put_number(records + 1, forge->header.threads++);
    end = ppaml_put_halves(ppaml_put_number(end, forge->header.threads), 0);
    *end++ = PPAML_CODE_START;
    end = ppaml_put_number(ppaml_put_number(end, 1), 0);
    forge->header.lanes++;
    forge->blocks = forge->buffered = 0;
    forge->blocks_bytes = 0;
    write_process(forge);
    add_block(forge, records, (size_t)(end - records));
}

static void add_process(struct forge *forge, const uint8_t *odd_facts, size_t size)
{
    struct ppaml_process_facts facts = {.ticks_per_second = 1000000000};
    for (size_t i = 0; i < MIN(size, sizeof facts); i++)
        ((uint8_t *)&facts)[sizeof facts - 1 - i] ^= odd_facts[i];
    forge->processes++;
    forge->header = (struct ppaml_process_header){
        .stamp = PPAML_STAMP(PPAML_PROCESS_MAGIC, forge->header), .pid = 1};
    forge->header.stamp.version = forge->version;
    forge->journal.bytes.count = 0;
    ppaml_journal_add(&forge->journal, PPAML_ENTRY_FACTS, &facts, sizeof facts);
    ppaml_journal_add_counter(&forge->journal, &(struct ppaml_counter_facts){.follows_clock = true},
                              "task-clock", "");
    ppaml_journal_add_text(&forge->journal, PPAML_ENTRY_PHASE, "first");
    ppaml_journal_add_text(&forge->journal, PPAML_ENTRY_PHASE, "second");
    add_lane(forge);
}

static void write_label(struct forge *forge, const uint8_t *text, size_t size)
{
    ppaml_path_join(forge->path, run, PPAML_RUN_FILE);
    put(forge, 0, PPAML_RUN_MAGIC, strlen(PPAML_RUN_MAGIC));
    put(forge, strlen(PPAML_RUN_MAGIC), text, size);
}

/* From here on, lanes have a bounded timeline or one that has ended. */
static void begin_folding(struct forge *forge, uint8_t choice)
{
    struct ppaml_keep_facts keep = {.room = choice & 1 ? 20000 : UINT64_MAX,
                                    .min_duration_ns = choice >> 2};
    ppaml_journal_add(&forge->journal, PPAML_ENTRY_KEEP, &keep, sizeof keep);
    write_process(forge);
    forge->folding =
        (struct ppaml_lane_folding){.is_folded = true, .timeline_blocks = choice >> 1 & 1};
    add_records(forge, &choice, 0);
}

static void add_ledger(struct forge *forge, const uint8_t *fold, size_t size)
{
    struct ppaml_ledger_header header = {.next_block = forge->blocks, .size = size};
    header.crc = ppaml_checksum(&header, sizeof header, fold, size);
    choose_lane_file(forge, PPAML_LEDGER_SUFFIX(forge->blocks));
    put(forge, 0, &header, sizeof header);
    put(forge, sizeof header, fold, size);
}

static void add_piece(struct forge *forge, enum piece_kind kind, const uint8_t *bytes, size_t size)
{
    if (kind == RECORDS) {
        add_records(forge, bytes, size);
    } else if (kind == BLOCK) {
        add_block(forge, bytes, size);
    } else if (kind == LANE && forge->header.lanes < LANES_MAX) {
        add_lane(forge);
    } else if (kind == ENTRY && size) {
        ppaml_journal_add(&forge->journal, bytes[0] % 32, bytes + 1, size - 1);
        write_process(forge);
    } else if (kind == PROCESS && forge->processes < PROCESSES_MAX) {
        add_process(forge, bytes, size);
    } else if (kind == LABEL) {
        write_label(forge, bytes, size);
    } else if (kind == OVERWRITE && size) {
        put(forge, bytes[0], bytes + 1, size - 1);
    } else if (kind == CUT && size) {
        (void)!truncate(forge->path, bytes[0]);
    } else if (kind == REMOVE) {
        unlink(forge->path);
    } else if (kind == FOLD && size) {
        begin_folding(forge, bytes[0]);
    } else if (kind == LEDGER) {
        add_ledger(forge, bytes, size);
    }
}

static void forge_spool(const uint8_t *data, size_t size)
{
    struct forge forge = {.version = size % 2 + 1};
    ppaml_path_join(forge.path, run, PPAML_SPOOL);
    int status = ppaml_folder_make(forge.path);
    assert(status == 0);
    add_process(&forge, data, 0);
    for (size_t at = 2, length; at <= size; at += length + 2) {
        length = MIN(data[at - 1], size - at);
        add_piece(&forge, data[at - 2] % PIECE_KINDS, data + at, length);
    }
    ppaml_journal_free(&forge.journal);
}

static void must_succeed(int status)
{
    if (status) {
        fprintf(stderr, "%s\n", ppaml_last_error());
        abort();
    }
}

/* Gives the calls in an open trace, and closes it. */
static uint64_t count_calls(struct ppaml_trace *trace)
{
    must_succeed(ppaml_pass_run(&(struct ppaml_pass){.in_order = true}, trace));
    uint64_t calls = trace->found.calls;
    ppaml_trace_close(trace);
    return calls;
}

static void remove_top(void)
{
    ppaml_folder_remove(top);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    ppaml_path_join(top, getenv("TMPDIR") ?: "/tmp", "ppaml-fuzz-XXXXXX");
    if (!mkdtemp(top))
        must_succeed(ppaml_fail_path(errno, "make", top));
    ppaml_path_join(run, top, "run");
    return atexit(remove_top);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    forge_spool(data, size);
    struct ppaml_trace trace;
    int status = ppaml_trace_open_spool(&trace, run, NULL, NULL);
    if (status != -ENODATA && status != -EBADMSG && status != -ENOTSUP) {
        must_succeed(status);
        uint64_t calls = count_calls(&trace);
        must_succeed(ppaml_finish_run(&(struct ppaml_finish){0}, run));
        must_succeed(ppaml_trace_open_archive(&trace, run));
        assert(count_calls(&trace) == calls);
    }
    ppaml_folder_remove(run);
    return 0;
}
