#include "output/plot.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    PLOT_HEIGHT = 9,
    PLOT_WIDTH = 56,
    PLOT_MARGIN = 12
};

/* Logarithmic from `low` to `high`, over `cells` characters. */
struct axis {
    double low, high;
    int cells;
};

struct grid {
    struct axis x, y;
    char rows[PLOT_HEIGHT][PLOT_WIDTH];
};

static double position(const struct axis *axis, double value)
{
    double span = log(axis->high / axis->low);
    return rint((axis->cells - 1) * (span > 0 ? log(value / axis->low) / span : 0.5));
}

static void mark(struct grid *grid, double size, double cost, char symbol)
{
    double x = position(&grid->x, size), y = position(&grid->y, cost);
    if (x >= 0 && x < grid->x.cells && y >= 0 && y < grid->y.cells)
        grid->rows[(int)y][(int)x] = symbol;
}

static void lay_out(struct grid *grid, const struct ppaml_plot *plot, int width)
{
    *grid = (struct grid){.x = {INFINITY, 0, width}, .y = {INFINITY, 0, PLOT_HEIGHT}};
    memset(grid->rows, ' ', sizeof grid->rows);
    const struct ppaml_point *points = plot->points, *end = points + plot->count;
    for (const struct ppaml_point *point = points; point < end; point++) {
        if (point->size <= 0 || point->cost <= 0)
            continue;
        grid->x.low = fmin(grid->x.low, point->size);
        grid->x.high = fmax(grid->x.high, point->size);
        grid->y.low = fmin(grid->y.low, point->cost);
        grid->y.high = fmax(grid->y.high, point->cost);
    }
    if (plot->shows_all_of_law)
        grid->y.high = fmax(grid->y.high, ppaml_law_cost(plot->law, grid->x.high));
    for (int x = 0; x < width; x++) {
        double size = grid->x.low * pow(grid->x.high / grid->x.low, (double)x / (width - 1));
        mark(grid, size, ppaml_law_cost(plot->law, size), '.');
    }
    for (const struct ppaml_point *point = points; point < end; point++)
        mark(grid, point->size, point->cost, point->left_out ? 'x' : 'o');
}

void ppaml_plot_draw(const struct ppaml_terminal *terminal, const struct ppaml_plot *plot)
{
    struct grid grid;
    int width = (int)MIN(PLOT_WIDTH, MAX(terminal->width, 3 * PLOT_MARGIN) - PLOT_MARGIN);
    lay_out(&grid, plot, width);
    for (int y = PLOT_HEIGHT - 1; y >= 0; y--) {
        struct ppaml_readable label = {""};
        if (y == 0 || y == PLOT_HEIGHT - 1)
            label = ppaml_readable_real(y ? grid.y.high : grid.y.low, plot->unit);
        int length = width;
        while (length > 0 && grid.rows[y][length - 1] == ' ')
            length--;
        fprintf(terminal->out, "%*s |%.*s\n", PLOT_MARGIN - 2, label.text, length, grid.rows[y]);
    }
    fprintf(terminal->out, "%*s+", PLOT_MARGIN - 1, "");
    for (int x = 0; x < width; x++)
        putc('-', terminal->out);
    putc('\n', terminal->out);
    size_t label = ppaml_terminal_text(NULL, plot->x_label, PLOT_MARGIN - 1);
    fprintf(terminal->out, "%*s", PLOT_MARGIN - 1 - (int)label, "");
    ppaml_terminal_text(terminal->out, plot->x_label, PLOT_MARGIN - 1);
    fprintf(terminal->out, " %-*s%*s\n", width / 2,
            ppaml_readable_real(grid.x.low, PPAML_UNIT_AMOUNT).text, width - width / 2,
            ppaml_readable_real(grid.x.high, PPAML_UNIT_AMOUNT).text);
}
