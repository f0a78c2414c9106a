/* What is unusual about the beginning or end of a call. doc/trace-format.md gives the meanings. */
#ifndef PPAML_CALLS_MARKS_H
#define PPAML_CALLS_MARKS_H

#include "base/trace_names.h"

/* A mark's bit is the number of its attribute in our archives. */
enum ppaml_mark {
    PPAML_MARKED_UNFINISHED = 1 << 0,
    PPAML_MARKED_MISMATCH = 1 << 1,
    PPAML_MARKED_SUSPENDED = 1 << 2,
    PPAML_MARKED_CONTINUED = 1 << 3,
    PPAML_MARKED_END_KNOWN = 1 << 4,
    PPAML_MARKED_UNCOUNTED = 1 << 5,
};

enum {
    PPAML_MARKS = 6,
    /* More calls than this above a stop are a longjmp or skipped stops, not overlap. The limit also
     * keeps the events linear in the records. */
    PPAML_MOST_SUSPENDED = 16,
};

static const struct {
    const char *name, *description;
} ppaml_mark_names[PPAML_MARKS] = {
    {PPAML_MARK_UNFINISHED, "The call was never stopped"},
    {PPAML_MARK_MISMATCH, "The program skipped the call's stop"},
    {PPAML_MARK_SUSPENDED, "The call goes on after its caller's end"},
    {PPAML_MARK_CONTINUED, "The rest of a suspended call"},
    {PPAML_MARK_END_KNOWN, "The process died at this moment, or was still running"},
    {PPAML_MARK_UNCOUNTED, "The counters were not read at the call's end"},
};

#endif
