/* The bytes of an OTF2 event file, as far as our archives use them. libotf2 defines them, and
 * tests/evt holds this code to it.
 *
 * A file is a row of chunks of one size, but for the last. Each begins with a header and a
 * timestamp, and no record reaches beyond it. */
#ifndef PPAML_EVT_FORMAT_H
#define PPAML_EVT_FORMAT_H

#include "base/compiler.h"
#include "base/message.h"
#include "base/words.h"

/* A record's first byte. */
enum ppaml_evt_code {
    PPAML_EVT_END_OF_CHUNK = 0,
    PPAML_EVT_END_OF_BUFFER,
    PPAML_EVT_END_OF_FILE,
    PPAML_EVT_CHUNK,          /* the byte order, then the numbers of its first and last events */
    PPAML_EVT_TIMESTAMP = 5,  /* of the events that follow */
    PPAML_EVT_ATTRIBUTES = 6, /* of the next event */
    PPAML_EVT_FLUSH = 10,     /* from here on, each is an event */
    PPAML_EVT_SWITCH,
    PPAML_EVT_ENTER,
    PPAML_EVT_LEAVE,
    PPAML_EVT_MESSAGE, /* plus a ppaml_message_kind */
    PPAML_EVT_METRIC = 31,
    PPAML_EVT_PARAMETER = 34, /* an unsigned one */
};

enum {
    PPAML_EVT_CHUNK_BYTES = 256 * 1024, /* in the files that we write */
    PPAML_EVT_HEADER_BYTES = 18,
    PPAML_EVT_TIMESTAMP_BYTES = 9,
    PPAML_EVT_LITTLE_ENDIAN = 0x42,
    /* As a length: 8 bytes with the real one follow. As a number's size: it is all ones. */
    PPAML_EVT_ESCAPE = 0xFF,
};

/* `type` is an OTF2_Type. */
struct ppaml_evt_attribute {
    uint32_t reference;
    uint8_t type;
    uint64_t value;
};

/* OTF2's oldest records with one field have no length before it. */
PPAML_INLINE bool ppaml_evt_has_length(unsigned code)
{
    const uint32_t without = 3U << 12 | 3U << 16 | 3U << 20 | 1U << 24 | 7U << 28;
    return code >= 32 || !(without >> code & 1);
}

/* Whether its record ends with the request, or with the bytes received that share its place. */
PPAML_INLINE bool ppaml_evt_has_request(enum ppaml_message_kind kind)
{
    return kind != PPAML_MESSAGE_SEND && kind != PPAML_MESSAGE_RECV &&
           kind != PPAML_MESSAGE_COLLECTIVE_BEGIN;
}

/* A number is its size and then so many bytes. `ones` is the greatest of its type. This stores 9
 * bytes, and gives the end of those that count. */
PPAML_INLINE uint8_t *ppaml_evt_put_number(uint8_t *at, uint64_t number, uint64_t ones)
{
    unsigned size = number < 256 ? number != 0 : (unsigned)(71 - __builtin_clzll(number)) / 8;
    ppaml_put_word(at + 1, number);
    if (PPAML_UNLIKELY(number == ones)) {
        *at = PPAML_EVT_ESCAPE;
        return at + 1;
    }
    *at = (uint8_t)size;
    return at + 1 + size;
}

#endif
