/* The spool's bytes. They are a stored format, specified in doc/spool-format.md. */
#ifndef PPAML_SPOOL_FILES_H
#define PPAML_SPOOL_FILES_H

#include "base/clock.h"

#include <endian.h>
#include <stdatomic.h>
#include <string.h>

#define PPAML_SPOOL_VERSION 1

/* Names in a trace's folder */
#define PPAML_LOCK_FILE ".ppaml-lock"
#define PPAML_SPOOL "spool"
#define PPAML_SPOOL_SPENT "spool.spent"
#define PPAML_SPOOL_DAMAGED "spool.damaged"
#define PPAML_RUN_FILE PPAML_SPOOL "/run"
#define PPAML_LIVE_FOLDER PPAML_SPOOL "/live"
#define PPAML_STAGING_FOLDER PPAML_SPOOL "/staging"
#define PPAML_PROCESS_SUFFIX ".process"
#define PPAML_BUFFER_SUFFIX ".buffer"
#define PPAML_BLOCKS_SUFFIX ".blocks"

#define PPAML_RUN_MAGIC "ppamltracer spool "
#define PPAML_PROCESS_MAGIC "PPAMLPRO"
#define PPAML_BUFFER_MAGIC "PPAMLBUF"

enum {
    PPAML_BYTE_ORDER = 0x0102,
    PPAML_PROCESS_NAME_MAX = 64,
    PPAML_NAME_MAX = 16384, /* of a phase or a thread */
    PPAML_SPOOL_COUNTERS_MAX = 32,
    PPAML_BUFFER_BYTES = 64 * 1024,
    PPAML_BUFFER_BYTES_MAX = 1024 * 1024,
    PPAML_NO_RANK = -1,
    PPAML_DROPPED_AT_MAX_SIZE = -1, /* any other cause is an errno */
};

struct ppaml_file_stamp {
    char magic[8];
    uint16_t version, byte_order;
    uint32_t header_bytes;
};

#define PPAML_STAMP(magic, header)                                   \
    {                                                                \
        magic, PPAML_SPOOL_VERSION, PPAML_BYTE_ORDER, sizeof(header) \
    }

/* ---- A process file: this header, kept mapped, then the journal ---- */

/* For all but the first, it is normal to end without a seal, and to make no call. */
enum ppaml_birth {
    PPAML_BORN_BY_ITSELF,
    PPAML_BORN_BY_FORK,
    PPAML_BORN_A_WORKER,
};

struct ppaml_process_header {
    struct ppaml_file_stamp stamp;
    uint64_t started_ns; /* wall time */
    uint32_t pid, birth;
    _Atomic uint32_t threads, lanes;
    _Atomic uint64_t journal_bytes; /* raised once an entry is whole */
    _Atomic uint64_t dropped;       /* by threads that have no lane */
    _Atomic uint64_t interrupting;
    _Atomic int32_t drop_cause;
    _Atomic uint32_t sealed;
    struct ppaml_clock_reading sealed_at;
};

struct ppaml_entry_header {
    uint32_t crc; /* of the rest of this header, and the payload */
    uint32_t kind, size;
};

enum ppaml_entry_kind {
    PPAML_ENTRY_FACTS = 1,
    PPAML_ENTRY_HOST,
    PPAML_ENTRY_COMMAND,
    PPAML_ENTRY_CPU,
    PPAML_ENTRY_CLOCK,
    PPAML_ENTRY_CLOCK_DOMAIN, /* equal for processes whose ticks can be compared */
    PPAML_ENTRY_EVENTS,
    PPAML_ENTRY_EVENTS_PROBLEM,
    PPAML_ENTRY_COUNTER, /* ppaml_counter_facts, then the name and the description */
    PPAML_ENTRY_PHASE,   /* the next phase's name */
    PPAML_ENTRY_EXCLUDED,
    PPAML_ENTRY_CLOCK_OFFSET,
    PPAML_ENTRY_BINDING_COST,
};

struct ppaml_process_facts {
    struct ppaml_clock_reading first;
    uint64_t ticks_per_second;
    uint64_t max_depth;
    double transition_ns;
    int32_t rank, ranks;
};

struct ppaml_counter_facts {
    double per_transition;
    uint32_t in_nanoseconds, follows_clock;
};

struct ppaml_binding_cost {
    uint64_t phase;
    double call_ns;
};

/* One moment, on this process's clock and on that of the lowest rank that traces. */
struct ppaml_clock_offset {
    uint64_t ticks, reference_ticks, error_ns;
};

/* ---- A lane: a buffer file, kept mapped, and a file of the blocks that filled it before ---- */

struct ppaml_buffer_header {
    struct ppaml_file_stamp stamp;
    /* Publishes the records before it: stored with release, loaded by lane_reader.c with acquire.
     */
    _Atomic uint64_t state;
    uint64_t dropped, paused_calls, deep_calls;
    struct ppaml_clock_reading latest;
    uint8_t records[];
};

