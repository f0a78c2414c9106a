/* A process's spans, and their tracks. A span may begin in one lane and end in another, so all are
 * gathered before any is given to a sink. */
#ifndef PPAML_CALLS_SPANS_H
#define PPAML_CALLS_SPANS_H

#include "calls/findings.h"
#include "calls/sink.h"

struct ppaml_span_record {
    uint64_t start_ns, end_ns;
    union {
        uint64_t id;
        uint64_t track;
    };
    uint32_t region;
    bool has_ended;
};

/* Zero-initialise; free(spans.items) releases it. */
struct ppaml_spans {
    struct ppaml_span_record *items;
    size_t count, capacity;
    bool are_unwanted; /* none is added */
    bool out_of_memory;
};

void ppaml_spans_add(struct ppaml_spans *spans, struct ppaml_span_record span);

/* Adds all of `from`, and releases it. */
void ppaml_spans_move(struct ppaml_spans *spans, struct ppaml_spans *from);

/* Drops the begins whose ends are there too, and puts each span on the first track that is free. */
void ppaml_spans_arrange(struct ppaml_spans *spans, const struct ppaml_spooled_process *process,
                         const struct ppaml_assignment *assignment);

/* Gives each track to the sink as a location. Gives 0, or a negative errno with a message. */
int ppaml_spans_give(const struct ppaml_spans *spans, struct ppaml_thread_place place,
                     struct ppaml_sink *sink, struct ppaml_finding_list *findings);

#endif
