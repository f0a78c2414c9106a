#include "base/packing.h"

#include "base/pages.h"

#include <string.h>

void ppaml_packing_free(struct ppaml_packing *packing)
{
    PPAML_PAGES_FREE(&packing->bytes);
    *packing = (struct ppaml_packing){0};
}

bool ppaml_packing_reserve(struct ppaml_packing *packing, size_t size)
{
    packing->failed |= !PPAML_PAGES_RESERVE(&packing->bytes, packing->bytes.count + size);
    return !packing->failed;
}

uint64_t ppaml_packing_fail(struct ppaml_packing *packing)
{
    packing->failed = true;
    packing->at = packing->end;
    return 0;
}

uint64_t ppaml_pack(struct ppaml_packing *packing, uint64_t number)
{
    if (!packing->reads) {
        if (ppaml_packing_reserve(packing, PPAML_PACKED_MAX)) {
            uint8_t *bytes = packing->bytes.items;
            packing->bytes.count =
                (size_t)(ppaml_put_packed(bytes + packing->bytes.count, number) - bytes);
        }
        return number;
    }
    number = 0;
    for (unsigned shift = 0; shift < 64 && packing->at != packing->end; shift += 7) {
        uint8_t byte = *packing->at++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte <= 0x7F)
            return number;
    }
    return ppaml_packing_fail(packing);
}

int64_t ppaml_pack_signed(struct ppaml_packing *packing, int64_t number)
{
    uint64_t zigzag = ppaml_pack(packing, ppaml_zigzag(number));
    return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}

/* With its bytes reversed, a round number is short. */
double ppaml_pack_real(struct ppaml_packing *packing, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    bits = __builtin_bswap64(ppaml_pack(packing, __builtin_bswap64(bits)));
    memcpy(&number, &bits, sizeof bits);
    return number;
}

uint64_t ppaml_pack_below(struct ppaml_packing *packing, uint64_t number, uint64_t limit)
{
    number = ppaml_pack(packing, number);
    return packing->reads && number >= limit ? ppaml_packing_fail(packing) : number;
}

size_t ppaml_pack_count(struct ppaml_packing *packing, size_t count)
{
    uint64_t number = ppaml_pack(packing, count);
    return packing->reads && number > (uint64_t)(packing->end - packing->at)
               ? ppaml_packing_fail(packing)
               : number;
}

void ppaml_pack_raw(struct ppaml_packing *packing, const void *bytes, size_t size)
{
    if (size && ppaml_packing_reserve(packing, size)) {
        memcpy(packing->bytes.items + packing->bytes.count, bytes, size);
        packing->bytes.count += size;
    }
}

void ppaml_pack_bytes(struct ppaml_packing *packing, const void *bytes, size_t size)
{
    ppaml_pack(packing, size);
    ppaml_pack_raw(packing, bytes, size);
}

struct ppaml_packing ppaml_unpack_bytes(struct ppaml_packing *packing)
{
    size_t size = ppaml_pack_count(packing, 0);
    struct ppaml_packing part = ppaml_packing_reader(packing->at, size);
    packing->at = part.end;
    return part;
}

void ppaml_pack_part(struct ppaml_packing *packing, struct ppaml_packing *part)
{
    if (packing->reads) {
        struct ppaml_packing read = ppaml_unpack_bytes(packing);
        part->bytes.count = 0;
        ppaml_pack_raw(part, read.at, (size_t)(read.end - read.at));
    } else {
        ppaml_pack_bytes(packing, part->bytes.items, part->bytes.count);
    }
    packing->failed |= part->failed;
}
