/* Writes the calls of some processes as an archive's event files. */
#ifndef PPAML_ARCHIVE_EVENTS_H
#define PPAML_ARCHIVE_EVENTS_H

#include "calls/lanes.h"

/* The numbers of what our archives define once. */
enum {
    PPAML_SIZE_PARAMETER = 0,
    PPAML_SPAN_PARAMETER = 1,
    PPAML_JOINED_PARAMETER = 2, /* plus the counter's member, or the amount's number after those */
    PPAML_SKIPPED_ATTRIBUTE = PPAML_TRAITS,
    PPAML_PHASE_ATTRIBUTE,
    PPAML_ORDINAL_ATTRIBUTE,
};

/* The folder has an open ppaml_writer's archive. The caller sets the processes and the progress of
 * `lanes`. Adds to `findings`, and gives 0 or a negative errno with a message. */
int ppaml_archive_write_events(const char *folder, struct ppaml_lanes lanes,
                               struct ppaml_finding_list *findings);

/* Writes the files of a location that has no events. The result is the same. */
int ppaml_archive_write_no_events(const char *folder, uint64_t location);

#endif
