/* One tracer's part in a run: its presence and its process file. Functions give 0 or a negative
 * errno, and set no message. */
#ifndef PPAML_SPOOL_PROCESS_FILE_H
#define PPAML_SPOOL_PROCESS_FILE_H

#include "spool/format/journal.h"
#include "spool/run/folder.h"
#include "spool/run/mapping.h"
#include "spool/run/presence.h"

#include <limits.h>

struct ppaml_process_file {
    struct ppaml_presence presence;
    struct ppaml_mapping mapping;
    struct ppaml_process_header *header;
    size_t stem_length;  /* the lanes' paths begin with this much of... */
    char path[PATH_MAX]; /* ...the process file's */
};

/* Creates the files. Either this process, or a child that it forks next, then adopts them. */
int ppaml_process_file_create(struct ppaml_process_file *file, const char *folder, int rank,
                              const struct ppaml_journal *journal);
void ppaml_process_file_adopt(struct ppaml_process_file *file, enum ppaml_birth birth);

/* Writes the journal's new entries. On failure they are taken out of it again. */
int ppaml_process_file_catch_up(struct ppaml_process_file *file, struct ppaml_journal *journal);

/* After a clean-up of old files, and once the run's folders are there: writes the files again from
 * memory. Both are async-signal-safe. */
bool ppaml_process_file_is_gone(const struct ppaml_process_file *file);
int ppaml_process_file_restore(struct ppaml_process_file *file, const char *folder,
                               const struct ppaml_journal *journal);

/* After a change to the header. Async-signal-safe. */
int ppaml_process_file_save(const struct ppaml_process_file *file);

/* Marks the process as having ended well. */
int ppaml_process_file_seal(struct ppaml_process_file *file, bool for_other_hosts);

/* Lets go of the files. With a `folder`, the process leaves the run; without, it is another
 * process's. */
void ppaml_process_file_close(struct ppaml_process_file *file, const char *folder);

#endif
