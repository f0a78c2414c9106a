/* The shell patterns of an `include` or `exclude` setting. */
#ifndef PPAML_BASE_PATTERNS_H
#define PPAML_BASE_PATTERNS_H

#include <stdbool.h>
#include <stddef.h>

/* Zero-initialise. */
struct ppaml_patterns {
    char **items;
    size_t count, capacity;
};

/* Splits `list`, which may be NULL, at its commas. A backslash keeps a comma in a pattern. Gives 0,
 * or -ENOMEM with a message. */
int ppaml_patterns_split(struct ppaml_patterns *patterns, const char *list);

/* Whether any of them matches. */
bool ppaml_patterns_match(const struct ppaml_patterns *patterns, const char *name);

void ppaml_patterns_free(struct ppaml_patterns *patterns);

#endif
