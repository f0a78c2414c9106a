#include "output/diff.h"

/* Each BEFORE is followed by its AFTER. */
enum column {
    PHASE,
    METRIC,
    SHOWN_BEFORE,
    SHOWN_AFTER,
    MEAN_BEFORE,
    MEAN_AFTER,
    CHANGE,
    INTERVAL,
    LOW,
    HIGH,
    VERDICT,
    REASON,
    RUNS_BEFORE,
    RUNS_AFTER,
    CALLS_BEFORE,
    CALLS_AFTER,
    CALLS_CHANGED,
    AT_LEAST_BEFORE,
    AT_LEAST_AFTER,
    REMARK,
    COLUMNS
};

static const struct ppaml_column columns[COLUMNS] = {
    [PHASE] = {{"phase"}, "phase", PPAML_UNIT_TEXT, 0},
    [METRIC] = {.field = {"metric"}},
    [SHOWN_BEFORE] = {{NULL}, "before", PPAML_UNIT_AMOUNT, 1},
    [SHOWN_AFTER] = {{NULL}, "after", PPAML_UNIT_AMOUNT, 2},
    [MEAN_BEFORE] = {.field = {"before"}},
    [MEAN_AFTER] = {.field = {"after"}},
    [CHANGE] = {{"change_percent"}, "change", PPAML_UNIT_CHANGE, 0},
    [INTERVAL] = {{NULL}, "95% interval", PPAML_UNIT_CHANGE, 0},
    [LOW] = {.field = {"low_percent"}},
    [HIGH] = {.field = {"high_percent"}},
    [VERDICT] = {.field = {"verdict"}},
    [REASON] = {.field = {"reason"}},
    [RUNS_BEFORE] = {.field = {"runs_before"}},
    [RUNS_AFTER] = {.field = {"runs_after"}},
    [CALLS_BEFORE] = {.field = {"calls_before"}},
    [CALLS_AFTER] = {.field = {"calls_after"}},
    [CALLS_CHANGED] = {.field = {"calls_changed"}},
    [AT_LEAST_BEFORE] = {.field = {"at_least_before"}},
    [AT_LEAST_AFTER] = {.field = {"at_least_after"}},
    [REMARK] = {{NULL}, "verdict", PPAML_UNIT_TEXT, 0},
};

static const struct {
    const char *name;
    enum ppaml_style style;
} verdicts[] = {[PPAML_UNKNOWN] = {"unknown", PPAML_STYLE_WARNING},
                [PPAML_SAME] = {"same", PPAML_STYLE_PLAIN},
                [PPAML_BETTER] = {"better", PPAML_STYLE_GOOD},
                [PPAML_WORSE] = {"worse", PPAML_STYLE_BAD}};

static bool calls_changed(const struct ppaml_change *change)
{
    return change->mean[PPAML_BEFORE].calls != change->mean[PPAML_AFTER].calls;
}

static struct ppaml_cell remark_on(struct ppaml_diff_view *view, const struct ppaml_change *change)
{
    char calls[96] = "";
    if (ppaml_change_is_paired(change) && calls_changed(change))
        snprintf(calls, sizeof calls, "; calls %s -> %s",
                 ppaml_readable_real(change->mean[PPAML_BEFORE].calls, PPAML_UNIT_EXACT).text,
                 ppaml_readable_real(change->mean[PPAML_AFTER].calls, PPAML_UNIT_EXACT).text);
    snprintf(view->remark, sizeof view->remark, "%s%s%s%s",
             ppaml_change_is_inconclusive(change) ? "inconclusive" : verdicts[change->verdict].name,
             change->reason ? ": " : "", change->reason ? change->reason : "", calls);
    struct ppaml_cell cell = ppaml_cell_text(view->remark);
    cell.style = verdicts[change->verdict].style;
    return cell;
}

static void fill(void *context, size_t row, struct ppaml_cell *cells)
{
    struct ppaml_diff_view *view = context;
    const struct ppaml_change *change = &view->comparison->changes.items[row];
    for (enum ppaml_side side = 0; side < PPAML_SIDES; side++) {
        view->means[side] = ppaml_readable_real(change->mean[side].total, view->unit);
        cells[SHOWN_BEFORE + side] = ppaml_cell_text(view->means[side].text);
        bool at_least = (change->mean[side].at_least || change->mean[side].throttled > 0) &&
                        !isnan(change->mean[side].total);
        cells[SHOWN_BEFORE + side].at_least = at_least;
        cells[AT_LEAST_BEFORE + side] = ppaml_cell_flag(at_least);
        cells[MEAN_BEFORE + side] = ppaml_cell_real(change->mean[side].total);
        cells[RUNS_BEFORE + side] = ppaml_cell_integer(change->runs[side].count);
        cells[CALLS_BEFORE + side] = ppaml_cell_real(change->mean[side].calls);
    }
    snprintf(view->interval, sizeof view->interval, "%s to %s",
             ppaml_readable_real(change->low_percent, PPAML_UNIT_CHANGE).text,
             ppaml_readable_real(change->high_percent, PPAML_UNIT_CHANGE).text);
    cells[PHASE] = ppaml_cell_text(change->phase);
    cells[METRIC] = ppaml_cell_text(view->metric);
    cells[CHANGE] = ppaml_cell_real(change->percent);
    cells[INTERVAL] = ppaml_cell_text(isnan(change->low_percent) ? NULL : view->interval);
    cells[LOW] = ppaml_cell_real(change->low_percent);
    cells[HIGH] = ppaml_cell_real(change->high_percent);
    cells[VERDICT] = ppaml_cell_text(verdicts[change->verdict].name);
    cells[REASON] = ppaml_cell_text(change->reason);
    cells[CALLS_CHANGED] = ppaml_cell_flag(calls_changed(change));
    cells[REMARK] = remark_on(view, change);
}

struct ppaml_table ppaml_diff_table(struct ppaml_diff_view *view)
{
    return (struct ppaml_table){columns, COLUMNS, view->comparison->changes.count,
                                fill,    NULL,    view};
}
