#include "output/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>
#include <wchar.h>

static size_t width_of(int descriptor)
{
    const char *columns = getenv("COLUMNS");
    long asked = columns ? strtol(columns, NULL, 10) : 0;
    if (asked > 0)
        return (size_t)asked;
    struct winsize window;
    if (ioctl(descriptor, TIOCGWINSZ, &window) != 0)
        return SIZE_MAX;
    return window.ws_col ? window.ws_col : 80;
}

struct ppaml_terminal ppaml_terminal_of(FILE *out)
{
    const char *kind = getenv("TERM"), *no_colour = getenv("NO_COLOR");
    bool refused = (kind && strcmp(kind, "dumb") == 0) || (no_colour && *no_colour);
    return (struct ppaml_terminal){out, width_of(fileno(out)), isatty(fileno(out)) && !refused};
}

void ppaml_terminal_style(const struct ppaml_terminal *terminal, enum ppaml_style style)
{
    static const int codes[] = {
        [PPAML_STYLE_PLAIN] = 0,    [PPAML_STYLE_BOLD] = 1, [PPAML_STYLE_GOOD] = 32,
        [PPAML_STYLE_WARNING] = 33, [PPAML_STYLE_BAD] = 31,
    };
    if (terminal->colour)
        fprintf(terminal->out, "\033[%dm", codes[style]);
}

/* One character of the text, as it is shown. */
struct glyph {
    size_t source_bytes, width;
    char shown[12];
};

static bool reorders_the_line(wchar_t character)
{
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static bool is_plain(char byte)
{
    return byte >= ' ' && byte < 0x7f;
}

static struct glyph glyph_at(const char *at)
{
    struct glyph glyph = {1, 1, {*at}};
    if (is_plain(*at))
        return glyph;

    wchar_t character = 0;
    size_t length = mbrtowc(&character, at, strnlen(at, 4), &(mbstate_t){0});
    if (*at == '\n' || *at == '\t') {
        glyph.width = sprintf(glyph.shown, "\\%c", *at == '\n' ? 'n' : 't');
    } else if (length < 2 || length > 4) {
        glyph.width = sprintf(glyph.shown, "\\x%02x", (unsigned char)*at);
    } else if (wcwidth(character) < 0 || reorders_the_line(character)) {
        glyph.width = sprintf(glyph.shown, "\\u%04x", (unsigned)character);
    } else {
        glyph.width = (size_t)wcwidth(character);
        memcpy(glyph.shown, at, length);
    }
    glyph.source_bytes = length > 4 ? 1 : length;
    return glyph;
}

static size_t write_span(FILE *out, const char *at, const char *end)
{
    size_t width = 0;
    while (at + width < end && is_plain(at[width]))
        width++;
    if (out)
        fwrite_unlocked(at, 1, width, out);
    for (at += width; at < end;) {
        struct glyph glyph = glyph_at(at);
        if (out)
            fputs(glyph.shown, out);
        width += glyph.width;
        at += glyph.source_bytes;
    }
    return width;
}

/* The end of the longest start of the text that fits in `width`. */
static const char *fit(const char *at, size_t width)
{
    while (*at) {
        struct glyph glyph = glyph_at(at);
        if (glyph.width > width)
            break;
        width -= glyph.width;
        at += glyph.source_bytes;
    }
    return at;
}

size_t ppaml_terminal_text(FILE *out, const char *text, size_t limit)
{
    static const char gap[] = "...";
    const char *end = text + strlen(text);
    if (limit == SIZE_MAX || fit(text, limit) == end)
        return write_span(out, text, end);

    size_t room = limit > strlen(gap) ? limit - strlen(gap) : 0;
    const char *tail = fit(text, write_span(NULL, text, end) - room / 3 - 1);
    tail += *tail ? glyph_at(tail).source_bytes : 0;
    size_t width = write_span(out, text, fit(text, room - room / 3));
    width += write_span(out, gap, gap + strlen(gap));
    return width + write_span(out, tail, end);
}

/* A closing NAME='value' is there to be pasted, so no line ends within it. NULL if there is none.
 */
static const char *setting_at_end(const char *text)
{
    const char *equals = strstr(text, "='");
    const char *space = equals && text[strlen(text) - 1] == '\''
                            ? memrchr(text, ' ', (size_t)(equals - text))
                            : NULL;
    return space && space > text ? space + 1 : NULL;
}

void ppaml_terminal_paragraph(const struct ppaml_terminal *terminal, const char *text,
                              size_t indent)
{
    size_t room = MAX(terminal->width, indent + PPAML_NARROWEST_PARAGRAPH) - indent;
    const char *pasted = setting_at_end(text);
    for (;;) {
        const char *end = text == pasted ? text + strlen(text) : fit(text, room);
        if (*end && pasted && end >= pasted)
            end = pasted - 1;
        const char *space = *end ? memrchr(text + 1, ' ', (size_t)(end - text)) : NULL;
        write_span(terminal->out, text, space ? space : end);
        putc('\n', terminal->out);
        if (!*end)
            return;
        text = space ? space + 1 : end;
        fprintf(terminal->out, "%*s", (int)indent, "");
    }
}

void ppaml_write_shell_word(FILE *out, const char *path)
{
    bool is_plain =
        !path[strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./")];
    fputs(*path == '-' ? "./" : "", out);
    fputs(is_plain ? "" : "'", out);
    for (; *path; path++) {
        if (*path == '\'')
            fputs("'\\'", out);
        putc(*path, out);
    }
    fputs(is_plain ? "" : "'", out);
}
