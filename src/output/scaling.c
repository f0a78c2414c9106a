#include "output/scaling.h"

#include "output/document.h"
#include "output/picture.h"
#include "output/plot.h"

enum column {
    PHASE,
    METRIC,
    MODEL,
    SHOWN_MODEL,
    EXPONENT,
    SHOWN_EXPONENT,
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
    [MODEL] = {.field = {"model"}},
    [SHOWN_MODEL] = {{NULL}, "model", PPAML_UNIT_TEXT, 0},
    [EXPONENT] = {.field = {"exponent"}},
    [SHOWN_EXPONENT] = {{NULL}, "exponent", PPAML_UNIT_RATIO, 0},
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
    bool is_clear = ppaml_fit_is_clear(fit);
    /* The exponent of a power says nothing of an exponential. */
    bool has_exponent = is_fitted(curve) &&
                        !(is_clear && ppaml_fit_best_law(fit)->model == PPAML_MODEL_EXPONENTIAL);
    view->law = ppaml_law_name(ppaml_fit_best_law(fit));
    cells[SHOWN_MODEL] = is_clear ? ppaml_cell_text(view->law.text) : cells[MODEL];
    cells[SHOWN_MODEL].style = is_clear ? PPAML_STYLE_BOLD : PPAML_STYLE_WARNING;
    cells[SHOWN_EXPONENT] = ppaml_cell_real(has_exponent ? fit->exponent : NAN);
    cells[EXPONENT] = ppaml_cell_real(fit->exponent);
    cells[INTERVAL] = ppaml_cell_text(has_exponent ? view->interval : NULL);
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
        ppaml_json_real(json, "fitted",
                        ppaml_law_cost(ppaml_fit_best_law(&curve->fit), point->size));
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

static void describe(const struct ppaml_terminal *terminal, const struct ppaml_scaling *scaling,
                     const struct ppaml_curve *curve)
{
    static const char *const statistics[] = {
        [PPAML_MEDIAN] = "Median", [PPAML_MEAN] = "Mean", [PPAML_MAXIMUM] = "Largest"};
    const struct ppaml_fit *fit = &curve->fit;
    char line[512];
    if (!ppaml_fit_is_clear(fit)) {
        snprintf(line, sizeof line, "Unclear: %s.", fit->doubt);
        ppaml_terminal_paragraph(terminal, line, 0);
    }
    if (is_fitted(curve)) {
        bool any_left_out = false,
             has_only_means = scaling->trace->summary && scaling->metric != PPAML_TIME;
        for (size_t i = 0; i < curve->points.count; i++) {
            const struct ppaml_point *point = &curve->points.items[i];
            any_left_out |= point->left_out && point->size > 0 && point->cost > 0;
        }
        snprintf(line, sizeof line, "%s %s of a call (o%s) and the fit of %s (.), log-log:",
                 statistics[has_only_means ? PPAML_MEAN : scaling->statistic],
                 scaling->trace->metrics.items[scaling->metric].name,
                 any_left_out ? ", or x if left out" : "",
                 ppaml_law_name(ppaml_fit_best_law(fit)).text);
        ppaml_terminal_paragraph(terminal, line, 0);
    }
}

void ppaml_scaling_draw_plots(void *context, const struct ppaml_terminal *terminal)
{
    const struct ppaml_scaling *scaling = ((struct ppaml_scaling_view *)context)->scaling;
    for (size_t i = 0; i < scaling->curves.count; i++) {
        const struct ppaml_curve *curve = &scaling->curves.items[i];
        ppaml_picture_title(terminal, scaling->trace->phases.items[curve->phase].name);
        describe(terminal, scaling, curve);
        if (is_fitted(curve))
            ppaml_plot_draw(terminal,
                            &(struct ppaml_plot){
                                curve->points.items, curve->points.count,
                                ppaml_fit_best_law(&curve->fit), false, "size",
                                ppaml_unit_of(&scaling->trace->metrics.items[scaling->metric])});
    }
}

struct ppaml_readable ppaml_law_name(const struct ppaml_law *law)
{
    struct ppaml_readable name;
    if (law->model == PPAML_MODEL_EXPONENTIAL)
        snprintf(name.text, sizeof name.text, "%.2f^n", exp(law->log_base));
    else if (law->model == PPAML_MODEL_POWER)
        snprintf(name.text, sizeof name.text, "n^%.2f", law->exponent);
    else
        snprintf(name.text, sizeof name.text, "%s", ppaml_model_name(law->model));
    return name;
}
