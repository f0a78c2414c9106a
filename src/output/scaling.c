#include "output/scaling.h"

#include "output/document.h"
#include "output/picture.h"

#include <sys/param.h>

enum column {
    PHASE,
    METRIC,
    MODEL,
    EXPONENT,
    INTERVAL,
    EXPONENT_LOW,
    EXPONENT_HIGH,
    BASE,
    ERROR,
    SIZES,
    CALLS,
    CLOSEST,
    REASON,
    COLUMNS
};

static const struct ppaml_column columns[COLUMNS] = {
    [PHASE] = {{"phase"}, "phase", PPAML_UNIT_TEXT, 0},
    [METRIC] = {.field = {"metric"}},
    [MODEL] = {{"model"}, "model", PPAML_UNIT_TEXT, 0},
    [EXPONENT] = {{"exponent"}, "exponent", PPAML_UNIT_RATIO, 0},
    [INTERVAL] = {{NULL}, "95% interval", PPAML_UNIT_RATIO, 1},
    [EXPONENT_LOW] = {.field = {"exponent_low"}},
    [EXPONENT_HIGH] = {.field = {"exponent_high"}},
    [BASE] = {.field = {"base"}},
    [ERROR] = {{"error_percent"}, "error", PPAML_UNIT_PERCENT, 2},
    [SIZES] = {{NULL}, "sizes", PPAML_UNIT_EXACT, 3},
    [CALLS] = {{"calls"}, "calls", PPAML_UNIT_EXACT, 4},
    [CLOSEST] = {.field = {"closest_model"}},
    [REASON] = {.field = {"reason"}},
};

enum {
    PLOT_HEIGHT = 9,
    PLOT_WIDTH = 56,
    PLOT_MARGIN = 12
};

static bool is_fitted(const struct ppaml_curve *curve)
{
    return !isnan(curve->fit.error);
}

static bool is_exponential(const struct ppaml_curve *curve)
{
    return curve->fit.law.model == PPAML_MODEL_EXPONENTIAL;
}

static struct ppaml_readable readable_size(double size)
{
    return ppaml_readable_real(rint(size), PPAML_UNIT_AMOUNT);
}

static void fill(void *context, size_t row, struct ppaml_cell *cells)
{
    struct ppaml_scaling_view *view = context;
    const struct ppaml_trace *trace = view->scaling->trace;
    const struct ppaml_curve *curve = &view->scaling->curves.items[row];
    const struct ppaml_fit *fit = &curve->fit;
    snprintf(view->interval, sizeof view->interval, "%.24s to %.24s",
             ppaml_readable_real(fit->exponent_low, PPAML_UNIT_RATIO).text,
             ppaml_readable_real(fit->exponent_high, PPAML_UNIT_RATIO).text);
    snprintf(view->sizes, sizeof view->sizes, "%s to %s",
             readable_size(curve->points.items[0].size).text,
             readable_size(curve->points.items[curve->points.count - 1].size).text);

    cells[PHASE] = ppaml_cell_text(trace->phases.items[curve->phase].name);
    cells[METRIC] = ppaml_cell_text(trace->metrics.items[view->scaling->metric].name);
    cells[MODEL] = ppaml_cell_text(ppaml_fit_verdict(fit));
    cells[MODEL].style = *fit->doubt ? PPAML_STYLE_WARNING : PPAML_STYLE_BOLD;
    cells[EXPONENT] = ppaml_cell_real(fit->exponent);
    cells[INTERVAL] = ppaml_cell_text(is_fitted(curve) ? view->interval : NULL);
    cells[EXPONENT_LOW] = ppaml_cell_real(fit->exponent_low);
    cells[EXPONENT_HIGH] = ppaml_cell_real(fit->exponent_high);
    cells[BASE] = ppaml_cell_real(is_exponential(curve) ? exp(fit->law.log_base) : NAN);
    cells[ERROR] = ppaml_cell_real(100 * fit->error);
    cells[SIZES] = ppaml_cell_text(view->sizes);
    cells[CALLS] = ppaml_cell_integer(curve->calls);
    cells[CLOSEST] = ppaml_cell_text(is_fitted(curve) ? ppaml_model_name(fit->law.model) : NULL);
    cells[REASON] = ppaml_cell_text(*fit->doubt ? fit->doubt : NULL);
}

static void extend_json(void *context, size_t row, struct ppaml_json *json)
{
    const struct ppaml_scaling_view *view = context;
    const struct ppaml_curve *curve = &view->scaling->curves.items[row];
    ppaml_json_open_array(json, "points");
    for (size_t i = 0; i < curve->points.count; i++) {
        const struct ppaml_point *point = &curve->points.items[i];
        ppaml_json_open_object(json, NULL);
        ppaml_json_real(json, "size", point->size);
        ppaml_json_real(json, "cost", point->cost);
        ppaml_json_real(json, "fitted", ppaml_law_cost(&curve->fit.law, point->size));
        ppaml_json_integer(json, "calls", point->calls);
        ppaml_json_flag(json, "left_out", point->left_out);
        ppaml_json_close_object(json);
    }
    ppaml_json_close_array(json);
}

