/* The consumer behind the page's timeline: a bounded picture of each thread's calls and counters.
 */
#ifndef PPAML_OUTPUT_HTML_TIMELINE_H
#define PPAML_OUTPUT_HTML_TIMELINE_H

#include "output/html/singles.h"
#include "output/html/track.h"

struct ppaml_page_unfinished {
    struct ppaml_slice slice;
    size_t row;
};

/* One thread's part of the timeline. */
struct ppaml_page_timeline_band {
    /* A row for each level of nesting. The values are by metric, except that time's place holds
     * the tracer's own time. A budget of 0: the thread gets no band. */
    struct ppaml_track calls;
    /* One row: the time between transitions, with what each counter counted. */
    struct ppaml_track stretches;
    struct ppaml_track pauses; /* one row */
    /* Innermost first, and in no track, so that they are never merged or too deep. */
    PPAML_ARRAY(struct ppaml_page_unfinished) unfinished;
    PPAML_ARRAY(double) unfinished_values;
    uint64_t deep_calls; /* below the last row */
};

struct ppaml_page_timeline {
    const struct ppaml_trace *trace;
    struct ppaml_page_timeline_band *bands; /* by thread */
    uint64_t bands_left_out;                /* threads that have calls, but no band */
    _Atomic size_t unfinished[2];           /* that were met: with counts, and without */
    struct ppaml_singles singles;
};

enum {
    PPAML_PAGE_UNFINISHED_MAX = 25000 /* of each of those kinds */
};

/* Shares the budget out among the threads. Gives 0, or -ENOMEM with a message; free it anyway. */
int ppaml_page_timeline_init(struct ppaml_page_timeline *timeline, const struct ppaml_trace *trace);
struct ppaml_consumer ppaml_page_timeline_consumer(struct ppaml_page_timeline *timeline);
void ppaml_page_timeline_free(struct ppaml_page_timeline *timeline);

#endif
