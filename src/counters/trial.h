/* Finds out, by trying, which of a list's events the calling thread can count. */
#ifndef PPAML_COUNTERS_TRIAL_H
#define PPAML_COUNTERS_TRIAL_H

#include "counters/meter.h"

/* Zero-initialise. */
struct ppaml_trial {
    ppaml_event_list events; /* those that were left out have a status */
    struct ppaml_plan plan;
    struct ppaml_meter *meter;       /* of the events that work: open and running */
    char problem[PPAML_MESSAGE_MAX]; /* one line on what the user should know, or "" */
    int status;                      /* of the first event that was named and left out */
};

/* `text` is a list, `auto` or `none`. With `exact`, events that do not fit on the counters are left
 * out, as are repeats and any past PPAML_MAX_TRACED; otherwise they are multiplexed. Fails, with a
 * message, only for a list that is at fault as a whole, or without memory. Free the trial either
 * way. */
int ppaml_trial_make(struct ppaml_trial *trial, const char *text, bool exact);

/* The same for events that are already resolved. */
int ppaml_trial_run(struct ppaml_trial *trial, bool exact);

void ppaml_trial_close_meter(struct ppaml_trial *trial, bool in_child);
void ppaml_trial_free(struct ppaml_trial *trial);

#endif
