/* Which of a thread's calls are left out by a pause or by max_depth. A stop ends
 * its phase's latest start, so it is left out if starts of that phase have been left out since the
 * last one recorded. Async-signal-safe. */
#ifndef PPAML_RECORD_FILTER_H
#define PPAML_RECORD_FILTER_H

#include "base/array.h"
#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ppaml_filtered_phase {
    uint64_t open;   /* recorded or not; kept only under max_depth */
    uint64_t hidden; /* left out, and not yet stopped or written down */
    uint32_t next_listed;
    bool listed;
};

/* Zero-initialise. */
struct ppaml_filter {
    struct ppaml_filtered_phase *phases;
    size_t capacity;
    uint64_t depth;
    PPAML_ARRAY(uint32_t) stack; /* for an unwind: the open calls' phases, if they number `depth` */
    uint32_t first_listed; /* a phase's number plus 1, or 0: those that may have hidden calls */
};

bool ppaml_filter_grow(struct ppaml_filter *filter, uint32_t phase);
void ppaml_filter_clear(struct ppaml_filter *filter);

/* Follows the stack through a transition that is not the usual push or pop. */
void ppaml_filter_restack(struct ppaml_filter *filter, uint32_t phase, bool stop);

/* NULL without memory. */
PPAML_INLINE struct ppaml_filtered_phase *ppaml_filter_phase(struct ppaml_filter *filter,
                                                             uint32_t phase)
{
    return phase < filter->capacity || ppaml_filter_grow(filter, phase) ? &filter->phases[phase]
                                                                        : NULL;
}

/* Follows the depth through a transition. A stray stop changes nothing. */
PPAML_INLINE void ppaml_filter_count(struct ppaml_filter *filter, uint32_t phase, bool stop)
{
    struct ppaml_filtered_phase *calls = &filter->phases[phase];
    if (PPAML_UNLIKELY(stop && !calls->open))
        return;
    size_t count = filter->stack.count;
    if (PPAML_UNLIKELY(stop ? !count || filter->stack.items[count - 1] != phase
                            : count == filter->stack.capacity))
        ppaml_filter_restack(filter, phase, stop);
    else if (stop)
        filter->stack.count--;
    else
        filter->stack.items[filter->stack.count++] = phase;
    calls->open += stop ? -1 : 1;
    filter->depth += stop ? -1 : 1;
}

PPAML_INLINE void ppaml_filter_hide(struct ppaml_filter *filter, uint32_t phase)
{
    struct ppaml_filtered_phase *calls = &filter->phases[phase];
    calls->hidden++;
    if (!calls->listed) {
        calls->listed = true;
        calls->next_listed = filter->first_listed;
        filter->first_listed = phase + 1;
    }
}

/* Takes a phase off the list; false if there is none. */
bool ppaml_filter_take_listed(struct ppaml_filter *filter, uint32_t *phase);

#endif
