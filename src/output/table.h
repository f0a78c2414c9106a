/* Rows of cells, as a table for people, CSV or JSON. Text stays text in each. No row is stored:
 * the table asks for each as it needs it. */
#ifndef PPAML_OUTPUT_TABLE_H
#define PPAML_OUTPUT_TABLE_H

#include "output/json.h"
#include "output/terminal.h"

#include <math.h>

enum ppaml_format {
    PPAML_FORMAT_TABLE,
    PPAML_FORMAT_CSV,
    PPAML_FORMAT_JSON
};

enum {
    PPAML_JSON_SCHEMA = 1,
    PPAML_FIELD_DEPTH = 3
};

struct ppaml_column {
    /* {"calls"}; or {"a", "b"}, which nests in JSON and is a.b in CSV; or {NULL} in neither. */
    const char *field[PPAML_FIELD_DEPTH];
    const char *heading; /* NULL: not in the table for people */
    enum ppaml_unit unit;
    unsigned spare; /* a narrow terminal drops the columns with the highest first; 0 is kept */
};

/* All zeros is a value that is absent: "-", an empty field, or null. */
struct ppaml_cell {
    enum {
        PPAML_CELL_ABSENT,
        PPAML_CELL_TEXT,
        PPAML_CELL_INTEGER,
        PPAML_CELL_REAL,
        PPAML_CELL_FLAG
    } kind;
    bool unwanted; /* set before `fill`, which may then skip it: this format leaves it out */
    bool at_least; /* a lower bound, as the table for people then says */
    bool unknown;  /* absent, and the table for people says that it is unknown */
    union {
        const char *text;
        uint64_t integer;
        double real;
        bool flag;
    };
    enum ppaml_style style;
    unsigned indent;
};

struct ppaml_table {
    const struct ppaml_column *columns;
    size_t column_count, row_count;
    /* Sets a row's cells, which start absent. Their texts must last until the next call. */
    void (*fill)(void *context, size_t row, struct ppaml_cell *cells);
    /* May be NULL: adds fields to a row's JSON object. */
    void (*extend_json)(void *context, size_t row, struct ppaml_json *json);
    void *context;
};

/* Each gives 0, or -ENOMEM with a message. Write errors stay in the stream. */

int ppaml_table_write_csv(const struct ppaml_table *table, FILE *out);

/* With no cells, the line of field names. */
int ppaml_table_write_csv_line(const struct ppaml_table *table, const struct ppaml_cell *cells,
                               FILE *out, bool is_terminal);

/* The array of rows alone, inside a document of the caller's. */
int ppaml_table_write_json(const struct ppaml_table *table, struct ppaml_json *json,
                           const char *key);

/* Fits the terminal: long names lose their middle, and text in the last column wraps. */
int ppaml_table_write_aligned(const struct ppaml_table *table,
                              const struct ppaml_terminal *terminal);

/* NULL is absent. */
static inline struct ppaml_cell ppaml_cell_text(const char *text)
{
    return (struct ppaml_cell){.kind = text ? PPAML_CELL_TEXT : PPAML_CELL_ABSENT, .text = text};
}

static inline struct ppaml_cell ppaml_cell_integer(uint64_t integer)
{
    return (struct ppaml_cell){.kind = PPAML_CELL_INTEGER, .integer = integer};
}

/* NaN is absent. */
static inline struct ppaml_cell ppaml_cell_real(double real)
{
    return (struct ppaml_cell){.kind = isfinite(real) ? PPAML_CELL_REAL : PPAML_CELL_ABSENT,
                               .real = real};
}

static inline struct ppaml_cell ppaml_cell_flag(bool flag)
{
    return (struct ppaml_cell){.kind = PPAML_CELL_FLAG, .flag = flag};
}

static inline void ppaml_table_fill(const struct ppaml_table *table, enum ppaml_format format,
                                    size_t row, struct ppaml_cell *cells)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct ppaml_column *column = &table->columns[i];
        bool wanted = format == PPAML_FORMAT_TABLE ? column->heading : column->field[0];
        cells[i] = (struct ppaml_cell){.unwanted = !wanted};
    }
    table->fill(table->context, row, cells);
}

#endif
