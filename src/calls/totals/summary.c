#include "calls/totals/summary.h"

#include "calls/totals/section.h"

#include <errno.h>
#include <zlib.h>

static const char magic[8] = "PPAMLSUM";

static uint32_t checksum(const void *bytes, size_t size)
{
    return htole32((uint32_t)crc32_z(0, bytes, size));
}

void ppaml_summary_write(struct ppaml_packing *out, const struct ppaml_description *description)
{
    ppaml_pack_raw(out, magic, sizeof magic);
    ppaml_pack(out, PPAML_SUMMARY_VERSION);
    ppaml_pack(out, description->totals_complete);
    for (size_t i = 0; i < description->threads.count; i++) {
        const struct ppaml_described_thread *thread = &description->threads.items[i];
        const struct ppaml_spooled_process *process =
            &description->layout->catalog->processes.items[thread->process];
        if (!thread->section)
            continue;
        ppaml_pack(out, i);
        ppaml_pack(out, process->counters.count + process->amounts.count);
        for (size_t j = 0; j < process->counters.count; j++)
            ppaml_pack_bytes(out, process->counters.items[j].name,
                             strlen(process->counters.items[j].name));
        for (size_t j = 0; j < process->amounts.count; j++)
            ppaml_pack_bytes(out, process->amounts.items[j], strlen(process->amounts.items[j]));
        ppaml_pack_bytes(out, thread->section, thread->section_size);
    }
    uint32_t crc = checksum(out->bytes.items, out->bytes.count);
    ppaml_pack_raw(out, &crc, sizeof crc);
}

const char *ppaml_summary_open(struct ppaml_summary_reader *reader, const void *bytes, size_t size)
{
    uint32_t crc;
    if (size < sizeof magic + sizeof crc || memcmp(bytes, magic, sizeof magic) != 0)
        return "is not a summary";
    size -= sizeof crc;
    memcpy(&crc, (const char *)bytes + size, sizeof crc);
    reader->rest = ppaml_packing_reader((const char *)bytes + sizeof magic, size - sizeof magic);
    if (crc != checksum(bytes, size))
        return "is cut short or corrupt";
    if (ppaml_unpack(&reader->rest) != PPAML_SUMMARY_VERSION)
        return "is of a later format, which needs a later ppaml-trace";
    reader->totals_complete = ppaml_unpack(&reader->rest) & 1;
    return NULL;
}

int ppaml_summary_next(struct ppaml_summary_reader *reader, uint64_t threads, uint64_t regions)
{
    struct ppaml_packing *rest = &reader->rest;
    if (rest->at == rest->end)
        return rest->failed ? -EBADMSG : 0;
    reader->thread = ppaml_pack_below(rest, 0, threads);
    reader->counters = ppaml_pack_below(rest, 0, PPAML_TOTALS_COUNTERS_MAX + 1);
    for (size_t i = 0; i < reader->counters; i++)
        reader->counter_names[i] = ppaml_unpack_bytes(rest);
    struct ppaml_packing section = ppaml_unpack_bytes(rest);
    if (!rest->failed && ppaml_section_read(&section, &reader->totals, regions))
        return 1;
    return reader->totals.out_of_memory ? -ENOMEM : -EBADMSG;
}
