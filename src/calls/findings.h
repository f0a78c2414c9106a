/* What a replay reveals for the run's description. Flat bytes: findings are merged by
 * joining them, and can travel between ranks. */
#ifndef PPAML_CALLS_FINDINGS_H
#define PPAML_CALLS_FINDINGS_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

enum ppaml_finding_kind {
    PPAML_FOUND_THREAD, /* index: its own; value: its location. The others are about the latest. */
    PPAML_FOUND_EVENTS,
    PPAML_FOUND_TIME, /* of the first event, and again of the last, as readers will see it */
    PPAML_FOUND_TID,
    PPAML_FOUND_NAME,
    PPAML_FOUND_UNFINISHED,
    PPAML_FOUND_OWN_NS,
    PPAML_FOUND_OWN_COUNT,   /* index: the counter */
    PPAML_FOUND_STRAY_STOPS, /* index: the region */
    PPAML_FOUND_NO_COUNTERS,
    PPAML_FOUND_DAMAGE,
    /* Only in a run that has a summary, where a thread may be found twice: */
    PPAML_FOUND_SECTION, /* its bytes are the text */
    PPAML_FOUND_SHOWN_CALLS,
    PPAML_FOUND_SHOWN_NS,
    PPAML_FOUND_LEFT_OFF, /* transitions of its lane that the timeline had no room for */
};

struct ppaml_finding {
    enum ppaml_finding_kind kind;
    uint32_t index;
    uint64_t value; /* or the text's size, with its NUL */
    const char *text;
};

/* Zero-initialise; free(findings.bytes.items) releases it. */
struct ppaml_finding_list {
    PPAML_ARRAY(char) bytes;
    bool out_of_memory;
};

void ppaml_findings_add(struct ppaml_finding_list *findings, enum ppaml_finding_kind kind,
                        uint32_t index, uint64_t value);
void ppaml_findings_add_text(struct ppaml_finding_list *findings, enum ppaml_finding_kind kind,
                             const char *text, size_t length);

/* Adds all of `from`, and releases it. */
void ppaml_findings_move(struct ppaml_finding_list *findings, struct ppaml_finding_list *from);

/* Takes the finding at *offset, which starts at 0. False at the end. */
bool ppaml_findings_next(const struct ppaml_finding_list *findings, size_t *offset,
                         struct ppaml_finding *finding);

#endif
