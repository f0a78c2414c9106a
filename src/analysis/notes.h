/* What a reader must know about a trace before trusting its figures, in words. */
#ifndef PPAML_ANALYSIS_NOTES_H
#define PPAML_ANALYSIS_NOTES_H

#include "analysis/row.h"

enum ppaml_note_kind {
    PPAML_NOTE_FAULT,   /* the trace is not whole, or not well nested */
    PPAML_NOTE_WARNING, /* some figures are absent or misleading */
    PPAML_NOTE_REMARK   /* what was left out on purpose */
};

struct ppaml_note {
    enum ppaml_note_kind kind;
    char *text;
};

/* Zero-initialise. */
struct ppaml_notes {
    struct ppaml_note *items;
    size_t count, capacity;
    int status; /* -ENOMEM once a note could not be added */
};

void ppaml_notes_add(struct ppaml_notes *notes, enum ppaml_note_kind kind, const char *format, ...)
    PPAML_PRINTF(3);

/* After the pass: crashes, drops, mismatches, absent counters, and events passed over. Gives
 * notes->status. */
int ppaml_notes_on_trace(struct ppaml_notes *notes, const struct ppaml_trace *trace);

/* A part of that: whether threads that do not trace did much of the work. `opening` comes first. */
void ppaml_notes_on_untraced_threads(struct ppaml_notes *notes, const struct ppaml_trace *trace,
                                     const char *opening);

void ppaml_notes_free(struct ppaml_notes *notes);

/* The overhead share from which a row is flagged. */
#define PPAML_DOMINANT_SHARE 0.5

static inline const char *ppaml_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
