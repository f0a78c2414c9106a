/* Tables that grow without malloc, for code that may run inside a signal handler or inside the
 * program's allocator. Async-signal-safe; errno is kept. */
#ifndef PPAML_BASE_PAGES_H
#define PPAML_BASE_PAGES_H

#include <stddef.h>

/* Zeroed memory that will not fault, or NULL. */
void *ppaml_pages_take(size_t bytes);

/* Does nothing to NULL. */
void ppaml_pages_give_back(void *pages, size_t bytes);

/* As ppaml_array_grow. */
void *ppaml_pages_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* For a PPAML_ARRAY: as PPAML_RESERVE, and what releases it. */
#define PPAML_PAGES_RESERVE(array, wanted)                                                 \
    __extension__({                                                                        \
        size_t wanted_ = (wanted);                                                         \
        if (__builtin_expect(wanted_ > (array)->capacity, 0))                              \
            (array)->items = ppaml_pages_grow((array)->items, &(array)->capacity, wanted_, \
                                              sizeof *(array)->items);                     \
        wanted_ <= (array)->capacity && (array)->items;                                    \
    })

#define PPAML_PAGES_FREE(array) \
    ppaml_pages_give_back((array)->items, (array)->capacity * sizeof *(array)->items)

#endif
