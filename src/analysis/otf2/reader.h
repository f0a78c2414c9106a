/* Guards around libotf2's reader, which reports errors only to a callback and loops for ever on a
 * file that was cut short. Each function gives 0 or a negative errno with a message. */
#ifndef PPAML_ANALYSIS_OTF2_READER_H
#define PPAML_ANALYSIS_OTF2_READER_H

#include <limits.h>
#include <otf2/otf2.h>

/* One of an archive's files. */
struct ppaml_part {
    char path[PATH_MAX];
    uint64_t bytes;
};

enum {
    PPAML_RECORDS_AT_ONCE = 1 << 16,
    PPAML_EMPTY_PART_BYTES = 20
};

/* Keeps libotf2's messages off stderr. It is process-wide: call it before starting threads. */
void ppaml_reader_catch_errors(void);

/* Before the first ppaml_reader_open: finds the damage that libotf2 would take badly. */
int ppaml_anchor_check(const char *anchor);

/* A reader of the caller's own, so that threads share nothing. */
int ppaml_reader_open(const char *anchor, OTF2_Reader **reader);

/* Finds a location's "evt" or "def" file, or with OTF2_UNDEFINED_LOCATION the global one, and
 * checks its end: -ENOENT if it is missing, -EBADMSG if it was cut short. */
int ppaml_part_find(struct ppaml_part *part, const char *anchor, OTF2_LocationRef location,
                    const char *extension);

/* After each batch: fails if libotf2 did, or has given more records than the file can hold. */
int ppaml_part_check(const struct ppaml_part *part, OTF2_ErrorCode code, uint64_t records_so_far);

/* Always -EBADMSG. */
int ppaml_fail_damaged(const char *path, const char *symptom);

#endif
