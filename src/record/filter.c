#include "record/filter.h"

#include "base/pages.h"

bool ppaml_filter_grow(struct ppaml_filter *filter, uint32_t phase)
{
    filter->phases = ppaml_pages_grow(filter->phases, &filter->capacity, phase + (size_t)1,
                                      sizeof *filter->phases);
    return phase < filter->capacity;
}

void ppaml_filter_clear(struct ppaml_filter *filter)
{
    ppaml_pages_give_back(filter->phases, filter->capacity * sizeof *filter->phases);
    *filter = (struct ppaml_filter){0};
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
