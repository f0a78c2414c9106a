/* One tracer's part in a run: its presence and its process file. Functions give 0 or a negative
 * errno, and set no message. */
#ifndef PPAML_SPOOL_MEMBER_H
#define PPAML_SPOOL_MEMBER_H

#include "spool/journal.h"
#include "spool/mapping.h"
#include "spool/presence.h"

struct ppaml_member {
    struct ppaml_presence presence;
    struct ppaml_mapping mapping;
    struct ppaml_process_header *header;
    size_t stem_length;  /* the lanes' paths begin with this much of... */
    char path[PATH_MAX]; /* ...the process file's */
};

/* Creates the files. Either this process, or a child that it forks next, then adopts them. */
int ppaml_member_create(struct ppaml_member *member, const char *folder, int rank,
                        const struct ppaml_journal *journal);
void ppaml_member_adopt(struct ppaml_member *member, enum ppaml_birth birth);

/* Writes the journal's new entries. On failure they are taken out of it again. */
int ppaml_member_catch_up(struct ppaml_member *member, struct ppaml_journal *journal);

/* After a change to the header. Async-signal-safe. */
int ppaml_member_save(const struct ppaml_member *member);

/* Marks the process as having ended well. */
int ppaml_member_seal(struct ppaml_member *member, bool for_other_hosts);

/* Lets go of the files. With a `folder`, the member leaves the run; without, it is another
 * process's. */
void ppaml_member_close(struct ppaml_member *member, const char *folder);

#endif
