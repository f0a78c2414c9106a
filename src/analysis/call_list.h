/* Keeps single calls: all of them, or the slowest. */
#ifndef PPAML_ANALYSIS_CALL_LIST_H
#define PPAML_ANALYSIS_CALL_LIST_H

#include "analysis/consumer.h"

enum {
    PPAML_LISTED_CALLS_MAX = 1000000
};

struct ppaml_listed_call {
    struct ppaml_call *call;
    const char *path; /* NULL if it is not known */
    uint32_t thread;
    bool only_in_totals;
};

/* Set what comes before `calls`, and zero the rest. */
struct ppaml_call_list {
    const struct ppaml_trace *trace;
    const bool *chosen_phases; /* NULL: all */
    size_t slowest;            /* this many, longest first; or 0 for all, earliest first */
    bool of_each_phase;        /* so many of each, and without their paths */
    PPAML_ARRAY(struct ppaml_listed_call) calls;
    struct ppaml_intern paths;
};

/* Fills in one or two consumers, and gives how many. With too many calls, their pass fails with
 * -E2BIG. */
size_t ppaml_call_list_consumers(struct ppaml_call_list *list, struct ppaml_consumer *consumers);

void ppaml_call_list_free(struct ppaml_call_list *list);

#endif
