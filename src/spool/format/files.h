/* The names and headers of the spool's files, which doc/spool-format.md specifies. */
#ifndef PPAML_SPOOL_FILES_H
#define PPAML_SPOOL_FILES_H

#include "base/clock.h"
#include "spool/format/records.h"

#include <stdatomic.h>

/* The version that is written. Every earlier one is read. */
#define PPAML_SPOOL_VERSION 2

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
#define PPAML_LEDGER_SUFFIX(turn) ((turn) % 2 ? ".ledger1" : ".ledger0")
#define PPAML_SHELF_SUFFIX ".shelf"
#define PPAML_TOLD_FILE PPAML_SPOOL "/told"

#define PPAML_RUN_MAGIC "ppamltracer spool "
#define PPAML_PROCESS_MAGIC "PPAMLPRO"
#define PPAML_BUFFER_MAGIC "PPAMLBUF"

enum {
    PPAML_BYTE_ORDER = 0x0102,
    PPAML_PROCESS_NAME_MAX = 64,
    PPAML_BUFFER_BYTES = 64 * 1024,
    PPAML_BUFFER_BYTES_MAX = 1024 * 1024,
    /* A process's later threads share the archive's locations with ended ones of their lane. */
    PPAML_OWN_LOCATIONS = 1000,
    PPAML_NO_RANK = -1,
    PPAML_DROPPED_AT_MAX_SIZE = -1, /* any other cause is an errno */
};

struct ppaml_file_stamp {
    char magic[8];
    uint16_t version, byte_order;
    uint32_t header_bytes; /* a later release may add fields */
};

#define PPAML_STAMP(magic, header)                                   \
    {                                                                \
        magic, PPAML_SPOOL_VERSION, PPAML_BYTE_ORDER, sizeof(header) \
    }

/* ---- A process file: this header, kept mapped, then the journal ---- */

/* A forked child or a worker may well end without a seal, or make no call. */
enum ppaml_birth {
    PPAML_BORN_BY_ITSELF,
    PPAML_BORN_BY_FORK,
    PPAML_BORN_A_WORKER,
    PPAML_BORN_A_DAEMON, /* by fork, and it has left its session */
};

struct ppaml_process_header {
    struct ppaml_file_stamp stamp;
    uint64_t started_ns; /* wall time */
    uint32_t pid;
    _Atomic uint32_t birth, threads, lanes;
    _Atomic uint64_t journal_bytes; /* raised once an entry is whole */
    _Atomic uint64_t dropped;       /* by threads that have no lane */
    _Atomic uint64_t interrupting;
    _Atomic int32_t drop_cause;
    _Atomic uint32_t sealed;
    struct ppaml_clock_reading sealed_at; /* with no seal: when `record` saw the process die */
    /* Not in version 1: */
    _Atomic uint64_t refused; /* names, marks and tags */
    uint64_t cpu_ns,
        traced_cpu_ns; /* at the seal: of the process, and of its threads that traced */
};

#define PPAML_PROCESS_HEADER_BYTES_MIN offsetof(struct ppaml_process_header, refused)

/* Whether the process was started by another one of the run. */
static inline bool ppaml_process_is_child(const struct ppaml_process_header *header)
{
    return header->birth != PPAML_BORN_BY_ITSELF;
}

static inline bool ppaml_process_was_forked(const struct ppaml_process_header *header)
{
    return header->birth == PPAML_BORN_BY_FORK || header->birth == PPAML_BORN_A_DAEMON;
}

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
    PPAML_ENTRY_FURTHER_COSTS,
    PPAML_ENTRY_CLOCK_ORDER,
    PPAML_ENTRY_INCLUDE, /* the setting */
    PPAML_ENTRY_EXCLUDE,
    PPAML_ENTRY_KEEP,
    PPAML_ENTRY_AMOUNT,       /* the next amount's name */
    PPAML_ENTRY_VALUE,        /* the next value's */
    PPAML_ENTRY_MARK,         /* ppaml_mark_facts, then the text */
    PPAML_ENTRY_TAG,          /* the key, then the value */
    PPAML_ENTRY_ORIGIN,       /* ppaml_origin_facts, then the file */
    PPAML_ENTRY_COMMUNICATOR, /* the next communicator's name */
    PPAML_ENTRY_AUTOMATIC,    /* the next phase's name, which a marked phase may have too */
};

