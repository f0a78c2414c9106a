/* Single calls as rows, for `calls` and the CSV export. */
#ifndef PPAML_OUTPUT_CALL_TABLE_H
#define PPAML_OUTPUT_CALL_TABLE_H

#include "analysis/call_list.h"
#include "output/table.h"

/* Set the first two, open it, and write its `table`, which points into this struct. */
struct ppaml_call_table {
    const struct ppaml_trace *trace;
    const struct ppaml_call_list *list; /* NULL if the rows are filled one by one */
    struct ppaml_table table;
    struct ppaml_column *columns;
    struct ppaml_intern field_names;
    char start[32];
};

/* Gives 0, or -ENOMEM with a message. Close it either way. */
int ppaml_call_table_open(struct ppaml_call_table *calls);
void ppaml_call_table_close(struct ppaml_call_table *calls);

/* These two set the cells of a row, which must start absent. */
void ppaml_call_table_fill(struct ppaml_call_table *calls, const struct ppaml_call *call,
                           uint32_t thread, const char *path, struct ppaml_cell *cells);

struct ppaml_moment {
    const char *kind, *name;
    uint32_t process, thread; /* the second may be PPAML_NONE */
    int64_t ns;
    double value;
};
void ppaml_call_table_fill_moment(const struct ppaml_call_table *calls,
                                  const struct ppaml_moment *moment, struct ppaml_cell *cells);

#endif
