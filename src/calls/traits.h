/* What is unusual about the beginning or end of a call. doc/trace-format.md gives the meanings. */
#ifndef PPAML_CALLS_TRAITS_H
#define PPAML_CALLS_TRAITS_H

#include "base/trace_names.h"

/* A trait's bit is the number of its attribute in our archives. */
enum ppaml_trait {
    PPAML_TRAIT_UNFINISHED = 1 << 0,
    PPAML_TRAIT_MISMATCH = 1 << 1,
    PPAML_TRAIT_SUSPENDED = 1 << 2,
    PPAML_TRAIT_CONTINUED = 1 << 3,
    PPAML_TRAIT_END_KNOWN = 1 << 4,
    PPAML_TRAIT_UNCOUNTED = 1 << 5,
};

enum {
    PPAML_TRAITS = 6,
    /* More calls than this above a stop are a longjmp or skipped stops, not overlap. The limit also
     * keeps the events linear in the records. */
    PPAML_MOST_SUSPENDED = 16,
};

static const struct {
    const char *name, *description;
} ppaml_trait_names[PPAML_TRAITS] = {
    {PPAML_ATTRIBUTE_UNFINISHED, "The call was never stopped"},
    {PPAML_ATTRIBUTE_MISMATCH, "The program skipped the call's stop"},
    {PPAML_ATTRIBUTE_SUSPENDED, "The call goes on after its caller's end"},
    {PPAML_ATTRIBUTE_CONTINUED, "The rest of a suspended call"},
    {PPAML_ATTRIBUTE_END_KNOWN, "The process died at this moment, or was still running"},
    {PPAML_ATTRIBUTE_UNCOUNTED, "The counters were not read at the call's end"},
};

#endif
