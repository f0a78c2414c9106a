/* Numbers as LEB128, in memory that grows without malloc. One function can describe a stored
 * structure for both writing and reading it. Async-signal-safe. */
#ifndef PPAML_BASE_PACKING_H
#define PPAML_BASE_PACKING_H

#include "base/array.h"
#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    PPAML_PACKED_MAX = 10 /* the bytes of one number */
};

/* Zero-initialise for writing. For reading, see ppaml_packing_reader. */
struct ppaml_packing {
    PPAML_ARRAY(uint8_t) bytes; /* that were written */
    const uint8_t *at, *end;    /* what is left to read */
    bool reads;
    bool failed; /* for want of memory, or the bytes make no sense; from then on reads give 0 */
};

static inline struct ppaml_packing ppaml_packing_reader(const void *bytes, size_t size)
{
    return (struct ppaml_packing){
        .at = bytes, .end = size ? (const uint8_t *)bytes + size : bytes, .reads = true};
}

void ppaml_packing_free(struct ppaml_packing *packing);

/* Makes room for so many more bytes, or fails. */
bool ppaml_packing_reserve(struct ppaml_packing *packing, size_t size);

/* For a reader that has met bytes that make no sense. Gives 0. */
uint64_t ppaml_packing_fail(struct ppaml_packing *packing);

PPAML_INLINE uint8_t *ppaml_put_packed(uint8_t *at, uint64_t number)
{
    for (; number > 0x7F; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at = (uint8_t)number;
    return at + 1;
}

PPAML_INLINE uint64_t ppaml_zigzag(int64_t number)
{
    return (uint64_t)number << 1 ^ (uint64_t)(number >> 63);
}

/* Each of these writes its value and gives it back, or gives the one that it reads. */
uint64_t ppaml_pack(struct ppaml_packing *packing, uint64_t number);
int64_t ppaml_pack_signed(struct ppaml_packing *packing, int64_t number);
double ppaml_pack_real(struct ppaml_packing *packing, double number);

/* Only reads, and most numbers without a call. */
PPAML_INLINE uint64_t ppaml_unpack(struct ppaml_packing *packing)
{
    return packing->at != packing->end && *packing->at <= 0x7F ? *packing->at++
                                                               : ppaml_pack(packing, 0);
}

/* Reading fails at a number that is not below `limit`. */
uint64_t ppaml_pack_below(struct ppaml_packing *packing, uint64_t number, uint64_t limit);

/* For the length of a list: reading fails if fewer bytes than that are left. */
size_t ppaml_pack_count(struct ppaml_packing *packing, size_t count);

#define PPAML_PACK(packing, field) \
    ((field) = (__typeof__(field))ppaml_pack(packing, (uint64_t)(field)))
#define PPAML_PACK_SIGNED(packing, field) \
    ((field) = (__typeof__(field))ppaml_pack_signed(packing, (int64_t)(field)))

/* Writes the bytes as they are. */
void ppaml_pack_raw(struct ppaml_packing *packing, const void *bytes, size_t size);

/* Writes a length and the bytes; and gives a reader of what was written so. */
void ppaml_pack_bytes(struct ppaml_packing *packing, const void *bytes, size_t size);
struct ppaml_packing ppaml_unpack_bytes(struct ppaml_packing *packing);

/* Writes the bytes of `part` in that way, or replaces them by those that it reads. */
void ppaml_pack_part(struct ppaml_packing *packing, struct ppaml_packing *part);

#endif
