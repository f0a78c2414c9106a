/* Has libotf2's reader give its events to a ppaml_events, which is the callbacks' user data. */
#ifndef PPAML_ANALYSIS_OTF2_CALLBACKS_H
#define PPAML_ANALYSIS_OTF2_CALLBACKS_H

#include "analysis/otf2/events.h"

/* NULL if there is no memory. */
OTF2_EvtReaderCallbacks *ppaml_events_callbacks(const struct ppaml_trace *trace);

#endif
