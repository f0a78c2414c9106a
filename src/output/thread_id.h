/* The number that tells a trace's threads apart in every output. */
#ifndef PPAML_OUTPUT_THREAD_ID_H
#define PPAML_OUTPUT_THREAD_ID_H

#include "analysis/trace.h"

/* Threads of our traces may share an OTF2 location, so they are numbered in the trace's order. */
static inline uint64_t ppaml_thread_id(const struct ppaml_trace *trace, size_t thread)
{
    return trace->ours ? thread : trace->threads.items[thread].location;
}

/* Whether two threads of a process have the same name, so that people need the ID too. It also
 * gives true if there is no memory to find out. */
bool ppaml_thread_names_repeat(const struct ppaml_trace *trace);

#endif
