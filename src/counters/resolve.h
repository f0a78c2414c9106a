/* Turns the name that a user types into an event. */
#ifndef PPAML_COUNTERS_RESOLVE_H
#define PPAML_COUNTERS_RESOLVE_H

#include "counters/event.h"

/* Never fails: a bad name gives an event with a status. */
void ppaml_event_resolve(struct ppaml_event *event, const char *typed);

#endif
