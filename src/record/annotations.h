/* Marks and tags. They are few, so they go into the journal, which every kind of run keeps. Each
 * gives 0, or a negative errno with a message. */
#ifndef PPAML_RECORD_ANNOTATIONS_H
#define PPAML_RECORD_ANNOTATIONS_H

#include "base/origin.h"
#include "record/tracer.h"

int ppaml_annotate_mark(struct ppaml_tracer *tracer, const char *text);
int ppaml_annotate_tag(struct ppaml_tracer *tracer, const char *key, const char *value);

/* Those of the `tags` setting, which may be NULL. One that fails is counted. */
void ppaml_annotate_tags(struct ppaml_tracer *tracer, const char *setting);

int ppaml_annotate_origin(const struct ppaml_phase *phase, const struct ppaml_phase_origin *origin);

/* Adds any entry to the journal, if the tracer is open. */
int ppaml_annotate(struct ppaml_tracer *tracer, enum ppaml_entry_kind kind, const void *payload,
                   size_t size);

#endif
