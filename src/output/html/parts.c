/* What the parts have in common. */
#include "output/html/parts.h"

#include <stdio.h>
#include <string.h>

void ppaml_page_write_text(struct ppaml_json *json, const char *key, const char *text, size_t most)
{
    char cut[PPAML_PAGE_TEXT_BYTES + sizeof "…"];
    if (text && strnlen(text, most + 1) > most) {
        while (most > 0 && (text[most] & 0xc0) == 0x80) /* inside a character */
            most--;
        snprintf(cut, sizeof cut, "%.*s…", (int)most, text);
        text = cut;
    }
    ppaml_json_text(json, key, text);
}

void ppaml_page_write_reals(struct ppaml_json *json, const char *key, const double *values,
                            size_t count)
{
    ppaml_json_open_array(json, key);
    for (size_t i = 0; i < count; i++)
        ppaml_json_real(json, NULL, values[i]);
    ppaml_json_close_array(json);
}

void ppaml_page_write_costs(const struct ppaml_page *page, struct ppaml_json *json,
                            const struct ppaml_row *row, const char *inclusive_key,
                            const char *exclusive_key)
{
    ppaml_json_open_array(json, inclusive_key);
    for (size_t i = 0; i < page->trace->metrics.count; i++)
        ppaml_json_real(json, NULL, row->costs[i].inclusive);
    ppaml_json_close_array(json);
    ppaml_json_open_array(json, exclusive_key);
    for (size_t i = 0; i < page->trace->metrics.count; i++)
        ppaml_json_real(json, NULL, row->costs[i].exclusive);
    ppaml_json_close_array(json);
}
