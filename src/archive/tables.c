#include "archive/tables.h"

#include "base/text.h"

#include <stdlib.h>

OTF2_StringRef ppaml_tables_string(struct ppaml_tables *tables, const char *bytes)
{
    uint32_t string = ppaml_intern_find(&tables->strings, bytes, strlen(bytes));
    if (string != PPAML_INTERN_NONE)
        return string;
    char *text = ppaml_text_to_utf8(bytes); /* python3-otf2 refuses a trace with anything else */
    string = text ? ppaml_intern_add_text(&tables->strings, text) : PPAML_INTERN_NONE;
    free(text);
    tables->out_of_memory |= string == PPAML_INTERN_NONE;
    return string;
}
