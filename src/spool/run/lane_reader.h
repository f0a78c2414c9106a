/* Reads a lane's records block by block, even while its thread goes on writing. */
#ifndef PPAML_SPOOL_LANE_READER_H
#define PPAML_SPOOL_LANE_READER_H

#include "spool/format/files.h"

#include <limits.h>

/* A lane at one moment. A reader goes no further, so all the phases and threads that it meets are
 * in a process file read after that moment. */
struct ppaml_lane_extent {
    uint32_t number;
    const char *buffer_problem; /* or NULL; then only the blocks can be read */
    bool beginning;             /* a thread may have taken its index, and not yet published it */
    uint64_t state, bytes;
    uint64_t dropped, paused_calls, deep_calls;
    struct ppaml_clock_reading latest;
};

/* `stem` is the process file's path without its suffix. Gives 0, -ENOENT for a lane that was never
 * used, or another negative errno with a message. */
int ppaml_lane_measure(struct ppaml_lane_extent *extent, const char *stem, uint32_t number);

/* No lane from this number on has a file. It lists the whole spool, and gives 0 if it cannot. */
uint64_t ppaml_lanes_end(const char *stem);

struct ppaml_lane_reader {
    /* The block that was read last. PPAML_STEP_BYTES_MAX more bytes may be read past its end. */
    uint8_t *records;
    size_t size;
    const char *damage; /* what ended the reading early, or NULL; it is about `path` */
    char path[PATH_MAX];

    const struct ppaml_lane_extent *extent;
    const char *stem;
    int blocks_fd;
    uint32_t next_block;
    size_t capacity;
};

void ppaml_lane_reader_open(struct ppaml_lane_reader *reader, const char *stem,
                            const struct ppaml_lane_extent *extent);

/* Gives 1 for a block, 0 at the end or at damage, or a negative errno with a message. */
int ppaml_lane_reader_next(struct ppaml_lane_reader *reader);

void ppaml_lane_reader_close(struct ppaml_lane_reader *reader);

#endif
