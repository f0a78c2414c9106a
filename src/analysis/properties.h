/* Takes in what only ppamltracer says of its processes and threads. */
#ifndef PPAML_ANALYSIS_PROPERTIES_H
#define PPAML_ANALYSIS_PROPERTIES_H

#include "analysis/trace.h"
#include "calls/properties.h"

/* A property's text must last as long as the trace. One that is not known is passed over. */
void ppaml_take_process_property(struct ppaml_trace *trace, struct ppaml_process_info *process,
                                 const struct ppaml_property *property);
void ppaml_take_thread_property(struct ppaml_trace *trace, struct ppaml_thread_info *thread,
                                const struct ppaml_property *property);

#endif
