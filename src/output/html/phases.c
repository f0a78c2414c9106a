/* The phase table's rows, and the charts behind each. */
#include "analysis/rates.h"
#include "output/html/parts.h"
#include "output/scaling.h"

#include <math.h>
#include <sys/param.h>

/* The phases share these budgets of chart columns and of bytes for names. */
enum {
    ALL_COLUMNS = 16000,
    MOST_COLUMNS = 64,
    FEWEST_COLUMNS = 8,
    ALL_NAME_BYTES = 1200000
};

static void write_histogram(struct ppaml_json *json, const struct ppaml_row *row, size_t columns)
{
    struct ppaml_bar bars[MOST_COLUMNS];
    /* A few calls over many columns would show no shape. */
    columns = MIN(columns, FEWEST_COLUMNS + row->durations.count / 4);
    size_t count = ppaml_distribution_histogram(&row->durations, bars, columns);
    ppaml_json_open_array(json, "histogram");
    for (const struct ppaml_bar *bar = bars; bar < bars + count; bar++) {
        if (bar->count)
            ppaml_page_write_reals(json, NULL, (double[]){bar->low, bar->high, bar->count}, 3);
    }
    ppaml_json_close_array(json);
}

/* A phase's rows by depth are together, the deepest last. */
static void write_depths(const struct ppaml_page *page, struct ppaml_json *json, uint32_t phase,
                         size_t columns)
{
    const struct ppaml_rows *rows = &page->by_depth.rows;
    struct ppaml_row **row = rows->items + page->phases[phase].depths_at, **end = row;
    while (end < rows->items + rows->count && (*end)->key.phase == phase)
        end++;
    uint64_t deepest = end[-1]->key.depth, levels = (deepest + columns - 1) / columns;

    ppaml_json_open_array(json, "depths");
    for (uint64_t first = 1; first <= deepest; first += levels) {
        double calls = 0, exclusive_ns = 0;
        for (; row < end && (*row)->key.depth < first + levels; row++) {
            calls += (double)ppaml_row_calls(*row);
            exclusive_ns += (*row)->costs[PPAML_TIME].exclusive;
        }
        double column[] = {first, MIN(first + levels - 1, deepest), calls, exclusive_ns};
        ppaml_page_write_reals(json, NULL, column, PPAML_LENGTH(column));
    }
    ppaml_json_close_array(json);
}

/* The fitted law, from the least size that a logarithmic axis can show to the greatest. */
static void write_law(struct ppaml_json *json, const struct ppaml_curve *curve, size_t steps)
{
    const struct ppaml_point *points = curve->points.items;
    double least = fmax(points[0].size, 1), greatest = points[curve->points.count - 1].size;
    ppaml_json_open_array(json, "curve");
    for (size_t i = 0; i <= steps && ppaml_fit_is_clear(&curve->fit); i++) {
        double size = rint(least * pow(greatest / least, (double)i / (double)steps));
        double ns = rint(ppaml_law_cost(ppaml_fit_best_law(&curve->fit), size));
        if (isfinite(ns))
            ppaml_page_write_reals(json, NULL, (double[]){size, ns}, 2);
    }
    ppaml_json_close_array(json);
}

static void write_scaling(struct ppaml_json *json, const struct ppaml_curve *curve, size_t metric,
                          size_t columns)
{
    const struct ppaml_fit *fit = &curve->fit;
    size_t count = curve->points.count, shown = MIN(count, columns);
    ppaml_json_open_object(json, NULL);
    ppaml_json_integer(json, "metric", metric);
    ppaml_json_text(json, "law",
                    ppaml_fit_is_clear(fit) ? ppaml_law_name(ppaml_fit_best_law(fit)).text : NULL);
    ppaml_json_text(json, "reason", fit->doubt);
    ppaml_page_write_reals(json, "exponent",
                           (double[]){fit->exponent, fit->exponent_low, fit->exponent_high}, 3);
    ppaml_json_integer(json, "sizes", count);
    ppaml_json_open_array(json, "points");
    for (size_t i = 0; i < shown; i++) {
        const struct ppaml_point *point = &curve->points.items[i * (count - 1) / MAX(shown - 1, 1)];
        double figures[] = {rint(point->size), rint(point->cost), point->calls, point->left_out};
        ppaml_page_write_reals(json, NULL, figures, PPAML_LENGTH(figures));
    }
    ppaml_json_close_array(json);
    write_law(json, curve, columns / 2);
    ppaml_json_close_object(json);
}

