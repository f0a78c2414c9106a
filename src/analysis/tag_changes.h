/* The tags that differ between two sets of runs. */
#ifndef PPAML_ANALYSIS_TAG_CHANGES_H
#define PPAML_ANALYSIS_TAG_CHANGES_H

#include "analysis/compare.h"
#include "analysis/notes.h"

struct ppaml_tag_side {
    const char *value; /* of its first run that has the tag, or NULL */
    bool varies;
};

/* Zero-initialise. */
struct ppaml_tag_changes {
    struct ppaml_intern keys, values;
    PPAML_ARRAY(struct ppaml_tag_side) sides; /* by key, then by side */
};

/* Gives 0, or -ENOMEM with a message. */
int ppaml_tag_changes_add_run(struct ppaml_tag_changes *tags, enum ppaml_side side,
                              const struct ppaml_trace *trace);

void ppaml_tag_changes_note(const struct ppaml_tag_changes *tags, struct ppaml_notes *notes);

void ppaml_tag_changes_free(struct ppaml_tag_changes *tags);

#endif
