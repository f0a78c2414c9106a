/* Other tools' formats. Write errors stay in the stream. */
#ifndef PPAML_OUTPUT_EXPORT_H
#define PPAML_OUTPUT_EXPORT_H

#include "analysis/notes.h"
#include "analysis/profile.h"

#include <stdio.h>

struct ppaml_export {
    const struct ppaml_trace *trace;
    FILE *out;
};

/* These write as the calls come, so their pass must be in_order. */
struct ppaml_consumer ppaml_export_csv(struct ppaml_export *export);
struct ppaml_consumer ppaml_export_perfetto(struct ppaml_export *export);

/* From a profile by path. Gives 0, or a negative errno with a message. */
int ppaml_export_folded(FILE *out, const struct ppaml_profile *paths, size_t metric,
                        struct ppaml_notes *notes);

#endif
