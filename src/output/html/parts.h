/* The parts of the page's JSON. page/data.js describes each field. */
#ifndef PPAML_OUTPUT_HTML_PARTS_H
#define PPAML_OUTPUT_HTML_PARTS_H

#include "output/html/content.h"
#include "output/json.h"

#include <sys/param.h>

/* Adds up the page's `overhead_ns`. */
struct ppaml_consumer ppaml_page_overhead_consumer(struct ppaml_page *page);

/* Fills its `buckets`, if the trace has values. */
struct ppaml_consumer ppaml_page_values_consumer(struct ppaml_page *page);

/* Those that give an int give 0, or -ENOMEM with a message. */
int ppaml_page_write_summary(const struct ppaml_page *page, struct ppaml_json *json);
void ppaml_page_write_phases(const struct ppaml_page *page, struct ppaml_json *json);
int ppaml_page_write_paths(const struct ppaml_page *page, struct ppaml_json *json);
void ppaml_page_write_bands(const struct ppaml_page *page, struct ppaml_json *json);
void ppaml_page_write_waits(const struct ppaml_page *page, struct ppaml_json *json);
void ppaml_page_write_moments(const struct ppaml_page *page, struct ppaml_json *json);
/* After other fields, in at most `room` bytes. */
int ppaml_page_write_singles(struct ppaml_page *page, struct ppaml_json *json, size_t room);

/* Text of more than `most` bytes, at most PPAML_PAGE_LONGEST_TEXT, loses its middle. NULL is null.
 */
void ppaml_page_write_text(struct ppaml_json *json, const char *key, const char *text, size_t most);

void ppaml_page_write_reals(struct ppaml_json *json, const char *key, const double *values,
                            size_t count);

/* The fields that name a thread, and say how its process ended. */
void ppaml_page_write_thread(const struct ppaml_page *page, struct ppaml_json *json, size_t thread);

/* Null if the row compares no ranks or threads. */
void ppaml_page_write_across(const struct ppaml_page *page, struct ppaml_json *json,
                             const char *key, const struct ppaml_row *row);

/* Two arrays by metric: the inclusive costs and the exclusive. */
void ppaml_page_write_costs(const struct ppaml_page *page, struct ppaml_json *json,
                            const struct ppaml_row *row, const char *inclusive_key,
                            const char *exclusive_key);

enum {
    PPAML_PAGE_NAME_BYTES = 120,
    PPAML_PAGE_TEXT_BYTES = 1000,
    PPAML_PAGE_LONGEST_TEXT = 4096
};

#endif
