/* Text for people to read. Characters are decoded in the LC_CTYPE locale. */
#ifndef PPAML_OUTPUT_TERMINAL_H
#define PPAML_OUTPUT_TERMINAL_H

#include "output/readable.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct ppaml_terminal {
    FILE *out;
    size_t width; /* SIZE_MAX for a file or pipe, unless COLUMNS is set */
    bool colour;
};

enum {
    PPAML_NARROWEST_PARAGRAPH = 16
};

enum ppaml_style {
    PPAML_STYLE_PLAIN,
    PPAML_STYLE_BOLD,
    PPAML_STYLE_GOOD,
    PPAML_STYLE_WARNING,
    PPAML_STYLE_BAD
};

struct ppaml_terminal ppaml_terminal_of(FILE *out);

/* Lasts until the next style. */
void ppaml_terminal_style(const struct ppaml_terminal *terminal, enum ppaml_style style);

/* Writes text with all that is not printable escaped, and gives the columns that it took. Text
 * wider than `limit` loses its middle. With `out` NULL it only measures. */
size_t ppaml_terminal_text(FILE *out, const char *text, size_t limit);

/* Writes escaped text and a newline, wrapped at spaces. The cursor is at column `indent`. */
void ppaml_terminal_paragraph(const struct ppaml_terminal *terminal, const char *text,
                              size_t indent);

/* Quotes a file name, if need be, so that a shell takes it as it is and a command as no option. */
void ppaml_write_shell_word(FILE *out, const char *path);

#endif
