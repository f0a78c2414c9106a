/* What the pass collects for the HTML page. */
#ifndef PPAML_OUTPUT_HTML_CONTENT_H
#define PPAML_OUTPUT_HTML_CONTENT_H

#include "analysis/call_list.h"
#include "analysis/open_calls.h"
#include "analysis/profile.h"
#include "analysis/scaling.h"
#include "analysis/waits.h"
#include "output/html/timeline.h"

enum {
    PPAML_PAGE_UNLISTED = -1,
    PPAML_PAGE_SCALINGS = 3 /* of time and of two counters */
};

struct ppaml_page_phase {
    int listed_as;    /* its row in by_phase, or PPAML_PAGE_UNLISTED */
    size_t depths_at; /* its first row in by_depth */
    size_t slowest_at;
    const struct ppaml_curve *curves[PPAML_PAGE_SCALINGS]; /* NULL if it has no sizes */
};

struct ppaml_page {
    const struct ppaml_trace *trace;
    const char *name; /* of the trace, for people */
    struct ppaml_profile by_phase, by_depth, by_path;
    struct ppaml_scaling scalings[PPAML_PAGE_SCALINGS];
    size_t scaling_count;
    struct ppaml_call_list slowest;
    struct ppaml_open_calls left_open; /* only of a trace with a summary */
    struct ppaml_page_bucket *buckets; /* by value, then by time */
    struct ppaml_page_timeline timeline;
    double overhead_ns;
    struct ppaml_waits *waits; /* the caller sets it, from an earlier pass */
    struct ppaml_consumer consumers[PPAML_MAX_CONSUMERS];
    struct ppaml_page_phase *phases; /* by phase, after the pass */
    size_t listed_count;             /* the first rows of by_phase are those that are listed */
};

#endif
