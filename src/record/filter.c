#include "record/filter.h"

#include "base/error.h"

#include <string.h>
#include <sys/mman.h>

bool ppaml_filter_grow(struct ppaml_filter *filter, uint32_t phase)
{
    PPAML_KEEP_ERRNO();
    size_t capacity = 2 * (size_t)phase + 128, each = sizeof *filter->phases;
    void *phases = mmap(NULL, capacity * each, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (phases == MAP_FAILED)
        return false;
    if (filter->phases) {
        memcpy(phases, filter->phases, filter->capacity * each);
        munmap(filter->phases, filter->capacity * each);
    }
    filter->phases = phases;
    filter->capacity = capacity;
    return true;
}

void ppaml_filter_clear(struct ppaml_filter *filter)
{
    if (filter->phases)
        munmap(filter->phases, filter->capacity * sizeof *filter->phases);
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
