#include "record/filter.h"

#include "base/pages.h"

#include <string.h>

bool ppaml_filter_grow(struct ppaml_filter *filter, uint32_t phase)
{
    filter->phases = ppaml_pages_grow(filter->phases, &filter->capacity, phase + (size_t)1,
                                      sizeof *filter->phases);
    return phase < filter->capacity;
}

void ppaml_filter_clear(struct ppaml_filter *filter)
{
    ppaml_pages_give_back(filter->phases, filter->capacity * sizeof *filter->phases);
    PPAML_PAGES_FREE(&filter->stack);
    *filter = (struct ppaml_filter){0};
}

void ppaml_filter_restack(struct ppaml_filter *filter, uint32_t phase, bool stop)
{
    size_t count = filter->stack.count, above = 0;
    if (!stop && PPAML_PAGES_RESERVE(&filter->stack, count + 1))
        filter->stack.items[filter->stack.count++] = phase;
    while (stop && above < count && filter->stack.items[count - 1 - above] != phase)
        above++;
    if (stop && above < count) {
        uint32_t *stopped = filter->stack.items + --filter->stack.count - above;
        memmove(stopped, stopped + 1, above * sizeof *stopped);
    }
}

bool ppaml_filter_take_listed(struct ppaml_filter *filter, uint32_t *phase)
{
    if (!filter->first_listed)
        return false;
    *phase = filter->first_listed - 1;
    filter->first_listed = filter->phases[*phase].next_listed;
    filter->phases[*phase].listed = false;
    return true;
}
