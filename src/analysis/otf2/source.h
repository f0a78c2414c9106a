/* An OTF2 archive from any writer, as a trace's source. Each location is a stream. */
#ifndef PPAML_ANALYSIS_OTF2_SOURCE_H
#define PPAML_ANALYSIS_OTF2_SOURCE_H

#include "analysis/trace.h"

/* `path` is a folder or an anchor file. Gives 0, or a negative errno with a message and nothing to
 * close: -ENOMSG for a folder with no archive, -EBADMSG for an archive that is damaged. */
int ppaml_trace_open_archive(struct ppaml_trace *trace, const char *path);

#endif
