/* The table for people: measures every cell, fits the columns to the terminal, and prints. */
#include "output/table.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    GAP = 2,
    COMFORTABLE_TEXT = 24, /* text keeps this width while there are spare columns to lose */
    NARROWEST_TEXT = 8,
    WIDEST_TEXT = 72 /* one huge name does not pad all the other rows */
};

struct layout {
    const struct ppaml_table *table;
    const struct ppaml_terminal *terminal;
    struct ppaml_cell *cells;
    size_t *widths; /* 0: not shown */
    size_t columns_lost;
};

static const char *bare_text(const struct ppaml_cell *cell, enum ppaml_unit unit,
                             struct ppaml_readable *buffer)
{
    if (cell->kind == PPAML_CELL_TEXT)
        return cell->text;
    if (cell->kind == PPAML_CELL_FLAG)
        return cell->flag ? "yes" : "no";
    if (cell->kind == PPAML_CELL_ABSENT)
        return cell->unknown ? "unknown" : "-";
    if (cell->kind == PPAML_CELL_REAL)
        *buffer = ppaml_readable_real(cell->real, unit);
    else if (unit == PPAML_UNIT_EXACT)
        *buffer = ppaml_readable_integer(cell->integer);
    else
        *buffer = ppaml_readable_real((double)cell->integer, unit);
    return buffer->text;
}

static const char *shown_text(const struct ppaml_cell *cell, enum ppaml_unit unit,
                              struct ppaml_readable *buffer)
{
    if (!cell->at_least || cell->kind == PPAML_CELL_ABSENT)
        return bare_text(cell, unit, buffer);
    struct ppaml_readable figure;
    snprintf(buffer->text, sizeof buffer->text, "at least %.20s", bare_text(cell, unit, &figure));
    return buffer->text;
}

/* A number is plain ASCII. */
static size_t width_of(const struct ppaml_cell *cell, const char *text, size_t limit)
{
    return cell->kind == PPAML_CELL_TEXT ? ppaml_terminal_text(NULL, text, limit) : strlen(text);
}

static void fill_headings(const struct layout *layout)
{
    for (size_t i = 0; i < layout->table->column_count; i++) {
        layout->cells[i] = ppaml_cell_text(layout->table->columns[i].heading);
        layout->cells[i].style = PPAML_STYLE_BOLD;
    }
}

static void widen(const struct layout *layout)
{
    for (size_t i = 0; i < layout->table->column_count; i++) {
        const struct ppaml_column *column = &layout->table->columns[i];
        if (!column->heading)
            continue;
        struct ppaml_readable buffer;
        const char *text = shown_text(&layout->cells[i], column->unit, &buffer);
        size_t width = layout->cells[i].indent + width_of(&layout->cells[i], text, SIZE_MAX);
        layout->widths[i] = MAX(layout->widths[i], MIN(width, WIDEST_TEXT));
    }
}

/* One past the last column shown. */
static size_t shown_end(const struct layout *layout)
{
    size_t end = layout->table->column_count;
    while (end > 0 && !layout->widths[end - 1])
        end--;
    return end;
}

/* The table's width if no text column is wider than `cap`. */
static size_t total_width(const struct layout *layout, size_t cap)
{
    size_t total = 0, end = shown_end(layout);
    for (size_t i = 0; i < end; i++) {
        size_t width = layout->widths[i];
        if (layout->table->columns[i].unit == PPAML_UNIT_TEXT)
            width = MIN(width, i + 1 == end ? PPAML_NARROWEST_PARAGRAPH : cap);
        total += (total && width ? GAP : 0) + width;
    }
    return total;
}

static bool lose_a_column(struct layout *layout)
{
    unsigned highest = 0;
    size_t chosen = 0;
    for (size_t i = 0; i < layout->table->column_count; i++) {
        if (layout->widths[i] && layout->table->columns[i].spare >= highest) {
            highest = layout->table->columns[i].spare;
            chosen = i;
        }
    }
    if (highest) {
        layout->widths[chosen] = 0;
        layout->columns_lost++;
    }
    return highest != 0;
}

static void fit_to_terminal(struct layout *layout)
{
    size_t room = layout->terminal->width, cap = WIDEST_TEXT;
    while (total_width(layout, COMFORTABLE_TEXT) > room && lose_a_column(layout))
        continue;
    while (total_width(layout, cap) > room && cap > NARROWEST_TEXT)
        cap--;
    for (size_t i = 0; i < layout->table->column_count; i++) {
        if (layout->table->columns[i].unit == PPAML_UNIT_TEXT)
            layout->widths[i] = MIN(layout->widths[i], cap);
    }
}

static void print_line(const struct layout *layout)
{
    const struct ppaml_terminal *terminal = layout->terminal;
    size_t end = shown_end(layout), cursor = 0, left = 0;
    bool ended = false;
    for (size_t i = 0; i < end; i++) {
        const struct ppaml_cell *cell = &layout->cells[i];
        enum ppaml_unit unit = layout->table->columns[i].unit;
        size_t width = layout->widths[i];
        struct ppaml_readable buffer;
        const char *text = width ? shown_text(cell, unit, &buffer) : "";
        size_t indent = MIN(cell->indent, width * 2 / 3);
        size_t limit = terminal->width == SIZE_MAX ? SIZE_MAX : width - indent;
        if (unit != PPAML_UNIT_TEXT && *text)
            indent = width - MIN(width, width_of(cell, text, limit));

        if (*text) {
            size_t start = MAX(left + indent, cursor ? cursor + GAP : 0);
            for (; cursor < start; cursor++)
                putc_unlocked(' ', terminal->out);
            if (cell->style)
                ppaml_terminal_style(terminal, cell->style);
            ended = unit == PPAML_UNIT_TEXT && i + 1 == end;
            if (ended)
                ppaml_terminal_paragraph(terminal, text, start);
            else
                cursor = start + ppaml_terminal_text(terminal->out, text, limit);
            if (cell->style)
                ppaml_terminal_style(terminal, PPAML_STYLE_PLAIN);
        }
        left += width ? width + GAP : 0;
    }
    if (!ended)
        putc('\n', terminal->out);
}

static void for_each_line(const struct layout *layout, void (*act)(const struct layout *))
{
    fill_headings(layout);
    act(layout);
    for (size_t row = 0; row < layout->table->row_count; row++) {
        ppaml_table_fill(layout->table, PPAML_FORMAT_TABLE, row, layout->cells);
        act(layout);
    }
}

int ppaml_table_write_aligned(const struct ppaml_table *table,
                              const struct ppaml_terminal *terminal)
{
    struct layout layout = {table, terminal, calloc(table->column_count, sizeof *layout.cells),
                            calloc(table->column_count, sizeof *layout.widths), 0};
    int status = layout.cells && layout.widths ? 0 : ppaml_fail_memory();
    if (status == 0) {
        for_each_line(&layout, widen);
        fit_to_terminal(&layout);
        for_each_line(&layout, print_line);
    }
    if (layout.columns_lost) {
        char hint[80];
        snprintf(hint, sizeof hint, "(%zu more column%s in a wider window, or with --format csv)",
                 layout.columns_lost, layout.columns_lost == 1 ? "" : "s");
        ppaml_terminal_paragraph(terminal, hint, 0);
    }
    free(layout.cells);
    free(layout.widths);
    return status;
}
