/* What goes around a command's rows: the trace's description, and the notes on it. */
#ifndef PPAML_OUTPUT_DOCUMENT_H
#define PPAML_OUTPUT_DOCUMENT_H

#include "analysis/notes.h"
#include "output/table.h"

/* Adds these fields to the open object: schema, complete, counters, trace, mishaps and notes. */
void ppaml_heading_write_json(struct ppaml_json *json, const struct ppaml_trace *trace,
                              const struct ppaml_notes *notes);

/* The field "notes": [{"kind": "fault", "warning" or "remark", "text": ...}]. */
void ppaml_notes_write_json(struct ppaml_json *json, const struct ppaml_notes *notes);

/* A few lines on what ran, and an empty one. */
void ppaml_heading_print(const struct ppaml_terminal *terminal, const struct ppaml_trace *trace);

void ppaml_notes_print(const struct ppaml_terminal *terminal, const struct ppaml_notes *notes);

/* Everything that a command says of one trace. */
struct ppaml_document {
    const struct ppaml_trace *trace; /* NULL if it is about several */
    const struct ppaml_notes *notes;
    const struct ppaml_table *table;
    /* May be NULL. For people only: pictures beneath the table, from the table's context. */
    void (*draw)(void *context, const struct ppaml_terminal *terminal);
    /* May be NULL. For JSON only: further fields, from the same. */
    void (*extend_json)(void *context, struct ppaml_json *json);
};

/* CSV has no place for notes, so they go to `aside`. */
int ppaml_document_write(const struct ppaml_document *document, enum ppaml_format format, FILE *out,
                         FILE *aside);

static inline enum ppaml_unit ppaml_unit_of(const struct ppaml_metric *metric)
{
    return metric->in_nanoseconds ? PPAML_UNIT_NS : PPAML_UNIT_AMOUNT;
}

#endif