/* Each kind of name is numbered in the order of its entries; the two kinds of phase together. */
enum ppaml_name_kind {
    PPAML_NAME_PHASE,
    PPAML_NAME_AUTOMATIC, /* a phase with an origin */
    PPAML_NAME_AMOUNT,
    PPAML_NAME_VALUE,
    PPAML_NAME_COMMUNICATOR,
    PPAML_NAME_KINDS
};

static inline bool ppaml_name_is_of_phase(unsigned kind)
{
    return kind == PPAML_NAME_PHASE || kind == PPAML_NAME_AUTOMATIC;
}

/* A communicator's name: a key that all its ranks share, the process's rank, the size, and the key
 * of its parent or 0. */
#define PPAML_COMMUNICATOR_FORMAT "%llx %u %u %llx"
enum {
    PPAML_KEY_OF_SELF = 1
};

struct ppaml_origin_facts {
    uint64_t phase;
    uint32_t role, line;
};

struct ppaml_mark_facts {
    uint64_t ticks;
    uint64_t pid; /* a forked child's journal has its parent's marks too */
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

/* What a size adds to a start, and what a transition costs that is left out. */
struct ppaml_further_costs {
    double size_ns, skip_ns;
};

/* The calls that are left out are taken to come through the binding of the process's first phase.
 */
static inline double ppaml_skip_ns(const struct ppaml_further_costs *costs, double first_binding_ns)
{
    return costs->skip_ns + first_binding_ns / 2;
}

/* How much of its timeline a process keeps. */
struct ppaml_keep_facts {
    uint64_t room; /* in bytes; UINT64_MAX for all */
    uint64_t min_duration_ns;
    uint32_t slot_bytes, unused; /* of its shelf */
};

/* Whether its lanes are folded from the start. */
static inline bool ppaml_keep_is_bounded(const struct ppaml_keep_facts *keep)
{
    return keep->room != UINT64_MAX || keep->min_duration_ns;
}

struct ppaml_binding_cost {
    uint64_t phase;
    double call_ns;
};

/* One moment, on this process's clock and on that of the lowest rank that traces. */
struct ppaml_clock_offset {
    uint64_t ticks, reference_ticks, error_ns;
};

/* ---- A lane: a buffer file, kept mapped, and a file of the blocks that filled it before ---- */

/* A folded lane keeps its first `timeline_blocks`. The later ones are a log, which begins at
 * `log_start` in the file of blocks, and is written over after each ledger. */
struct ppaml_lane_folding {
    uint32_t is_folded, timeline_blocks;
    uint64_t log_start;
    uint64_t first_thread; /* its index */
};

struct ppaml_buffer_header {
    struct ppaml_file_stamp stamp;
    /* Publishes the records. Stored with release; lane_reader.c loads it with acquire. */
    _Atomic uint64_t state;
    uint64_t dropped, paused_calls, deep_calls;
    struct ppaml_clock_reading latest;
    struct ppaml_lane_folding folding; /* not in version 1 */
    uint8_t records[];
};

/* With `throttle`, the file goes on past PPAML_BUFFER_BYTES with these. */
struct ppaml_throttle_slot {
    uint32_t thread, phase;
    _Atomic uint64_t calls; /* that were only counted */
};

enum {
    PPAML_THROTTLE_SLOTS = 2048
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

/* ---- What a bounded run has besides ---- */

/* A lane's two ledger files are written in turn. Each has this, and then the lane's fold. */
struct ppaml_ledger_header {
    uint32_t crc;        /* of the rest of this header, and the fold */
    uint32_t next_block; /* the first that it does not hold */
    uint64_t size;
};

/* Each slot of a process's shelf has this, and then the events. */
struct ppaml_chunk_header {
    uint32_t crc; /* of the rest of this header, and the events */
    uint32_t lane;
    uint64_t first_serial;
    uint32_t size, events;
};

enum {
    PPAML_SLOT_BYTES_MIN = 1024,
    PPAML_SLOT_BYTES_MAX = 64 * 1024
};

/* For entries, blocks, ledgers and chunks, whose headers begin with the checksum. */
uint32_t ppaml_checksum(const void *header, size_t header_size, const void *payload, size_t size);

/* NULL if a file of `file_size` bytes that begins with `stamp` can be read, else why not. */
const char *ppaml_stamp_problem(const struct ppaml_file_stamp *stamp, size_t file_size,
                                const char *magic, size_t header_size);

#endif
