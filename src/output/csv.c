#include "output/csv.h"

#include <stdbool.h>
#include <string.h>

static bool looks_like_formula(const char *text)
{
    char first = text[strspn(text, " \n")];
    return first && strchr("=+-@\t\r", first);
}

void ppaml_csv_text(FILE *out, const char *text)
{
    /* Some spreadsheets also split at semicolons and tabs. */
    const char *quote = strpbrk(text, "\",;\t\r\n") ? "\"" : "";
    fputs(quote, out);
    if (looks_like_formula(text))
        putc('\'', out);
    for (; *text; text++) {
        if (*text == '"')
            putc('"', out);
        putc(*text, out);
    }
    fputs(quote, out);
}
