#include "spool/format/journal.h"

#include "base/pages.h"

#include <sys/uio.h>

void ppaml_journal_free(struct ppaml_journal *journal)
{
    PPAML_PAGES_FREE(&journal->bytes);
}

static void add_parts(struct ppaml_journal *journal, enum ppaml_entry_kind kind,
                      const struct iovec *parts, size_t count)
{
    struct ppaml_entry_header header = {.kind = kind};
    for (size_t i = 0; i < count; i++)
        header.size += (uint32_t)parts[i].iov_len;
    size_t grown = journal->bytes.count + sizeof header + header.size;
    if (!PPAML_PAGES_RESERVE(&journal->bytes, grown)) {
        journal->out_of_memory = true;
        return;
    }
    uint8_t *entry = journal->bytes.items + journal->bytes.count, *at = entry + sizeof header;
    for (size_t i = 0; i < count; i++)
        at = mempcpy(at, parts[i].iov_base, parts[i].iov_len);
    header.crc = ppaml_checksum(&header, sizeof header, entry + sizeof header, header.size);
    memcpy(entry, &header, sizeof header);
    journal->bytes.count = grown;
}

void ppaml_journal_add(struct ppaml_journal *journal, enum ppaml_entry_kind kind,
                       const void *payload, size_t size)
{
    add_parts(journal, kind, &(struct iovec){(void *)payload, size}, 1);
}

void ppaml_journal_add_text(struct ppaml_journal *journal, enum ppaml_entry_kind kind,
                            const char *text)
{
    ppaml_journal_add(journal, kind, text, strlen(text) + 1);
}

void ppaml_journal_add_counter(struct ppaml_journal *journal,
                               const struct ppaml_counter_facts *facts, const char *name,
                               const char *description)
{
    struct iovec parts[] = {{(void *)facts, sizeof *facts},
                            {(void *)name, strlen(name) + 1},
                            {(void *)description, strlen(description) + 1}};
    add_parts(journal, PPAML_ENTRY_COUNTER, parts, PPAML_LENGTH(parts));
}

bool ppaml_journal_next(const char **at, const char *end, struct ppaml_entry *entry)
{
    struct ppaml_entry_header header;
    if ((size_t)(end - *at) < sizeof header)
        return false;
    memcpy(&header, *at, sizeof header);
    const char *payload = *at + sizeof header;
    if (header.size > (size_t)(end - payload) ||
        header.crc != ppaml_checksum(&header, sizeof header, payload, header.size))
        return false;
    *entry = (struct ppaml_entry){header.kind, payload, header.size};
    *at = payload + header.size;
    return true;
}
