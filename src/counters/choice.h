/* Finds out, by trying, which of a list's events the calling thread can count. */
#ifndef PPAML_COUNTERS_CHOICE_H
#define PPAML_COUNTERS_CHOICE_H

#include "counters/meter.h"

/* Zero-initialise. */
struct ppaml_choice {
    ppaml_event_list events; /* those that were left out have a status */
    struct ppaml_plan plan;
    struct ppaml_meter *meter;       /* the trial that passed: open and running */
    char problem[PPAML_MESSAGE_MAX]; /* one line on what the user should know, or "" */
    int status;                      /* of the first event that was named and left out */
};

/* `text` is a list, `auto` or `none`. With `exact`, events that do not fit on the counters are left
 * out, as are repeats and any past PPAML_MAX_TRACED; otherwise they are multiplexed. Fails, with a
 * message, only for a list that is at fault as a whole, or without memory. Free the choice either
 * way. */
int ppaml_choice_make(struct ppaml_choice *choice, const char *text, bool exact);

/* The same for events that are already resolved. */
int ppaml_choice_try(struct ppaml_choice *choice, bool exact);

void ppaml_choice_close_meter(struct ppaml_choice *choice, bool in_child);
void ppaml_choice_free(struct ppaml_choice *choice);

#endif
