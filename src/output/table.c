#include "output/table.h"

#include "base/error.h"
#include "output/csv.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t field_depth(const struct ppaml_column *column)
{
    size_t depth = 0;
    while (depth < PPAML_FIELD_DEPTH && column->field[depth])
        depth++;
    return depth;
}

/* Joins the parts with dots. A file gets the text exactly, a terminal its escaped form. */
static int write_csv_field(FILE *out, bool is_terminal, const char *const *parts, size_t count)
{
    if (count == 1 && !is_terminal) {
        ppaml_csv_text(out, parts[0]);
        return 0;
    }
    char *text = NULL;
    size_t size = 0;
    FILE *joined = open_memstream(&text, &size);
    if (!joined)
        return ppaml_fail_memory();
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "." : "", joined);
        if (is_terminal)
            ppaml_terminal_text(joined, parts[i], SIZE_MAX);
        else
            fputs(parts[i], joined);
    }
    int status = fclose(joined) == 0 ? 0 : ppaml_fail_memory();
    if (status == 0)
        ppaml_csv_text(out, text);
    free(text);
    return status;
}

int ppaml_table_write_csv_line(const struct ppaml_table *table, const struct ppaml_cell *cells,
                               FILE *out, bool is_terminal)
{
    int status = 0;
    const char *separator = "";
    for (size_t i = 0; i < table->column_count && status == 0; i++) {
        const struct ppaml_column *column = &table->columns[i];
        if (!column->field[0])
            continue;
        fputs_unlocked(separator, out);
        separator = ",";
        if (!cells)
            status = write_csv_field(out, is_terminal, column->field, field_depth(column));
        else if (cells[i].kind == PPAML_CELL_TEXT)
            status = write_csv_field(out, is_terminal, &cells[i].text, 1);
        else if (cells[i].kind == PPAML_CELL_INTEGER)
            ppaml_write_integer(out, cells[i].integer);
        else if (cells[i].kind == PPAML_CELL_REAL)
            ppaml_write_real(out, cells[i].real);
        else if (cells[i].kind == PPAML_CELL_FLAG)
            fputs(cells[i].flag ? "true" : "false", out);
    }
    putc('\n', out);
    return status;
}

int ppaml_table_write_csv(const struct ppaml_table *table, FILE *out)
{
    struct ppaml_cell *cells = calloc(table->column_count, sizeof *cells);
    if (!cells)
        return ppaml_fail_memory();
    bool is_terminal = isatty(fileno(out));
    int status = ppaml_table_write_csv_line(table, NULL, out, is_terminal);
    for (size_t row = 0; row < table->row_count && status == 0; row++) {
        ppaml_table_fill(table, PPAML_FORMAT_CSV, row, cells);
        status = ppaml_table_write_csv_line(table, cells, out, is_terminal);
    }
    free(cells);
    return status;
}

static void write_json_cell(struct ppaml_json *json, const char *key, const struct ppaml_cell *cell)
{
    switch (cell->kind) {
    case PPAML_CELL_ABSENT:
        ppaml_json_null(json, key);
        break;
    case PPAML_CELL_TEXT:
        ppaml_json_text(json, key, cell->text);
        break;
    case PPAML_CELL_INTEGER:
        ppaml_json_integer(json, key, cell->integer);
        break;
    case PPAML_CELL_REAL:
        ppaml_json_real(json, key, cell->real);
        break;
    case PPAML_CELL_FLAG:
        ppaml_json_flag(json, key, cell->flag);
        break;
    }
}

static void write_json_fields(const struct ppaml_table *table, const struct ppaml_cell *cells,
                              struct ppaml_json *json)
{
    const char *const *open_path = NULL;
    size_t open = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const char *const *path = table->columns[i].field;
        size_t depth = field_depth(&table->columns[i]), shared = 0;
        if (depth == 0)
            continue;
        while (shared < open && shared + 1 < depth && strcmp(open_path[shared], path[shared]) == 0)
            shared++;
        for (; open > shared; open--)
            ppaml_json_close_object(json);
        for (; open + 1 < depth; open++)
            ppaml_json_open_object(json, path[open]);
        open_path = path;
        write_json_cell(json, path[open], &cells[i]);
    }
    for (; open > 0; open--)
        ppaml_json_close_object(json);
}

int ppaml_table_write_json(const struct ppaml_table *table, struct ppaml_json *json,
                           const char *key)
{
    struct ppaml_cell *cells = calloc(table->column_count, sizeof *cells);
    if (!cells)
        return ppaml_fail_memory();
    ppaml_json_open_array(json, key);
    for (size_t row = 0; row < table->row_count; row++) {
        ppaml_table_fill(table, PPAML_FORMAT_JSON, row, cells);
        ppaml_json_break_line(json);
        ppaml_json_open_object(json, NULL);
        write_json_fields(table, cells, json);
        if (table->extend_json)
            table->extend_json(table->context, row, json);
        ppaml_json_close_object(json);
    }
    ppaml_json_close_array(json);
    free(cells);
    return 0;
}
