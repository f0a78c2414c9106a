/* The one streaming pass over a trace's events, which gives every call to several consumers.
 * Workers read whole streams side by side. Each has its own state in every consumer, and the
 * states are merged at the end, so consumers need no locks. */
#ifndef PPAML_ANALYSIS_PASS_H
#define PPAML_ANALYSIS_PASS_H

#include "analysis/consumer.h"
#include "base/workers.h"

struct ppaml_pass {
    const struct ppaml_consumer *consumers;
    size_t consumer_count;
    bool in_order;   /* one worker, which takes the streams as the source lists them */
    bool is_extra;   /* another pass follows, so this one finds nothing about the trace */
    bool compensate; /* take the tracer's estimated cost out; a call's may then be below zero */
    ppaml_progress_callback *progress; /* may be NULL */
    void *progress_context;
};

/* Once for each open trace, after any extra ones; it completes the trace's findings. -EBADMSG: the
 * trace is damaged. */
int ppaml_pass_run(const struct ppaml_pass *pass, struct ppaml_trace *trace);

#endif
