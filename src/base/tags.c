#include "base/tags.h"

#include "base/error.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

/* Copies up to one of `ends`, without the spaces around. False if that is over `most` bytes. */
static bool take_part(const char **at, const char *ends, char *part, size_t most)
{
    size_t length = 0, kept = 0;
    for (*at += strspn(*at, " \t"); !strchr(ends, **at); ++*at) {
        bool is_escaped = **at == '\\' && (*at)[1];
        *at += is_escaped;
        if (length == most)
            return false;
        part[length++] = **at;
        kept = is_escaped || !isblank((unsigned char)**at) ? length : kept;
    }
    part[kept] = '\0';
    return true;
}

int ppaml_tags_next(const char **at, struct ppaml_tag_text *tag)
{
    *at += strspn(*at, ", \t");
    if (!**at)
        return 0;
    bool fits = take_part(at, ",=", tag->key, PPAML_TAG_KEY_MAX);
    if (fits && (!*tag->key || **at != '='))
        return ppaml_fail(EINVAL,
                          "write key=value, with commas between tags and \\, for one inside");
    *at += fits;
    if (!fits || !take_part(at, ",", tag->value, PPAML_TAG_VALUE_MAX))
        return ppaml_fail(EINVAL, "a key has at most %d bytes, and a value %d", PPAML_TAG_KEY_MAX,
                          PPAML_TAG_VALUE_MAX);
    return 1;
}
