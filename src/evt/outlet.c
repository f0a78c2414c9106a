#include "evt/outlet.h"

#include "base/shield.h"
#include "evt/format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CHUNKS_WORTH_A_HELPER = 2
};

static bool allocate(struct ppaml_outlet *outlet, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!outlet->chunks[i] &&
            !(outlet->chunks[i] = malloc(PPAML_EVT_CHUNK_BYTES + PPAML_OUTLET_MARGIN)))
            return false;
    return true;
}

int ppaml_outlet_open(struct ppaml_outlet *outlet, const char *path)
{
    outlet->sent = outlet->turn = 0;
    if (!allocate(outlet, 1)) {
        outlet->failure = ENOMEM;
        return ENOMEM;
    }
    outlet->fd = TEMP_FAILURE_RETRY(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    outlet->failure = outlet->fd < 0 ? errno : 0;
    return outlet->failure;
}

static void write_chunk(struct ppaml_outlet *outlet, const uint8_t *bytes, size_t size)
{
    while (size && !outlet->failure) {
        ssize_t written = TEMP_FAILURE_RETRY(write(outlet->fd, bytes, size));
        if (written <= 0) {
            outlet->failure = written ? errno : ENOSPC;
            return;
        }
        bytes += written;
        size -= (size_t)written;
    }
}

static void *help(void *argument)
{
    struct ppaml_outlet *outlet = argument;
    for (size_t turn = 0;; turn = (turn + 1) % PPAML_OUTLET_CHUNKS) {
        TEMP_FAILURE_RETRY(sem_wait(&outlet->full));
        if (!outlet->sizes[turn])
            return NULL;
        write_chunk(outlet, outlet->chunks[turn], outlet->sizes[turn]);
        sem_post(&outlet->empty);
    }
}

/* If it cannot be had, the caller goes on alone. */
static void start_helper(struct ppaml_outlet *outlet)
{
    if (!allocate(outlet, PPAML_OUTLET_CHUNKS))
        return;
    sem_init(&outlet->full, 0, 0);
    sem_init(&outlet->empty, 0, PPAML_OUTLET_CHUNKS - 1);
    /* It inherits the blocked signals, so none of the program's handlers runs on it. */
    struct ppaml_shield shield;
    ppaml_shield_raise(&shield, PPAML_SHIELD_ALL);
    outlet->has_helper = pthread_create(&outlet->helper, NULL, help, outlet) == 0;
    ppaml_shield_lower(&shield);
}

static void send_bytes(struct ppaml_outlet *outlet, size_t size)
{
    if (!outlet->has_helper) {
        write_chunk(outlet, ppaml_outlet_chunk(outlet), size);
        return;
    }
    outlet->sizes[outlet->turn] = size;
    outlet->turn = (outlet->turn + 1) % PPAML_OUTLET_CHUNKS;
    sem_post(&outlet->full);
    if (size)
        TEMP_FAILURE_RETRY(sem_wait(&outlet->empty));
}

void ppaml_outlet_send(struct ppaml_outlet *outlet)
{
    if (++outlet->sent == CHUNKS_WORTH_A_HELPER && outlet->has_spare_core)
        start_helper(outlet);
    send_bytes(outlet, PPAML_EVT_CHUNK_BYTES);
}

int ppaml_outlet_close(struct ppaml_outlet *outlet, size_t size)
{
    send_bytes(outlet, size);
    if (outlet->has_helper) {
        send_bytes(outlet, 0);
        pthread_join(outlet->helper, NULL);
        sem_destroy(&outlet->full);
        sem_destroy(&outlet->empty);
        outlet->has_helper = false;
    }
    /* NFS tells of a full disk only now. */
    int closed = close(outlet->fd) == 0 || errno == EINTR ? 0 : errno;
    return outlet->failure ?: closed;
}

void ppaml_outlet_free(struct ppaml_outlet *outlet)
{
    for (size_t i = 0; i < PPAML_OUTLET_CHUNKS; i++)
        free(outlet->chunks[i]);
}