static void write_figures(const struct ppaml_page *page, struct ppaml_json *json,
                          const struct ppaml_row *row)
{
    ppaml_json_integer(json, "calls", ppaml_row_all_calls(row));
    ppaml_json_integer(json, "throttled", row->throttled);
    ppaml_json_integer(json, "unfinished", row->unfinished);
    ppaml_json_integer(json, "clipped", row->clipped);
    ppaml_json_integer(json, "uncounted", row->uncounted);
    ppaml_json_flag(json, "isSpan", page->trace->phases.items[row->key.phase].is_span);
    ppaml_page_write_across(page, json, "across", row);
    ppaml_json_flag(json, "atLeast", row->open_ended || row->throttled);
    ppaml_page_write_costs(page, json, row, "inclusive", "exclusive");
    ppaml_json_real(json, "overhead", row->overhead_ns);
    ppaml_json_real(json, "overheadShare", ppaml_row_overhead_share(row, false));
    ppaml_json_real(json, "min", floor(ppaml_row_percentile(row, 0)));
    ppaml_json_real(json, "p50", floor(ppaml_row_percentile(row, 50)));
    ppaml_json_real(json, "p99", floor(ppaml_row_percentile(row, 99)));
    ppaml_json_real(json, "max", floor(ppaml_row_percentile(row, 100)));
    ppaml_json_real(json, "maxFinished", row->durations.count ? floor(row->durations.max) : NAN);
}

/* IPC and the like, by their headings. */
static void write_ratios(const struct ppaml_page *page, struct ppaml_json *json,
                         const struct ppaml_row *row)
{
    struct ppaml_rate rates[PPAML_MAX_RATES];
    size_t count = ppaml_rates_find(page->trace, rates);
    ppaml_json_open_object(json, "ratios");
    for (size_t i = 0; i < count; i++)
        ppaml_json_real(json, rates[i].heading, ppaml_rate_of(&rates[i], row));
    ppaml_json_close_object(json);
}

static void write_slowest(const struct ppaml_page *page, struct ppaml_json *json, uint32_t phase)
{
    const struct ppaml_listed_call *calls = page->slowest.calls.items;
    ppaml_json_open_array(json, "slowest");
    for (size_t i = page->phases[phase].slowest_at;
         i < page->slowest.calls.count && calls[i].call->phase == phase; i++) {
        const struct ppaml_call *call = calls[i].call;
        const double figures[] = {call->costs[PPAML_TIME].inclusive, (double)call->start_ns,
                                  (double)(call->end_ns - call->start_ns),
                                  calls[i].only_in_totals ? -1.0 : calls[i].thread, call->flags};
        ppaml_page_write_reals(json, NULL, figures, PPAML_LENGTH(figures));
    }
    ppaml_json_close_array(json);
}

/* Names are whole as long as they fit together. */
static size_t longest_name(const struct ppaml_page *page)
{
    for (size_t most = PPAML_PAGE_LONGEST_TEXT;; most = most * 7 / 8) {
        size_t bytes = 0;
        for (size_t i = 0; i < page->listed_count; i++)
            bytes += strnlen(
                page->trace->phases.items[page->by_phase.rows.items[i]->key.phase].name, most);
        if (bytes <= ALL_NAME_BYTES)
            return most;
    }
}

void ppaml_page_write_phases(const struct ppaml_page *page, struct ppaml_json *json)
{
    size_t count = page->listed_count, name_bytes = longest_name(page);
    ppaml_json_open_array(json, "phases");
    for (size_t i = 0; i < count; i++) {
        const struct ppaml_row *row = page->by_phase.rows.items[i];
        size_t columns = MAX(MIN(ALL_COLUMNS / count, MOST_COLUMNS), FEWEST_COLUMNS);
        ppaml_json_break_line(json);
        ppaml_json_open_object(json, NULL);
        ppaml_page_write_text(json, "name", page->trace->phases.items[row->key.phase].name,
                              name_bytes);
        write_figures(page, json, row);
        write_ratios(page, json, row);
        write_histogram(json, row, columns);
        write_depths(page, json, row->key.phase, columns);
        write_slowest(page, json, row->key.phase);
        ppaml_json_open_array(json, "scalings");
        for (size_t kind = 0; kind < page->scaling_count; kind++)
            if (page->phases[row->key.phase].curves[kind] &&
                (!kind || count <= ALL_COLUMNS / FEWEST_COLUMNS / 2))
                write_scaling(json, page->phases[row->key.phase].curves[kind],
                              page->scalings[kind].metric, columns);
        ppaml_json_close_array(json);
        ppaml_json_close_object(json);
    }
    ppaml_json_close_array(json);
    ppaml_json_open_array(json, "listedAs");
    for (size_t phase = 0; page->timeline.singles.chunks.count && phase < page->trace->phases.count;
         phase++)
        if (page->phases[phase].listed_as != PPAML_PAGE_UNLISTED)
            ppaml_page_write_reals(json, NULL,
                                   (double[]){(double)phase, page->phases[phase].listed_as}, 2);
    ppaml_json_close_array(json);
}
