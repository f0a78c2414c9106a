#include "base/pages.h"

#include "base/error.h"

#include <string.h>
#include <sys/mman.h>

enum {
    SMALLEST_TABLE_BYTES = 4096
};

void *ppaml_pages_take(size_t bytes)
{
    PPAML_KEEP_ERRNO();
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void ppaml_pages_give_back(void *pages, size_t bytes)
{
    if (pages)
        munmap(pages, bytes);
}

void *ppaml_pages_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t count = wanted + wanted / 2 + SMALLEST_TABLE_BYTES / item_size;
    void *grown = ppaml_pages_take(count * item_size);
    if (!grown)
        return items;
    if (items)
        memcpy(grown, items, *capacity * item_size);
    ppaml_pages_give_back(items, *capacity * item_size);
    *capacity = count;
    return grown;
}
