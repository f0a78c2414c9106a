/* Reads a lane's records block by block, even while its thread goes on writing. */
#ifndef PPAML_SPOOL_LANE_READER_H
#define PPAML_SPOOL_LANE_READER_H

#include "spool/format/files.h"

enum ppaml_lane_file {
    PPAML_LANE_BUFFER,
    PPAML_LANE_BLOCKS,
    PPAML_LANE_FILES
};

/* A lane at one moment. A reader goes no further, so all the phases and threads that it meets are
 * in a process file read after that moment. */
struct ppaml_lane_extent {
    const char *stem; /* the process file's path without its suffix */
    uint32_t number;
    unsigned version;
    const char *buffer_problem; /* or NULL; then only the blocks can be read */
    bool beginning;             /* a thread may have taken its index, and not yet published it */
    bool throttles;
    uint64_t state, bytes;
    uint64_t dropped, paused_calls, deep_calls;
    struct ppaml_clock_reading latest;
    struct ppaml_lane_folding folding;
    int pins[PPAML_LANE_FILES]; /* descriptors, or -1 */

    /* Only in a process that has more than PPAML_OWN_LOCATIONS threads: */
    uint64_t first_thread;
    uint32_t location; /* within the process, if the first thread has none of its own */
};

/* Keeps `stem`. Gives 0, -ENOENT for a lane that was never used, or another negative errno with a
 * message. */
int ppaml_lane_measure(struct ppaml_lane_extent *extent, const char *stem, uint32_t number);

/* Gives each slot that has calls to `take`, which gives false without memory. Gives 0, or a
 * negative errno with a message. */
int ppaml_lane_read_throttled(const struct ppaml_lane_extent *extent,
                              bool (*take)(void *context, const struct ppaml_throttle_slot *slot),
                              void *context);

/* For a lane whose thread may have gone on. Only its state changes. */
void ppaml_lane_measure_again(struct ppaml_lane_extent *extent);

/* Reads the newest sound ledger that holds more than so many blocks. *bytes is to be freed, and is
 * NULL if there is none. Gives 0, or a negative errno with a message. */
int ppaml_lane_read_ledger(const struct ppaml_lane_extent *extent, uint32_t blocks,
                           struct ppaml_ledger_header *header, uint8_t **bytes);

/* Holds the lane's files open, as far as descriptors can be spared, so that it stays readable if
 * the run is finished meanwhile. */
void ppaml_lane_pin(struct ppaml_lane_extent *extent);
void ppaml_lane_unpin(struct ppaml_lane_extent *extent);

/* Removes the lane's blocks from a run whose spool has been set aside as spent. */
void ppaml_lane_remove_spent(const struct ppaml_lane_extent *extent, const char *folder);

/* No lane from this number on has a file. It lists the whole spool, and gives 0 if it cannot. */
uint64_t ppaml_lanes_end(const char *stem);

struct ppaml_lane_reader {
    /* The block that was read last. PPAML_STEP_BYTES_MAX more bytes may be read past its end. */
    uint8_t *records;
    size_t size;
    char damage[160]; /* the first file that kept something from being read, and why; or "" */
    bool was_stopped; /* by damage, before the lane's end */

    const struct ppaml_lane_extent *extent;
    int blocks_fd;
    uint64_t offset; /* in the file of blocks */
    uint32_t next_block;
    bool records_were_given;
    size_t capacity;
};

void ppaml_lane_reader_open(struct ppaml_lane_reader *reader,
                            const struct ppaml_lane_extent *extent);

/* Before the first block: passes over as many as can be decoded without. */
void ppaml_lane_reader_skip_to_end(struct ppaml_lane_reader *reader);

/* Gives 1 for a block, 0 at the end or at damage, or a negative errno with a message. If a clean-up
 * has removed the earliest blocks, that is damage, but the later ones are given. */
int ppaml_lane_reader_next(struct ppaml_lane_reader *reader);

void ppaml_lane_reader_close(struct ppaml_lane_reader *reader);

#endif
