#include "output/waits.h"

#include <sys/param.h>

enum column {
    PHASE,
    CALL,
    RANK,
    WAITED_FOR,
    WAIT,
    COUNT,
    KIND,
    COLUMNS
};

static const struct ppaml_column columns[COLUMNS] = {
    [PHASE] = {{"phase"}, "phase", PPAML_UNIT_TEXT, 0},
    [CALL] = {{"call"}, "call", PPAML_UNIT_TEXT, 0},
    [RANK] = {{"rank"}, "rank", PPAML_UNIT_EXACT, 0},
    [WAITED_FOR] = {{"waited_for"}, "waited for", PPAML_UNIT_EXACT, 0},
    [WAIT] = {{"wait_ns"}, "wait", PPAML_UNIT_NS, 0},
    [COUNT] = {{"count"}, "times", PPAML_UNIT_EXACT, 1},
    [KIND] = {{"kind"}, "why", PPAML_UNIT_TEXT, 2},
};

static void fill(void *context, size_t index, struct ppaml_cell *cells)
{
    struct ppaml_waits *waits = context;
    const struct ppaml_wait_row *row = &waits->rows.items[index];
    cells[PHASE] = ppaml_cell_text(ppaml_wait_phase(waits, row));
    cells[CALL] = ppaml_cell_text(ppaml_wait_call(waits, row));
    cells[RANK] = ppaml_cell_integer(ppaml_waits_rank(waits, row->process));
    cells[WAITED_FOR] = ppaml_cell_integer(ppaml_waits_rank(waits, row->waited_for));
    cells[WAIT] = ppaml_cell_real((double)row->wait_ns);
    cells[COUNT] = ppaml_cell_integer(row->count);
    cells[KIND] = ppaml_cell_text(ppaml_wait_kind_name(row->kind));
}

struct ppaml_table ppaml_waits_table(struct ppaml_waits *waits, size_t top)
{
    return (struct ppaml_table){columns, COLUMNS, MIN(waits->rows.count, top), fill, NULL, waits};
}