/* The state is one word, so that a kill finds it either before or after any change: the bytes
 * used, the OTF2 events that they will make, and the number of blocks written. */
#define PPAML_STATE_EVENT (UINT64_C(1) << 20)
#define PPAML_STATE_BLOCK (UINT64_C(1) << 38)

PPAML_INLINE uint32_t ppaml_state_used(uint64_t state)
{
    return (uint32_t)(state % PPAML_STATE_EVENT);
}

PPAML_INLINE uint32_t ppaml_state_events(uint64_t state)
{
    return (uint32_t)(state % PPAML_STATE_BLOCK / PPAML_STATE_EVENT);
}

PPAML_INLINE uint32_t ppaml_state_blocks(uint64_t state)
{
    return (uint32_t)(state / PPAML_STATE_BLOCK);
}

struct ppaml_block_header {
    uint32_t crc; /* of the rest of this header, and the records */
    uint32_t number, size, unused;
    struct ppaml_clock_reading written_at;
};

/* ---- Records ---- */

/* A short transition is one byte (phase << 2 | stop << 1 | wide), then the ticks since the previous
 * record in one byte, or in three if wide. Higher first bytes are the codes below. */
enum {
    PPAML_SHORT_WIDE = 1,
    PPAML_SHORT_STOP = 2,
    PPAML_SHORT_PHASE_SHIFT = 2,
    PPAML_SHORT_PHASES = 60,
    PPAML_SHORT_TICKS = 1 << 24,
};

/* `ticks` is the time since the previous record that has one. */
enum ppaml_record_code {
    PPAML_RECORD_START = PPAML_SHORT_PHASES << PPAML_SHORT_PHASE_SHIFT, /* ticks, phase */
    PPAML_RECORD_STOP,                                                  /* ticks, phase */
    PPAML_RECORD_SIZED_START,  /* ticks, phase, the size's low and high halves */
    PPAML_RECORD_OWN,          /* ticks: they and their counts were the tracer's */
    PPAML_RECORD_PAUSE,        /* ticks */
    PPAML_RECORD_RESUME,       /* ticks */
    PPAML_RECORD_THREAD_END,   /* ticks */
    PPAML_RECORD_COUNTS,       /* mask, then each one's rise, as of the next record with ticks */
    PPAML_RECORD_THREAD_BEGIN, /* index, tid, the clock's low and high halves */
    PPAML_RECORD_THREAD_NAME,  /* length, bytes */
    PPAML_RECORD_NO_COUNTERS,  /* length, bytes: why there are none from here on */
    PPAML_RECORD_HIDDEN,       /* phase, count: open calls that were left out */
    PPAML_RECORD_GAP,          /* transitions were dropped here */
};

enum {
    /* Counts and the record that they belong to, with the bytes that a number's store overshoots.
     */
    PPAML_STEP_BYTES_MAX = 8 * (PPAML_SPOOL_COUNTERS_MAX + 10)
};

/* A number below 2^61 takes 1 to 8 bytes, their count less one in the low three bits. There is no
 * branch, so a transition runs the same instructions whatever it stores. Touches 8 bytes. */
PPAML_INLINE uint8_t *ppaml_put_number(uint8_t *at, uint64_t number)
{
    uint64_t word = number << 3;
    unsigned extra = (unsigned)(63 - __builtin_clzll(word | 1)) / 8;
    word = htole64(word | extra);
    memcpy(at, &word, sizeof word);
    return at + 1 + extra;
}

PPAML_INLINE uint64_t ppaml_take_number(const uint8_t **at)
{
    uint64_t word;
    memcpy(&word, *at, sizeof word);
    word = le64toh(word);
    unsigned extra = word & 7;
    *at += 1 + extra;
    return (word & UINT64_MAX >> (56 - 8 * extra)) >> 3;
}

/* Gives a short transition's ticks. */
PPAML_INLINE uint32_t ppaml_take_short(const uint8_t **at)
{
    const uint8_t *record = *at;
    if (PPAML_UNLIKELY(record[0] & PPAML_SHORT_WIDE)) {
        *at += 4;
        return record[1] | (uint32_t)record[2] << 8 | (uint32_t)record[3] << 16;
    }
    *at += 2;
    return record[1];
}

PPAML_INLINE uint8_t *ppaml_put_halves(uint8_t *at, uint64_t number)
{
    return ppaml_put_number(ppaml_put_number(at, number & UINT32_MAX), number >> 32);
}

PPAML_INLINE uint64_t ppaml_take_halves(const uint8_t **at)
{
    uint64_t low = ppaml_take_number(at);
    return low | ppaml_take_number(at) << 32;
}

/* For entries and blocks, whose headers begin with the checksum. */
uint32_t ppaml_checksum(const void *header, size_t header_size, const void *payload, size_t size);

/* NULL if a file of `file_size` bytes that begins with `stamp` can be read, else why not. */
const char *ppaml_stamp_problem(const struct ppaml_file_stamp *stamp, size_t file_size,
                                const char *magic, size_t header_size);

#endif
