/* One thread's events, ready to read, with its ID mappings and clock offsets applied. */
#ifndef PPAML_ANALYSIS_OTF2_EVENT_FILE_H
#define PPAML_ANALYSIS_OTF2_EVENT_FILE_H

#include "analysis/otf2/reader.h"
#include "base/clock.h"

/* What a thread's local definitions hold, to be applied to its events. */
struct ppaml_corrections {
    bool has_mappings;
    size_t offset_count;
    struct ppaml_time_offset offsets[2]; /* the first */
};

/* `reader` learns of them too; it may be NULL. Gives 0, or a negative errno with a message. */
int ppaml_corrections_read(struct ppaml_corrections *corrections, OTF2_Reader *reader,
                           const char *anchor, OTF2_LocationRef location);

/* A reader for each thread keeps one file open, and libotf2's lists of locations short. */
struct ppaml_event_file {
    OTF2_Reader *reader;
    OTF2_EvtReader *records;
    struct ppaml_part part;
};

/* Gives 0, or a negative errno with a message and nothing to close. */
int ppaml_event_file_open(struct ppaml_event_file *file, const char *anchor,
                          OTF2_LocationRef location);
void ppaml_event_file_close(struct ppaml_event_file *file);

#endif
