/* A call, and what the pass needs of anything that consumes calls. */
#ifndef PPAML_ANALYSIS_CONSUMER_H
#define PPAML_ANALYSIS_CONSUMER_H

#include "analysis/trace.h"
#include "base/message.h"

enum {
    PPAML_MAX_CONSUMERS = 12
};

enum ppaml_call_flag {
    PPAML_CALL_SIZED = 1,
    PPAML_CALL_UNFINISHED = 2, /* never stopped, and closed at the last moment known */
    PPAML_CALL_OVERLAPS = 4,   /* it outlived a call around it */
    PPAML_CALL_END_KNOWN = 8,  /* unfinished, and its process died then, or is running now */
    PPAML_CALL_UNCOUNTED = 16, /* the counters were not read at its end, so its counts are NaN */
    PPAML_CALL_SPAN = 32,      /* all its costs are NaN, but for the inclusive time */
    PPAML_CALL_UNKNOWN =
        64 /* unfinished, and a stray stop may have been its own: its times are NaN */
        ,
    PPAML_CALL_CLIPPED = 128,  /* only its part inside the window is given; it is uncounted too */
    PPAML_CALL_NO_INDEX = 256, /* it is known only from totals */
    PPAML_CALL_PARTIAL = PPAML_CALL_UNFINISHED | PPAML_CALL_CLIPPED
};

/* Exclusive is what was spent while the call was the innermost. Neither holds the time that the
 * tracer took to empty its buffer. */
struct ppaml_cost {
    double inclusive, exclusive;
};

struct ppaml_call {
    uint32_t phase;
    uint32_t level; /* its place on the thread's stack when it started, from 1 */
    uint32_t depth; /* the same among the calls of its own phase */
    uint32_t flags;
    uint64_t index; /* how many calls of its phase the thread had started before it */
    uint64_t size;
    int64_t start_ns, end_ns; /* from the trace's start */
    uint64_t transitions;     /* the starts and stops whose cost is inside its inclusive cost */
    double overhead_ns;       /* the tracer's estimated part of its inclusive time */
    void *tags[PPAML_MAX_CONSUMERS]; /* tags[slot] is one consumer's, and starts undefined */
    struct ppaml_cost costs[];       /* by metric */
};

/* Whether the call may have gone on after the last moment known, so its time is a lower bound. A
 * call with a final reading was ended by its own thread, as when the call around it was stopped. */
static inline bool ppaml_call_is_open_ended(const struct ppaml_call *call)
{
    return (call->flags & (PPAML_CALL_UNFINISHED | PPAML_CALL_UNCOUNTED | PPAML_CALL_END_KNOWN |
                           PPAML_CALL_UNKNOWN)) == (PPAML_CALL_UNFINISHED | PPAML_CALL_UNCOUNTED);
}

/* A span has no thread, and a bounded timeline lacks some of the earlier calls. */
static inline bool ppaml_call_has_index(const struct ppaml_call *call,
                                        const struct ppaml_process_info *process)
{
    return !(call->flags & (PPAML_CALL_SPAN | PPAML_CALL_NO_INDEX)) && !process->keep &&
           !process->min_duration_ns;
}

/* The thread that a worker is reading. */
struct ppaml_current_thread {
    uint32_t thread;
    const double *transition_cost; /* by metric */
    const double *totals;          /* by metric: running totals at the latest start or stop */
    double overhead_ns;            /* the tracer's estimated time until then */
};

struct ppaml_thread_totals;

/* Those that give an int give 0, or a negative errno with a message, which ends the pass. Only
 * `start`, `leave` and `merge` are needed. */
struct ppaml_consumer {
    void *context;
    /* A new worker's state; NULL if there is no memory. `current` lasts as long as the state. */
    void *(*start)(void *context, const struct ppaml_current_thread *current, size_t slot);
    int (*begin_thread)(void *state);
    /* The call has no size, end or costs yet. The outermost call's parent has level 0. */
    int (*enter)(void *state, struct ppaml_call *call, const struct ppaml_call *parent);
    int (*sized)(void *state, struct ppaml_call *call);
    /* A thread's calls come in the order in which they ended; on the last track of spans, in which
     * they began. */
    int (*leave)(void *state, const struct ppaml_call *call);
    int (*value)(void *state, uint32_t number, int64_t ns, double value);
    /* Its communicator is one of the trace's, or PPAML_NONE. The call around it has not ended. */
    int (*message)(void *state, const struct ppaml_message *message, const struct ppaml_call *call);
    /* A pause, or a gap in a bounded timeline, begins or ends. */
    int (*pause)(void *state, bool begins, int64_t ns);
    int (*end_thread)(void *state);
    /* If the trace has a summary, one that has this gets each thread's totals, and no calls. */
    int (*take_totals)(void *state, const struct ppaml_thread_totals *totals);
    /* Takes over and frees a state, also after a failure. States come one at a time. */
    int (*merge)(void *context, void *state);
    /* After the last merge, if all went well. */
    int (*finish)(void *context);
};

#endif