struct ppaml_table ppaml_scaling_table(struct ppaml_scaling_view *view)
{
    return (struct ppaml_table){columns, COLUMNS,     view->scaling->curves.count,
                                fill,    extend_json, view};
}

/* Logarithmic from `low` to `high`, over `cells` characters. */
struct axis {
    double low, high;
    int cells;
};

struct plot {
    struct axis x, y;
    char rows[PLOT_HEIGHT][PLOT_WIDTH];
};

static double position(const struct axis *axis, double value)
{
    double span = log(axis->high / axis->low);
    return rint((axis->cells - 1) * (span > 0 ? log(value / axis->low) / span : 0.5));
}

static void mark(struct plot *plot, double size, double cost, char symbol)
{
    double x = position(&plot->x, size), y = position(&plot->y, cost);
    if (x >= 0 && x < plot->x.cells && y >= 0 && y < plot->y.cells)
        plot->rows[(int)y][(int)x] = symbol;
}

static void lay_out(struct plot *plot, const struct ppaml_curve *curve, int width)
{
    *plot = (struct plot){.x = {INFINITY, 0, width}, .y = {INFINITY, 0, PLOT_HEIGHT}};
    memset(plot->rows, ' ', sizeof plot->rows);
    const struct ppaml_point *points = curve->points.items, *end = points + curve->points.count;
    for (const struct ppaml_point *point = points; point < end; point++) {
        if (point->size <= 0 || point->cost <= 0)
            continue;
        plot->x.low = fmin(plot->x.low, point->size);
        plot->x.high = fmax(plot->x.high, point->size);
        plot->y.low = fmin(plot->y.low, point->cost);
        plot->y.high = fmax(plot->y.high, point->cost);
    }
    for (int x = 0; x < width; x++) {
        double size = plot->x.low * pow(plot->x.high / plot->x.low, (double)x / (width - 1));
        mark(plot, size, ppaml_law_cost(&curve->fit.law, size), '.');
    }
    for (const struct ppaml_point *point = points; point < end; point++)
        mark(plot, point->size, point->cost, point->left_out ? 'x' : 'o');
}

static void draw_plot(const struct ppaml_terminal *terminal, const struct ppaml_curve *curve,
                      enum ppaml_unit unit)
{
    struct plot plot;
    int width = (int)MIN(PLOT_WIDTH, MAX(terminal->width, 3 * PLOT_MARGIN) - PLOT_MARGIN);
    lay_out(&plot, curve, width);
    for (int y = PLOT_HEIGHT - 1; y >= 0; y--) {
        struct ppaml_readable label = {""};
        if (y == 0 || y == PLOT_HEIGHT - 1)
            label = ppaml_readable_real(y ? plot.y.high : plot.y.low, unit);
        int length = width;
        while (length > 0 && plot.rows[y][length - 1] == ' ')
            length--;
        fprintf(terminal->out, "%*s |%.*s\n", PLOT_MARGIN - 2, label.text, length, plot.rows[y]);
    }
    fprintf(terminal->out, "%*s+", PLOT_MARGIN - 1, "");
    for (int x = 0; x < width; x++)
        putc('-', terminal->out);
    fprintf(terminal->out, "\n%*s %-*s%*s\n", PLOT_MARGIN - 1, "size", width / 2,
            readable_size(plot.x.low).text, width - width / 2, readable_size(plot.x.high).text);
}

static void describe(const struct ppaml_terminal *terminal, const struct ppaml_curve *curve,
                     const char *metric)
{
    const struct ppaml_fit *fit = &curve->fit;
    char law[48], line[512];
    if (is_exponential(curve))
        snprintf(law, sizeof law, "%.2f^n", exp(fit->law.log_base));
    else
        snprintf(law, sizeof law, "%s", ppaml_model_name(fit->law.model));
    if (*fit->doubt) {
        snprintf(line, sizeof line, "Unclear: %s.", fit->doubt);
        ppaml_terminal_paragraph(terminal, line, 0);
    }
    if (is_fitted(curve)) {
        bool any_left_out = false;
        for (size_t i = 0; i < curve->points.count; i++) {
            const struct ppaml_point *point = &curve->points.items[i];
            any_left_out |= point->left_out && point->size > 0 && point->cost > 0;
        }
        snprintf(line, sizeof line,
                 "Median %s of a call (o%s) and the fit of %s (.), log-log:", metric,
                 any_left_out ? ", or x if left out" : "", law);
        ppaml_terminal_paragraph(terminal, line, 0);
    }
}

void ppaml_scaling_draw_plots(void *context, const struct ppaml_terminal *terminal)
{
    const struct ppaml_scaling *scaling = ((struct ppaml_scaling_view *)context)->scaling;
    const struct ppaml_metric *metric = &scaling->trace->metrics.items[scaling->metric];
    for (size_t i = 0; i < scaling->curves.count; i++) {
        const struct ppaml_curve *curve = &scaling->curves.items[i];
        ppaml_picture_title(terminal, scaling->trace->phases.items[curve->phase].name);
        describe(terminal, curve, metric->name);
        if (is_fitted(curve))
            draw_plot(terminal, curve, ppaml_unit_of(metric));
    }
}
