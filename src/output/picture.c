#include "output/picture.h"

#include <sys/param.h>

enum {
    JSON_BARS = 48,
    TERMINAL_BARS = 16,
    LONGEST_BAR = 40
};

void ppaml_picture_title(const struct ppaml_terminal *terminal, const char *title)
{
    putc('\n', terminal->out);
    ppaml_terminal_style(terminal, PPAML_STYLE_BOLD);
    ppaml_terminal_text(terminal->out, title, terminal->width);
    ppaml_terminal_style(terminal, PPAML_STYLE_PLAIN);
    putc('\n', terminal->out);
}

void ppaml_histogram_draw(const struct ppaml_terminal *terminal,
                          const struct ppaml_distribution *durations)
{
    struct ppaml_bar bars[TERMINAL_BARS];
    size_t count = ppaml_distribution_histogram(durations, bars, TERMINAL_BARS);
    uint64_t tallest = 0;
    for (size_t i = 0; i < count; i++)
        tallest = MAX(tallest, bars[i].count);
    int digits = (int)strlen(ppaml_readable_integer(tallest).text);
    for (size_t i = 0; i < count; i++) {
        int used = fprintf(terminal->out, "  %7s to %7s  %*s%s",
                           ppaml_readable_real(bars[i].low, PPAML_UNIT_NS).text,
                           ppaml_readable_real(bars[i].high, PPAML_UNIT_NS).text, digits,
                           ppaml_readable_integer(bars[i].count).text, bars[i].count ? " " : "");
        double room = fmin(LONGEST_BAR, fmax(1, (double)terminal->width - used));
        for (int left = (int)ceil(room * (double)bars[i].count / (double)tallest); left > 0; left--)
            putc('#', terminal->out);
        putc('\n', terminal->out);
    }
}

void ppaml_histogram_write_json(struct ppaml_json *json, const char *key,
                                const struct ppaml_distribution *durations)
{
    struct ppaml_bar bars[JSON_BARS];
    size_t count = ppaml_distribution_histogram(durations, bars, JSON_BARS);
    ppaml_json_open_array(json, key);
    for (size_t i = 0; i < count; i++) {
        ppaml_json_open_object(json, NULL);
        ppaml_json_real(json, "low_ns", bars[i].low);
        ppaml_json_real(json, "high_ns", bars[i].high);
        ppaml_json_integer(json, "calls", bars[i].count);
        ppaml_json_close_object(json);
    }
    ppaml_json_close_array(json);
}
