/* What the pass collects for the HTML page. */
#ifndef PPAML_OUTPUT_HTML_CONTENT_H
#define PPAML_OUTPUT_HTML_CONTENT_H

#include "analysis/profile.h"
#include "analysis/scaling.h"
#include "output/html/timeline.h"

enum {
    PPAML_PAGE_UNLISTED = -1
};

struct ppaml_page_phase {
    int listed_as;                   /* its row in by_phase, or PPAML_PAGE_UNLISTED */
    size_t depths_at;                /* its first row in by_depth */
    const struct ppaml_curve *curve; /* NULL if it has no sizes */
};

struct ppaml_page {
    const struct ppaml_trace *trace;
    const char *name; /* of the trace, for people */
    struct ppaml_profile by_phase, by_depth, by_path;
    struct ppaml_scaling scaling;
    struct ppaml_page_timeline timeline;
    double overhead_ns;
    struct ppaml_consumer consumers[PPAML_MAX_CONSUMERS];
    struct ppaml_page_phase *phases; /* by phase, after the pass */
    size_t listed_count;             /* the first rows of by_phase are those that are listed */
};

#endif
