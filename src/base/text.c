#include "base/text.h"

#include <ctype.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

/* The length of the character at `at`, or 0 if there is none. */
static size_t character_length(iconv_t decoder, const char *at)
{
    wchar_t character = 0;
    char *in = (char *)at, *out = (char *)&character;
    size_t in_left = strnlen(at, 4), out_left = sizeof character;
    iconv(decoder, &in, &in_left, &out, &out_left);
    return character <= 0x10ffff ? (size_t)(in - at) : 0;
}

char *ppaml_text_to_utf8(const char *bytes)
{
    const char *at = bytes;
    while (*at && isascii(*at))
        at++;
    if (!*at)
        return strdup(bytes);

    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    if (decoder == (iconv_t)-1)
        return NULL;
    char *text = malloc(4 * strlen(bytes) + 1), *out = text;
    for (at = bytes; text && *at; *out = '\0') {
        size_t length = character_length(decoder, at);
        if (length)
            out = mempcpy(out, at, length);
        else
            out += sprintf(out, "\\x%02x", (unsigned char)*at);
        at += length ? length : 1;
    }
    iconv_close(decoder);
    return text;
}

char *ppaml_text_trim(char *text)
{
    static const char spaces[] = " \t\r\n\f\v";
    text += strspn(text, spaces);
    size_t length = strlen(text);
    while (length && strchr(spaces, text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

static int same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t ppaml_text_distance(const char *a, const char *b)
{
    unsigned char edits[64][64];
    size_t rows = strnlen(a, 63), columns = strnlen(b, 63);
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                best = MIN(edits[i - 1][j], edits[i][j - 1]) + 1u;
                best = MIN(best, edits[i - 1][j - 1] + (size_t)!same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, edits[i - 2][j - 2] + 1u);
            edits[i][j] = (unsigned char)best;
        }
    }
    return edits[rows][columns];
}

bool ppaml_text_extend_list(char *list, size_t size, const char *separator, const char *item)
{
    size_t length = strlen(list);
    bool fits = length + 2 * strlen(separator) + strlen(item) + sizeof "..." <= size;
    snprintf(list + length, size - length, "%s%s", length ? separator : "", fits ? item : "...");
    return fits;
}

double ppaml_text_read_decimal(const char **at)
{
    double number = 0, scale = 1;
    for (; isdigit((unsigned char)**at); ++*at)
        number = 10 * number + (**at - '0');
    if (**at == '.')
        for (++*at; isdigit((unsigned char)**at); ++*at)
            number += (**at - '0') * (scale /= 10);
    return number;
}

bool ppaml_text_read_duration(const char *text, uint64_t *ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1},  {"us", 1e3},  {"\u00b5s", 1e3}, {"\u03bcs", 1e3}, {"ms", 1e6},
                 {"s", 1e9}, {"sec", 1e9}, {"min", 60e9},    {"h", 3600e9}};
    const char *unit = text;
    double number = ppaml_text_read_decimal(&unit);
    if (!isdigit((unsigned char)text[*text == '.']))
        return false;
    unit += strspn(unit, " \t");
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if ((strcasecmp(unit, units[i].name) == 0 || (!*unit && number == 0)) &&
            number * units[i].ns < 0x1p62) {
            *ns = (uint64_t)(number * units[i].ns + 0.5);
            return true;
        }
    }
    return false;
}
