#include "base/array.h"

#include <stdlib.h>
#include <string.h>

void *ppaml_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = *capacity + *capacity / 2 + 4;
    if (grown < wanted)
        grown = wanted;
    char *moved = reallocarray(items, grown, item_size);
    if (!moved)
        return items;
    memset(moved + *capacity * item_size, 0, (grown - *capacity) * item_size);
    *capacity = grown;
    return moved;
}
