#include "output/speedup.h"

#include "output/picture.h"
#include "output/plot.h"

#include <stdlib.h>
#include <sys/param.h>

static const struct ppaml_column phase_columns[] = {
    {.field = {"phase"}}, {.field = {"metric"}}, {.field = {"over"}}, {.field = {"exponent"}}};

static void fill_phase(void *context, size_t row, struct ppaml_cell *cells)
{
    const struct ppaml_speedup_view *view = context;
    *cells++ = ppaml_cell_text(view->speedups->curves.items[row].phase);
    *cells++ = ppaml_cell_text(view->metric);
    *cells++ = ppaml_cell_text(view->over);
    *cells = ppaml_cell_real(view->speedups->curves.items[row].exponent);
}

static void write_points(void *context, size_t row, struct ppaml_json *json)
{
    const struct ppaml_speedup_view *view = context;
    const struct ppaml_speedup_curve *curve = &view->speedups->curves.items[row];
    ppaml_json_open_array(json, "points");
    for (size_t i = 0; i < curve->points.count; i++) {
        const struct ppaml_speedup_point *point = &curve->points.items[i];
        ppaml_json_open_object(json, NULL);
        ppaml_json_real(json, "at", point->at);
        ppaml_json_integer(json, "runs", point->runs);
        ppaml_json_real(json, "cost", point->cost);
        ppaml_json_real(json, "speedup", point->speedup);
        ppaml_json_real(json, "efficiency", point->efficiency);
        ppaml_json_real(json, "growth", point->growth);
        ppaml_json_close_object(json);
    }
    ppaml_json_close_array(json);
}

static const struct ppaml_column point_columns[] = {{{"phase"}, "phase", PPAML_UNIT_TEXT, 0},
                                                    {{"at"}, "at", PPAML_UNIT_AMOUNT, 0},
                                                    {{"runs"}, "runs", PPAML_UNIT_EXACT, 2},
                                                    {.field = {"cost"}},
                                                    {{NULL}, "cost", PPAML_UNIT_AMOUNT, 0},
                                                    {{"speedup"}, "speed-up", PPAML_UNIT_RATIO, 0},
                                                    {.field = {"efficiency"}},
                                                    {{NULL}, "efficiency", PPAML_UNIT_PERCENT, 0},
                                                    {{"growth"}, "growth", PPAML_UNIT_RATIO, 1}};

static void fill_point(void *context, size_t row, struct ppaml_cell *cells)
{
    struct ppaml_speedup_view *view = context;
    const struct ppaml_speedup_curve *curves = view->speedups->curves.items;
    if (row < view->curves_first_row)
        view->curve = view->curves_first_row = 0;
    while (row - view->curves_first_row >= curves[view->curve].points.count)
        view->curves_first_row += curves[view->curve++].points.count;
    const struct ppaml_speedup_point *point =
        &curves[view->curve].points.items[row - view->curves_first_row];
    view->cost = ppaml_readable_real(point->cost, view->unit);
    *cells++ = ppaml_cell_text(curves[view->curve].phase);
    *cells++ = ppaml_cell_real(point->at);
    *cells++ = ppaml_cell_integer(point->runs);
    *cells++ = ppaml_cell_real(point->cost);
    *cells++ = ppaml_cell_text(view->cost.text);
    *cells++ = ppaml_cell_real(point->speedup);
    *cells++ = ppaml_cell_real(point->efficiency);
    *cells++ = ppaml_cell_real(100 * point->efficiency);
    *cells = ppaml_cell_real(point->growth);
}

struct ppaml_table ppaml_speedup_table(struct ppaml_speedup_view *view, enum ppaml_format format)
{
    size_t curves = view->speedups->curves.count, points = 0;
    if (format == PPAML_FORMAT_JSON)
        return (struct ppaml_table){
            phase_columns, PPAML_LENGTH(phase_columns), curves, fill_phase, write_points, view};
    for (size_t i = 0; i < curves; i++)
        points += view->speedups->curves.items[i].points.count;
    return (struct ppaml_table){
        point_columns, PPAML_LENGTH(point_columns), points, fill_point, NULL, view};
}

void ppaml_speedup_draw_plots(void *context, const struct ppaml_terminal *terminal)
{
    enum {
        MOST_PLOTS = 3
    };
    const struct ppaml_speedup_view *view = context;
    for (size_t i = 0; i < MIN(view->speedups->curves.count, MOST_PLOTS); i++) {
        const struct ppaml_speedup_curve *curve = &view->speedups->curves.items[i];
        struct ppaml_point *points =
            isnan(curve->exponent) ? NULL : calloc(curve->points.count, sizeof *points);
        if (!points)
            continue;
        for (size_t j = 0; j < curve->points.count; j++)
            points[j] = (struct ppaml_point){.size = curve->points.items[j].at,
                                             .cost = curve->points.items[j].speedup};
        const struct ppaml_law ideal = {PPAML_MODEL_LINEAR, .log_factor = -log(points->size),
                                        .log_fixed = -INFINITY};
        ppaml_picture_title(terminal, curve->phase);
        ppaml_terminal_paragraph(terminal, "Speed-up (o) and the ideal (.), log-log:", 0);
        ppaml_plot_draw(terminal, &(struct ppaml_plot){points, curve->points.count, &ideal, true,
                                                       view->over, PPAML_UNIT_RATIO});
        free(points);
    }
}
