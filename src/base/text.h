/* Text as users type it. */
#ifndef PPAML_BASE_TEXT_H
#define PPAML_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A copy that is valid UTF-8: each byte that is not becomes \xNN. NULL if there is no memory. */
char *ppaml_text_to_utf8(const char *bytes);

/* Cuts white space off both ends, in place. */
char *ppaml_text_trim(char *text);

/* The edits that turn one word into the other, ignoring case; a swap of neighbours is one edit.
 * Only the first 63 bytes of each are compared. For "did you mean" hints. */
size_t ppaml_text_distance(const char *a, const char *b);

/* Adds an item to a list of `size` bytes. If it is full, adds "..." and gives false. */
bool ppaml_text_extend_list(char *list, size_t size, const char *separator, const char *item);

/* Takes digits with an optional point from *at, whatever the program's locale. */
double ppaml_text_read_decimal(const char **at);

/* Such as "10us" or "1.5 min". Only 0 needs no unit. False if the text is anything else. */
bool ppaml_text_read_duration(const char *text, uint64_t *ns);

#endif
