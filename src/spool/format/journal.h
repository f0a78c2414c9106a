/* What a process says about itself, as checksummed entries in memory. */
#ifndef PPAML_SPOOL_JOURNAL_H
#define PPAML_SPOOL_JOURNAL_H

#include "base/array.h"
#include "spool/format/files.h"

/* Zero-initialise. It grows without malloc. */
struct ppaml_journal {
    PPAML_ARRAY(uint8_t) bytes;
    bool out_of_memory; /* an entry is missing */
};

void ppaml_journal_free(struct ppaml_journal *journal);

void ppaml_journal_add(struct ppaml_journal *journal, enum ppaml_entry_kind kind,
                       const void *payload, size_t size);
void ppaml_journal_add_text(struct ppaml_journal *journal, enum ppaml_entry_kind kind,
                            const char *text);
void ppaml_journal_add_counter(struct ppaml_journal *journal,
                               const struct ppaml_counter_facts *facts, const char *name,
                               const char *description);

struct ppaml_entry {
    enum ppaml_entry_kind kind;
    const char *payload;
    size_t size;
};

/* Takes the entry at *at. False at `end`, or at an entry that is cut short or corrupt. */
bool ppaml_journal_next(const char **at, const char *end, struct ppaml_entry *entry);

#endif
