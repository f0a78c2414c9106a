/* One self-contained HTML page about a trace. Its size has a bound that no trace can pass. */
#ifndef PPAML_OUTPUT_HTML_PAGE_H
#define PPAML_OUTPUT_HTML_PAGE_H

#include "analysis/notes.h"
#include "analysis/scaling.h"
#include "output/html/timeline.h"

#include <stdio.h>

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
    struct ppaml_timeline timeline;
    double overhead_ns;
    struct ppaml_consumer consumers[PPAML_MAX_CONSUMERS];
    struct ppaml_page_phase *phases; /* by phase, after the pass */
    size_t listed_count;             /* the first rows of by_phase are those that are listed */
};

/* Each gives 0, or -ENOMEM with a message. */

/* Sets `consumers` of the pass that must come next. Free the page whatever this gives. */
int ppaml_page_init(struct ppaml_page *page, const struct ppaml_trace *trace, const char *name,
                    struct ppaml_pass *pass);
/* After the pass. It adds its own to the notes. Write errors stay in the stream. */
int ppaml_page_write(struct ppaml_page *page, struct ppaml_notes *notes, FILE *out);

void ppaml_page_free(struct ppaml_page *page);

#endif
