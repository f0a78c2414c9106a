/* libotf2 while it writes an archive's anchor, definitions and markers. It reports some failed
 * writes only to its error callback, and crashes on others. Functions give 0, or a negative errno
 * with a message. */
#ifndef PPAML_ARCHIVE_WRITER_H
#define PPAML_ARCHIVE_WRITER_H

#include <otf2/otf2.h>
#include <stdatomic.h>
#include <stdbool.h>

struct ppaml_writer {
    OTF2_Archive *archive;
    bool unsafe; /* libotf2 failed halfway through a file, and would crash on closing it */
    const char *folder;
};

/* Keeps `folder`, which holds no archive yet, and makes the one for event files in it. The writer
 * is to be closed even if this fails, and only this thread may use it. */
int ppaml_writer_open(struct ppaml_writer *writer, const char *folder, uint64_t locations);
int ppaml_writer_close(struct ppaml_writer *writer);

/* Whether libotf2 has failed since the writer was opened. */
int ppaml_writer_status(const struct ppaml_writer *writer);

int ppaml_writer_close_definitions(struct ppaml_writer *writer, OTF2_GlobalDefWriter *definitions);
int ppaml_writer_close_markers(struct ppaml_writer *writer, OTF2_MarkerWriter *markers);

#endif
