/* Writes a file chunk by chunk. With a spare core, a thread of its own does the writing while the
 * next chunks are filled. Functions give 0 or an errno. */
#ifndef PPAML_EVT_OUTLET_H
#define PPAML_EVT_OUTLET_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PPAML_OUTLET_CHUNKS = 4,
    PPAML_OUTLET_MARGIN = 16 /* the bytes past a chunk's end that may be stored to */
};

/* Zero-initialise, and set the first. It serves one file after another. */
struct ppaml_outlet {
    bool has_spare_core;
    int fd;
    _Atomic int failure; /* the file's first; nothing is written after it */
    uint8_t *chunks[PPAML_OUTLET_CHUNKS];
    size_t sent; /* chunks of this file */
    size_t turn; /* the chunk being filled */
    bool has_helper;
    pthread_t helper;
    sem_t full, empty;
    size_t sizes[PPAML_OUTLET_CHUNKS]; /* 0 tells the helper to end */
};

/* If it fails, there is nothing to close. */
int ppaml_outlet_open(struct ppaml_outlet *outlet, const char *path);

static inline uint8_t *ppaml_outlet_chunk(const struct ppaml_outlet *outlet)
{
    return outlet->chunks[outlet->turn];
}

/* Sends the chunk in hand, which is full, and makes another ready. */
void ppaml_outlet_send(struct ppaml_outlet *outlet);

/* Sends so many bytes of the chunk in hand as the last. */
int ppaml_outlet_close(struct ppaml_outlet *outlet, size_t size);

void ppaml_outlet_free(struct ppaml_outlet *outlet);

#endif
