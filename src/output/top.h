/* The parts of `top` that a report lacks: recent costs, and what each thread is in. */
#ifndef PPAML_OUTPUT_TOP_H
#define PPAML_OUTPUT_TOP_H

#include "analysis/open_calls.h"
#include "analysis/profile.h"
#include "base/intern.h"
#include "output/table.h"

struct ppaml_top_sums {
    double calls, inclusive_ns, exclusive_ns;
};

/* What the previous refresh saw. Zero-initialise. */
struct ppaml_top_memory {
    struct ppaml_intern phases;
    PPAML_ARRAY(struct ppaml_top_sums) sums; /* by those, up to its capacity */
};

void ppaml_top_memory_free(struct ppaml_top_memory *memory);

/* Each writes at most `lines` rows, and gives 0 or -ENOMEM with a message. */

/* Each phase's cost since the memory was last given to this, which was `seconds` ago. */
int ppaml_top_write_recent(const struct ppaml_profile *phases, struct ppaml_top_memory *memory,
                           double seconds, const struct ppaml_terminal *terminal, size_t lines);

/* The threads that have been in their innermost call for longest come first. */
int ppaml_top_write_threads(const struct ppaml_trace *trace, const struct ppaml_open_calls *open,
                            const struct ppaml_terminal *terminal, size_t lines);

/* The field "threads". */
void ppaml_top_write_json(const struct ppaml_trace *trace, const struct ppaml_open_calls *open,
                          struct ppaml_json *json);

#endif
