/* Decodes a little-endian event file, whatever its bytes. It gives only the code and the time of
 * an event that our archives do not use. */
#ifndef PPAML_EVT_READER_H
#define PPAML_EVT_READER_H

#include "evt/format.h"

#include <stddef.h>

enum {
    PPAML_EVT_FIELDS_MAX = 255,
    PPAML_EVT_CORRUPT = 256, /* beside the codes; or the file could not be read */
};

struct ppaml_evt_reader {
    const uint8_t *at, *end; /* in the chunk. Zeros follow the end. */

    /* Of the latest event, as far as it has them: */
    uint64_t time;
    uint32_t reference;     /* a region, a metric class or a parameter */
    uint64_t value;         /* a parameter's, a flush's end or a switch's mode */
    size_t attribute_count; /* the caller sets it back to 0 */
    size_t value_count;     /* of a Metric */
    struct ppaml_message message;
    uint8_t types[PPAML_EVT_FIELDS_MAX];
    uint64_t values[PPAML_EVT_FIELDS_MAX];
    struct ppaml_evt_attribute attributes[PPAML_EVT_FIELDS_MAX]; /* the first so many */

    int fd;
    int failure;    /* an errno, if the file could not be read */
    uint64_t bytes; /* that were read */
    size_t chunk_bytes;
    uint8_t chunk[];
};

/* Reads from the descriptor, which stays the caller's. To be freed; NULL without memory. */
struct ppaml_evt_reader *ppaml_evt_reader_new(int fd, size_t chunk_bytes);

/* Whether the file begins as one that can be decoded here. */
bool ppaml_evt_is_readable(int fd);

/* Takes up to 9 bytes. With a size above `bytes`, it gives a place past `end`. */
PPAML_INLINE const uint8_t *ppaml_evt_take_number(const uint8_t *at, uint64_t *number,
                                                  unsigned bytes, const uint8_t *end)
{
    static const uint64_t masks[] = {0,
                                     0xFF,
                                     0xFFFF,
                                     0xFFFFFF,
                                     0xFFFFFFFF,
                                     UINT64_MAX >> 24,
                                     UINT64_MAX >> 16,
                                     UINT64_MAX >> 8,
                                     UINT64_MAX};
    unsigned size = *at;
    /* As a branch, so that the next record's place does not wait for this byte. */
    if (size == 0) {
        *number = 0;
        return at + 1;
    }
    if (PPAML_UNLIKELY(size > bytes)) {
        *number = masks[bytes];
        return size == PPAML_EVT_ESCAPE ? at + 1 : end + 1;
    }
    *number = ppaml_word_at(at + 1) & masks[size];
    return at + 1 + size;
}

unsigned ppaml_evt_next_slowly(struct ppaml_evt_reader *reader);

/* `at` is past the record's length. Gives the end of its fields. */
PPAML_INLINE const uint8_t *ppaml_evt_take_metric(struct ppaml_evt_reader *reader,
                                                  const uint8_t *at, const uint8_t *end)
{
    uint64_t class;
    at = ppaml_evt_take_number(at, &class, sizeof(uint32_t), end);
    size_t count = *at++;
    reader->reference = (uint32_t) class;
    reader->value_count = count;
    for (size_t i = 0; i < count && at <= end; i++) {
        reader->types[i] = *at;
        at = ppaml_evt_take_number(at + 1, &reader->values[i], sizeof(uint64_t), end);
    }
    return at;
}

/* Gives the next event's code, PPAML_EVT_END_OF_FILE or PPAML_EVT_CORRUPT. After the last, it is
 * not to be called again. */
PPAML_INLINE unsigned ppaml_evt_next(struct ppaml_evt_reader *reader)
{
    const uint8_t *at = reader->at, *end = reader->end;
    if (PPAML_LIKELY(*at == PPAML_EVT_TIMESTAMP)) {
        reader->time = ppaml_word_at(at + 1);
        at += PPAML_EVT_TIMESTAMP_BYTES;
    }
    unsigned code = *at;
    if (PPAML_LIKELY(code == PPAML_EVT_ENTER || code == PPAML_EVT_LEAVE)) {
        uint64_t region;
        at = ppaml_evt_take_number(at + 1, &region, sizeof(uint32_t), end);
        reader->reference = (uint32_t)region;
    } else if (code == PPAML_EVT_METRIC && at[1] != PPAML_EVT_ESCAPE && at[1] < end - at - 1) {
        end = at + 2 + at[1];
        at = ppaml_evt_take_metric(reader, at + 2, end) > end ? end + 1 : end;
    } else {
        reader->at = at;
        return ppaml_evt_next_slowly(reader);
    }
    reader->at = at;
    return PPAML_LIKELY(at <= end) ? code : PPAML_EVT_CORRUPT;
}

#endif
