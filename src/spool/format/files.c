#include "spool/format/files.h"

#include <zlib.h>

_Static_assert(sizeof(struct ppaml_process_header) == 120 &&
                   sizeof(struct ppaml_process_facts) == 56 &&
                   sizeof(struct ppaml_buffer_header) == 96 &&
                   sizeof(struct ppaml_block_header) == 40,
               "these sizes are part of the stored format");

/* A CRC of the whole payload would add a third to the instructions of a transition, so it is taken
 * of the payload's Fletcher sums. They change with any one or two of its words. */
uint32_t ppaml_checksum(const void *header, size_t header_size, const void *payload, size_t size)
{
    const Bytef *at = payload, *words_end = at + size - size % 16;
    uint64_t sum = 0, sum_of_sums = 0;
    for (uint32_t words[4]; at < words_end; at += sizeof words) {
        memcpy(words, at, sizeof words);
        sum_of_sums += sum += words[0];
        sum_of_sums += sum += words[1];
        sum_of_sums += sum += words[2];
        sum_of_sums += sum += words[3];
    }
    uint64_t sums[] = {sum, sum_of_sums};
    uLong crc = crc32(0, (const Bytef *)header + sizeof(uint32_t), header_size - sizeof(uint32_t));
    return (uint32_t)crc32(crc32(crc, (const Bytef *)sums, sizeof sums), at, size % 16);
}

const char *ppaml_stamp_problem(const struct ppaml_file_stamp *stamp, size_t file_size,
                                const char *magic, size_t header_size)
{
    if (file_size < header_size)
        return "is cut short";
    if (memcmp(stamp->magic, magic, sizeof stamp->magic) != 0 || stamp->version < 1 ||
        stamp->version > PPAML_SPOOL_VERSION || stamp->byte_order != PPAML_BYTE_ORDER ||
        stamp->header_bytes < header_size || stamp->header_bytes > file_size)
        return "has a corrupt header";
    return NULL;
}
