/* The chunks of timeline that a process keeps, over all its threads. When they outgrow the room,
 * the newest half stays, and of the others those of least worth go first.
 *
 * A recording process's shelf is one file of equal slots, and is async-signal-safe. A reader's also
 * has chunks in memory, and is for one thread. */
#ifndef PPAML_CALLS_SHELF_H
#define PPAML_CALLS_SHELF_H

#include "base/array.h"
#include "spool/format/files.h"
#include "spool/run/budget.h"

/* A chunk is known by its lane and first serial. */
struct ppaml_chunk {
    struct ppaml_chunk_header header;
    uint64_t cost; /* its bytes here and in the archive */
    uint64_t last_ns;
    float worth;
    uint32_t slot;
    uint8_t *bytes; /* or NULL, if it is in the slot */
};

struct ppaml_shelf_entry {
    struct ppaml_chunk chunk;
    uint32_t next; /* the next newer entry or the next free one, plus 1 */
    bool is_used, is_being_written;
};

/* The caller sets what comes before `lock`, and zeroes the rest. */
struct ppaml_shelf {
    const char *path;
    uint64_t room; /* UINT64_MAX: nothing goes */
    uint32_t slot_bytes;
    struct ppaml_budget *budget; /* NULL for a reader's */

    atomic_flag lock;
    PPAML_ARRAY(struct ppaml_shelf_entry) entries;
    uint32_t oldest, newest, first_free; /* each plus 1 */
    uint64_t used;
    struct ppaml_allowance allowance;
    _Atomic int refusal; /* why it takes no more: an errno, or PPAML_DROPPED_AT_MAX_SIZE */
};

/* For a process that keeps so much. */
uint32_t ppaml_shelf_slot_bytes(uint64_t room);

void ppaml_shelf_free(struct ppaml_shelf *shelf);

/* Gives the chunk's entry, or -1 if it is not kept. With no `bytes` it is already in its slot. */
int64_t ppaml_shelf_put(struct ppaml_shelf *shelf, struct ppaml_chunk chunk, const uint8_t *bytes);

/* Hold the lock for as long as the result of ppaml_shelf_find is used. */
void ppaml_shelf_lock(struct ppaml_shelf *shelf);
void ppaml_shelf_unlock(struct ppaml_shelf *shelf);

/* NULL if the chunk has gone since it was put into that entry. */
struct ppaml_chunk *ppaml_shelf_find(const struct ppaml_shelf *shelf, uint32_t entry, uint32_t lane,
                                     uint64_t first_serial);

/* For a reader's: the chunk takes no room from now on, since nothing will ask for it. */
void ppaml_shelf_disown(struct ppaml_shelf *shelf, struct ppaml_chunk *chunk);

/* For a reader's: puts the chunks in order of time, and lets go of those that exceed `room`. */
void ppaml_shelf_trim(struct ppaml_shelf *shelf, uint64_t room);

/* Reads a chunk's slot into `bytes`, or only checks its header if that is NULL. False if the slot
 * has been reused or is damaged. */
bool ppaml_chunk_read(int fd, uint32_t slot_bytes, const struct ppaml_chunk *chunk, uint8_t *bytes);

/* Whether the slot holds no chunk at all. One that was written never does, unless its file was
 * removed. */
bool ppaml_slot_is_empty(int fd, uint32_t slot_bytes, uint32_t slot);

#endif
