/* Reads an event file of one of our archives, with our own decoder. */
#ifndef PPAML_ANALYSIS_OTF2_OWN_FILE_H
#define PPAML_ANALYSIS_OTF2_OWN_FILE_H

#include "analysis/otf2/event_file.h"
#include "analysis/otf2/events.h"
#include "evt/reader.h"

struct ppaml_own_file {
    struct ppaml_evt_reader *reader;
    struct ppaml_corrections corrections;
    struct ppaml_part part;
};

/* Gives 0, or a negative errno with a message. With no reader there is nothing to close; after 0,
 * it means that another writer has had a hand in the file, which is then libotf2's to read. */
int ppaml_own_file_open(struct ppaml_own_file *file, const struct ppaml_trace *trace,
                        OTF2_LocationRef location);
void ppaml_own_file_close(struct ppaml_own_file *file);

/* Takes as many events as are wanted, or as are left, and counts them. */
int ppaml_own_file_read(struct ppaml_own_file *file, struct ppaml_events *events, uint64_t wanted,
                        uint64_t *count);

#endif
