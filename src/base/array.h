/* Growing arrays. */
#ifndef PPAML_BASE_ARRAY_H
#define PPAML_BASE_ARRAY_H

#include <stddef.h>

/* Zero-initialise; free(array.items) releases it. */
#define PPAML_ARRAY(type)       \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Gives `items` with room for `wanted`, the new part zeroed. Without memory it gives `items` as
 * they were and leaves *capacity below `wanted`. */
void *ppaml_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* Makes room for `wanted` items; false if there is no memory. */
#define PPAML_RESERVE(array, wanted)                                                       \
    __extension__({                                                                        \
        size_t wanted_ = (wanted);                                                         \
        if (__builtin_expect(wanted_ > (array)->capacity, 0))                              \
            (array)->items = ppaml_array_grow((array)->items, &(array)->capacity, wanted_, \
                                              sizeof *(array)->items);                     \
        wanted_ <= (array)->capacity && (array)->items;                                    \
    })

/* A pointer to one more item at the end, zeroed unless it was used before; NULL without memory. */
#define PPAML_PUSH(array) \
    (PPAML_RESERVE(array, (array)->count + 1) ? &(array)->items[(array)->count++] : NULL)

/* Adds a copy of `value` at the end; false if there is no memory. */
#define PPAML_APPEND(array, value) \
    (PPAML_RESERVE(array, (array)->count + 1) && ((array)->items[(array)->count++] = (value), 1))

#endif
