/* A CPU's own event names, from libpfm4. The first call starts that library. */
#ifndef PPAML_COUNTERS_NATIVE_H
#define PPAML_COUNTERS_NATIVE_H

#include "counters/event.h"

/* Gives the event its term and description, or refuses it. False if there is no such name. */
bool ppaml_native_resolve(struct ppaml_event *event, const char *name, unsigned modes);

/* False on a CPU that is newer than the installed libpfm4. */
bool ppaml_native_knows_cpu(void);

void ppaml_native_suggest(struct ppaml_hint *hint);

/* Visits each event of this CPU's cores, as "EVENT" or once for each "EVENT:MASK". */
void ppaml_native_each(void (*visit)(const char *name, void *context), void *context);

#endif
