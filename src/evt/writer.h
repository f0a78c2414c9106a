/* Encodes one location's events. Their times must not fall. A failure to write is kept in the
 * outlet. */
#ifndef PPAML_EVT_WRITER_H
#define PPAML_EVT_WRITER_H

#include "base/clock.h"
#include "evt/format.h"
#include "evt/outlet.h"

enum {
    PPAML_EVT_ATTRIBUTES_MAX = 16,
    PPAML_EVT_TRANSITION_BYTES_MAX = 6,
};

/* Zero-initialise; ppaml_outlet_free releases it. It serves one file after another. */
struct ppaml_evt_writer {
    uint8_t *at, *end; /* of the chunk, less the mark that ends it */
    uint64_t time;     /* of the chunk's latest event, or UINT64_MAX */
    uint64_t events;
    size_t attribute_count; /* for the next event */
    struct ppaml_evt_attribute attributes[PPAML_EVT_ATTRIBUTES_MAX];
    struct ppaml_outlet outlet;
};

/* These give 0 or an errno. If the first fails, there is nothing to write to or to close. */
int ppaml_evt_open(struct ppaml_evt_writer *writer, const char *path);
int ppaml_evt_close(struct ppaml_evt_writer *writer);

/* The file that lies beside each event file, with no or two offsets. Some readers need it even if
 * it is empty. The writer is not open. */
int ppaml_evt_write_offsets(struct ppaml_evt_writer *writer, const char *path,
                            const struct ppaml_time_offset *offsets, size_t count);

/* The type is OTF2_TYPE_UINT8, OTF2_TYPE_UINT64 or a reference of 32 bits. */
static inline void ppaml_evt_add_attribute(struct ppaml_evt_writer *writer, uint32_t reference,
                                           uint8_t type, uint64_t value)
{
    writer->attributes[writer->attribute_count++] =
        (struct ppaml_evt_attribute){reference, type, value};
}

void ppaml_evt_flush(struct ppaml_evt_writer *writer, uint64_t time, uint64_t end_time);
void ppaml_evt_switch(struct ppaml_evt_writer *writer, uint64_t time, uint8_t mode);
void ppaml_evt_parameter(struct ppaml_evt_writer *writer, uint64_t time, uint32_t parameter,
                         uint64_t value);

/* It leaves the ordinal to the caller. */
void ppaml_evt_message(struct ppaml_evt_writer *writer, uint64_t time,
                       const struct ppaml_message *message);

uint8_t *ppaml_evt_begin_slowly(struct ppaml_evt_writer *writer, uint64_t time, size_t bytes);

/* Keeps the timestamp only if it differs from the `latest`, which it then becomes. */
PPAML_INLINE uint8_t *ppaml_evt_put_time(uint8_t *at, uint64_t *latest, uint64_t time)
{
    size_t bytes = PPAML_EVT_TIMESTAMP_BYTES & -(size_t)(time != *latest);
    *latest = time;
    *at = PPAML_EVT_TIMESTAMP;
    ppaml_put_word(at + 1, time);
    return at + bytes;
}

/* Gives the place for an event of at most so many bytes, after its time and attributes. */
PPAML_INLINE uint8_t *ppaml_evt_begin(struct ppaml_evt_writer *writer, uint64_t time, size_t bytes)
{
    uint8_t *at = writer->at;
    if (PPAML_UNLIKELY(writer->end - at < (ptrdiff_t)(PPAML_EVT_TIMESTAMP_BYTES + bytes) ||
                       writer->attribute_count))
        return ppaml_evt_begin_slowly(writer, time, bytes);
    writer->events++;
    return ppaml_evt_put_time(at, &writer->time, time);
}

/* ---- The two commonest events. A `put` stores the record alone, and gives its end. ---- */

PPAML_INLINE uint8_t *ppaml_evt_put_transition(uint8_t *at, unsigned code, uint32_t region)
{
    *at = (uint8_t)code;
    return ppaml_evt_put_number(at + 1, region, UINT32_MAX);
}

PPAML_INLINE void ppaml_evt_transition(struct ppaml_evt_writer *writer, uint64_t time,
                                       enum ppaml_evt_code code, uint32_t region)
{
    writer->at = ppaml_evt_put_transition(
        ppaml_evt_begin(writer, time, PPAML_EVT_TRANSITION_BYTES_MAX), code, region);
}

PPAML_INLINE size_t ppaml_evt_metric_bytes_max(size_t count)
{
    return 16 + 10 * count;
}

/* Up to 255 values of one type, as their bits. Those in `mask`, of the first 32, get `rise` added.
 */
PPAML_INLINE uint8_t *ppaml_evt_put_metric(uint8_t *record, uint32_t class, uint8_t type,
                                           const uint64_t *values, size_t count, uint32_t mask,
                                           uint64_t rise)
{
    size_t head = ppaml_evt_metric_bytes_max(count) < PPAML_EVT_ESCAPE ? 2 : 10;
    uint8_t *at = ppaml_evt_put_number(record + head, class, UINT32_MAX);
    *at++ = (uint8_t)count;
    for (size_t i = 0; i < count; i++, mask >>= 1) {
        *at = type;
        at = ppaml_evt_put_number(at + 1, values[i] + (mask & 1 ? rise : 0), UINT64_MAX);
    }
    size_t length = (size_t)(at - record) - head;
    record[0] = PPAML_EVT_METRIC;
    record[1] = head == 2 ? (uint8_t)length : PPAML_EVT_ESCAPE;
    if (PPAML_UNLIKELY(head != 2))
        ppaml_put_word(record + 2, length);
    return at;
}

PPAML_INLINE void ppaml_evt_metric(struct ppaml_evt_writer *writer, uint64_t time, uint32_t class,
                                   uint8_t type, const uint64_t *values, size_t count)
{
    uint8_t *record = ppaml_evt_begin(writer, time, ppaml_evt_metric_bytes_max(count));
    writer->at = ppaml_evt_put_metric(record, class, type, values, count, 0, 0);
}

#endif
