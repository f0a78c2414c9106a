/* The single calls behind the timeline's merged bars, packed in chunks of one thread each. When
 * there are too many, the chunks around each phase's slowest calls and at each thread's end stay.
 */
#ifndef PPAML_OUTPUT_HTML_SINGLES_H
#define PPAML_OUTPUT_HTML_SINGLES_H

#include "analysis/consumer.h"
#include "base/packing.h"

#include <stdatomic.h>

enum {
    PPAML_PAGE_SLOWEST = 5 /* of each phase */
};

/* The columns of a chunk. page/singles.js describes them. */
enum {
    PPAML_CHUNK_KINDS,
    PPAML_CHUNK_PHASES,
    PPAML_CHUNK_TIMES,
    PPAML_CHUNK_COUNTS,
    PPAML_CHUNK_COLUMNS
};

/* It has every call of its thread that reaches into its time: those that end in it, and then those
 * that end later. */
struct ppaml_chunk {
    uint32_t thread, calls, own_calls;
    uint64_t serial;
    int64_t from_ns, to_ns, latest_ns;
    double worth;
    PPAML_ARRAY(uint8_t) columns[PPAML_CHUNK_COLUMNS];
};

struct ppaml_chunks {
    struct ppaml_chunk *items;
    size_t count, capacity;
};

/* Set the first two, and zero the rest. */
struct ppaml_singles {
    const struct ppaml_trace *trace;
    size_t chunk_calls;
    _Atomic size_t bytes; /* of all workers' chunks */
    struct ppaml_chunks chunks;
};

/* One worker's. Set the first, and zero the rest. Those that give an int give 0, or -ENOMEM with a
 * message. */
struct ppaml_singles_packer {
    struct ppaml_singles *singles;
    struct ppaml_chunks held; /* by serial */
    struct ppaml_chunk open;
    size_t bytes;
    struct ppaml_slow_places *slow; /* by phase */
};

void ppaml_singles_begin_thread(struct ppaml_singles_packer *packer, uint32_t thread);

/* `first_serial` is that of the open chunk when the call started. */
int ppaml_singles_add(struct ppaml_singles_packer *packer, const struct ppaml_call *call,
                      size_t row, uint64_t first_serial);

/* Unless they are `needed`, the thread's chunks are dropped. */
int ppaml_singles_end_thread(struct ppaml_singles_packer *packer, bool needed);

/* Hands its chunks over, and frees it. */
int ppaml_singles_merge(struct ppaml_singles_packer *packer);

/* The worthiest first. */
void ppaml_chunks_sort(struct ppaml_chunks *chunks);
void ppaml_chunks_free(struct ppaml_chunks *chunks);

#endif
