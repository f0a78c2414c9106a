/* One self-contained HTML page about a trace. Its size is bounded, however large the trace. */
#ifndef PPAML_OUTPUT_HTML_PAGE_H
#define PPAML_OUTPUT_HTML_PAGE_H

#include "analysis/notes.h"
#include "analysis/pass.h"
#include "output/html/content.h"

#include <stdio.h>

/* Each gives 0, or -ENOMEM with a message. */

/* Sets `consumers` of the pass that must come next. Free the page whatever this gives. */
int ppaml_page_init(struct ppaml_page *page, const struct ppaml_trace *trace, const char *name,
                    struct ppaml_pass *pass);
/* After the pass. It adds the advice to `notes`. Write errors stay in the stream. */
int ppaml_page_write(struct ppaml_page *page, struct ppaml_notes *notes, FILE *out);

void ppaml_page_free(struct ppaml_page *page);

#endif
