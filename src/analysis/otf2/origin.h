/* Where another writer's trace starts. */
#ifndef PPAML_ANALYSIS_OTF2_ORIGIN_H
#define PPAML_ANALYSIS_OTF2_ORIGIN_H

#include "analysis/otf2/definitions.h"

/* If the first call comes days after `first_tick`, the trace is made to start with that call. */
int ppaml_origin_move_near_calls(struct ppaml_trace *trace);

#endif
