/* An OTF2 archive being written, guarded against libotf2's traps: it reports some failed writes
 * only to its error callback, crashes on others, and buffers 128 MiB a thread unless told not to.
 * Functions give 0, or a negative errno with a message. */
#ifndef PPAML_ARCHIVE_WRITER_H
#define PPAML_ARCHIVE_WRITER_H

#include "calls/layout.h"

#include <otf2/otf2.h>
#include <stdatomic.h>

struct ppaml_writer {
    OTF2_Archive *archive;
    _Atomic bool unsafe; /* libotf2 failed halfway through a file, and would crash on closing it */
    const char *folder;
};

/* Gives the archive its collective callbacks. NULL stands for the serial ones. */
typedef OTF2_ErrorCode ppaml_join_archive(OTF2_Archive *archive, void *context);

/* Keeps `folder`, which holds no archive yet. The writer is to be closed even if this fails. */
int ppaml_writer_open(struct ppaml_writer *writer, const char *folder, uint64_t locations);
int ppaml_writer_begin_locations(struct ppaml_writer *writer, ppaml_join_archive *join,
                                 void *context);
int ppaml_writer_end_locations(struct ppaml_writer *writer);
int ppaml_writer_close(struct ppaml_writer *writer);

/* Whether libotf2 has failed on this thread since the writer was opened or the thread began. */
int ppaml_writer_status(const struct ppaml_writer *writer);

/* A thread has one location open at a time. NULL on failure. */
OTF2_EvtWriter *ppaml_writer_open_location(struct ppaml_writer *writer, uint64_t location);

/* Also writes the location's local definitions: two `offsets`, or none for NULL. */
int ppaml_writer_close_location(struct ppaml_writer *writer, OTF2_EvtWriter *events,
                                const struct ppaml_time_offset *offsets);

int ppaml_writer_close_definitions(struct ppaml_writer *writer, OTF2_GlobalDefWriter *definitions);
int ppaml_writer_close_markers(struct ppaml_writer *writer, OTF2_MarkerWriter *markers);

#endif
