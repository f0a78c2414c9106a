/* Why the kernel refused an event, and what to do about it. */
#ifndef PPAML_COUNTERS_ADVICE_H
#define PPAML_COUNTERS_ADVICE_H

#include "counters/event.h"

/* Refuses the event, given the positive errno of its trial. The status becomes -ENOENT for one that
 * this machine lacks, -EACCES for one that is forbidden, and -ENOSPC for too few counters. */
void ppaml_advice_diagnose(struct ppaml_event *event, int errnum);

/* Static text for a counter that passed its trial and failed later. Async-signal-safe. */
const char *ppaml_advice_on_loss(int errnum);

#endif
