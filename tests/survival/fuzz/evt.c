/* libFuzzer target: the decoder of event files takes any bytes. It stays within its memory, and
 * gives no more events than the file could hold.
 *
 * The input is a byte for the size of a chunk, and then the file. */
#include "evt/reader.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    int fd = memfd_create("events", 0);
    ssize_t written = write(fd, data + 1, size - 1);
    assert(written == (ssize_t)size - 1);
    struct ppaml_evt_reader *reader = ppaml_evt_reader_new(fd, 16 + 8 * (size_t)data[0]);
    unsigned code;
    for (size_t events = 1;
         (code = ppaml_evt_next(reader)) != PPAML_EVT_END_OF_FILE && code != PPAML_EVT_CORRUPT;
         events++) {
        assert(code >= PPAML_EVT_FLUSH && code <= UINT8_MAX && events <= size / 2);
        assert(reader->at <= reader->end && reader->attribute_count <= PPAML_EVT_FIELDS_MAX);
        assert(code != PPAML_EVT_METRIC || reader->value_count <= size / 2);
    }
    assert(!reader->failure && reader->bytes < size);
    free(reader);
    close(fd);
    return 0;
}
