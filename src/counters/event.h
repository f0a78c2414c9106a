/* An event: its names, its kernel codes, and why it cannot be counted, if it cannot. */
#ifndef PPAML_COUNTERS_EVENT_H
#define PPAML_COUNTERS_EVENT_H

#include "base/compiler.h"
#include "counters/kernel.h"

enum {
    PPAML_MAX_EVENTS = 64,
    PPAML_MAX_TERMS = 5,
    PPAML_EVENT_NAME_MAX = 200,
    PPAML_EVENT_CODE_MAX = 96
};

struct ppaml_term {
    struct ppaml_code code;
    uint32_t weight;
};

/* The weighted sum of its terms. Most events have one. */
struct ppaml_event {
    char name[PPAML_EVENT_NAME_MAX + sizeof ":uk"];
    char description[512];
    char native[384]; /* the name in the kernel or the CPU's manual, or a formula of such */
    struct ppaml_term terms[PPAML_MAX_TERMS];
    size_t term_count;
    int status;        /* a negative errno if it cannot be counted */
    char problem[384]; /* with a status: the cause and the cure */
};

/* Marks the event as one that cannot be counted. */
void ppaml_event_refuse(struct ppaml_event *event, int errnum, const char *format, ...)
    PPAML_PRINTF(3);

/* "TYPE:CONFIG", "rCONFIG", or a sum of such. */
void ppaml_event_format_code(const struct ppaml_event *event, char text[PPAML_EVENT_CODE_MAX]);

bool ppaml_event_is_hardware(const struct ppaml_event *event);

/* Keeps the known name that is nearest to a mistyped one. */
struct ppaml_hint {
    const char *typed;
    char nearest[PPAML_EVENT_NAME_MAX];
    size_t distance;
};

void ppaml_hint_consider(struct ppaml_hint *hint, const char *name);

#endif
