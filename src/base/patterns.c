#include "base/patterns.h"

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

int ppaml_patterns_split(struct ppaml_patterns *patterns, const char *list)
{
    while (list && *(list += strspn(list, ", \t\n\v\f\r"))) {
        size_t length = 0;
        while (list[length] && list[length] != ',')
            length += list[length] == '\\' && list[length + 1] ? 2 : 1;
        char **pattern = PPAML_PUSH(patterns);
        if (!pattern || !(*pattern = strndup(list, length)))
            return ppaml_fail_memory();
        const char *trimmed = ppaml_text_trim(*pattern);
        memmove(*pattern, trimmed, strlen(trimmed) + 1);
        list += length;
    }
    return 0;
}

bool ppaml_patterns_match(const struct ppaml_patterns *patterns, const char *name)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (fnmatch(patterns->items[i], name, 0) == 0)
            return true;
    return false;
}

void ppaml_patterns_free(struct ppaml_patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        free(patterns->items[i]);
    free(patterns->items);
    *patterns = (struct ppaml_patterns){0};
}
