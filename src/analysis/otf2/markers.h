/* An archive's markers, which are its marks. */
#ifndef PPAML_ANALYSIS_OTF2_MARKERS_H
#define PPAML_ANALYSIS_OTF2_MARKERS_H

#include "analysis/otf2/definitions.h"

/* After the definitions. Gives 0, or a negative errno with a message. */
int ppaml_markers_read(struct ppaml_trace *trace, OTF2_Reader *reader);

#endif
