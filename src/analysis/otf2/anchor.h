/* An archive's anchor file. Functions give 0, or a negative errno with a message. */
#ifndef PPAML_ANALYSIS_OTF2_ANCHOR_H
#define PPAML_ANALYSIS_OTF2_ANCHOR_H

#include "analysis/trace.h"

#include <otf2/otf2.h>

/* The anchor file in a folder; `path` itself if it is one. */
int ppaml_anchor_find(const char *path, char anchor[PATH_MAX]);

int ppaml_anchor_read(struct ppaml_trace *trace, OTF2_Reader *reader);

/* Whether `path` exists and is one of the archive's files, under any name. */
bool ppaml_anchor_owns_file(const char *anchor, const char *path);

/* After the definitions: reads the summary, if the anchor says that there is one. */
int ppaml_anchor_read_summary(struct ppaml_trace *trace, OTF2_Reader *reader);

#endif
