#include "output/report/cells.h"

#include "analysis/notes.h"
#include "base/error.h"
#include "output/thread_id.h"

/* The inclusive time of the rows that differ only in their place. */
struct ppaml_spread {
    double rows, sum, max;
};

static const char *phase_name(const struct ppaml_report *report, const struct ppaml_row *row)
{
    return report->profile->trace->phases.items[row->key.phase].name;
}

static const char *path_of(struct ppaml_report *report, const struct ppaml_row *row)
{
    const char *text =
        ppaml_paths_text(&report->profile->rows.paths, report->profile->trace, row->key.path);
    report->status = text ? report->status : ppaml_fail_memory();
    return text;
}

static const struct ppaml_process_info *process_of(const struct ppaml_report *report,
                                                   const struct ppaml_row *row)
{
    const struct ppaml_trace *trace = report->profile->trace;
    return report->profile->by & PPAML_BY_THREAD ? ppaml_process_of(trace, row->key.place)
                                                 : &trace->processes.items[row->key.place];
}

/* Indenting needs the parents. */
static struct ppaml_cell tree_cell(struct ppaml_report *report, const struct ppaml_row *row)
{
    if (report->chosen_phases || report->rows_below_top)
        return ppaml_cell_text(path_of(report, row));
    struct ppaml_cell cell = ppaml_cell_text(phase_name(report, row));
    cell.indent = 2 * (ppaml_path_length(&report->profile->rows, row) - 1);
    return cell;
}

static double runs_of(const struct ppaml_report *report)
{
    return (double)report->profile->trace->further_runs + 1;
}

static struct ppaml_cell count_cell(const struct ppaml_report *report, uint64_t of_all_runs)
{
    return runs_of(report) > 1 ? ppaml_cell_real((double)of_all_runs / runs_of(report))
                               : ppaml_cell_integer(of_all_runs);
}

static struct ppaml_cell slowest_cell(const struct ppaml_profile *profile,
                                      const struct ppaml_across *across, bool as_id)
{
    if (across->slowest == PPAML_NONE || isnan(across->max))
        return (struct ppaml_cell){0};
    if (profile->units.are_ranks)
        return ppaml_cell_integer(across->slowest);
    return as_id ? ppaml_cell_integer(ppaml_thread_id(profile->trace, across->slowest))
                 : ppaml_cell_text(profile->trace->threads.items[across->slowest].name);
}

static struct ppaml_cell across_cell(const struct ppaml_profile *profile,
                                     const struct ppaml_across *across, enum across_figure figure)
{
    if (!across)
        return (struct ppaml_cell){0};
    if (figure == UNIT)
        return ppaml_cell_text(profile->units.are_ranks ? "rank" : "thread");
    if (figure == SLOWEST || figure == SLOWEST_ID)
        return slowest_cell(profile, across, figure == SLOWEST_ID);
    const double figures[] = {[UNITS] = (double)profile->units.count,
                              [RAN] = across->ran,
                              [LEAST] = rint(across->min),
                              [MEAN] = rint(across->mean),
                              [MOST] = rint(across->max),
                              [UNIT_IMBALANCE] = across->imbalance_percent,
                              [CALL_IMBALANCE] = across->call_imbalance_percent};
    return ppaml_cell_real(figures[figure]);
}

static struct ppaml_cell overhead_cell(struct ppaml_report *report, const struct ppaml_row *row,
                                       enum content content)
{
    double share = ppaml_row_overhead_share(row, report->compensated);
    bool dominant = share >= PPAML_DOMINANT_SHARE;
    if (isnan(share))
        return (struct ppaml_cell){0};
    if (content == DOMINATED)
        return ppaml_cell_flag(dominant);
    snprintf(report->overhead, sizeof report->overhead, "%s%.0f%%", dominant ? "! " : "",
             100 * share);
    struct ppaml_cell cell = ppaml_cell_text(report->overhead);
    cell.style = dominant ? PPAML_STYLE_WARNING : PPAML_STYLE_PLAIN;
    return cell;
}

static struct ppaml_cell source_cell(struct ppaml_report *report, const struct ppaml_row *row,
                                     enum content content)
{
    struct ppaml_source_place source = report->profile->trace->phases.items[row->key.phase].source;
    if (!source.file || content == SOURCE_FILE)
        return ppaml_cell_text(source.file);
    if (content == SOURCE_LINE)
        return source.line ? ppaml_cell_integer(source.line) : (struct ppaml_cell){0};
    snprintf(report->source, sizeof report->source, source.line ? "%s:%u" : "%s",
             basename(source.file), source.line);
    return ppaml_cell_text(report->source);
}

static struct ppaml_cell bound_cell(double value, bool at_least)
{
    struct ppaml_cell cell = ppaml_cell_real(value);
    cell.at_least = at_least;
    return cell;
}

static uint32_t spread_space(const struct ppaml_report *report, const struct ppaml_row *row)
{
    return report->profile->by & PPAML_BY_PATH ? row->key.path : row->key.phase;
}

bool ppaml_report_has_spreads(const struct ppaml_report *report)
{
    return report->profile->by & PPAML_BY_PLACES && !(report->profile->by & PPAML_BY_SIZE);
}

bool ppaml_report_add_to_spread(struct ppaml_report *report, const struct ppaml_row *row)
{
    uint32_t space = spread_space(report, row),
             number = ppaml_keymap_find(&report->spread_index, space, row->key.depth);
    if (number == PPAML_NONE) {
        number = (uint32_t)report->spreads.count;
        if (!PPAML_APPEND(&report->spreads, (struct ppaml_spread){0}) ||
            ppaml_keymap_set(&report->spread_index, space, row->key.depth, number))
            return false;
    }
    struct ppaml_spread *spread = &report->spreads.items[number];
    double inclusive = row->costs[PPAML_TIME].inclusive;
    *spread = (struct ppaml_spread){spread->rows + 1, spread->sum + inclusive,
                                    fmax(spread->max, inclusive)};
    return true;
}

/* Of the row itself, or of the largest of its kind. A rank without a row counts as zero. */
static struct ppaml_cell above_mean_cell(const struct ppaml_report *report,
                                         const struct ppaml_row *row, bool of_largest)
{
    const struct ppaml_profile *profile = report->profile;
    if (!ppaml_units_are_comparable(profile->trace))
        return (struct ppaml_cell){0};
    const struct ppaml_spread *spread = &report->spreads.items[ppaml_keymap_find(
        &report->spread_index, spread_space(report, row), row->key.depth)];
    bool has_every_rank =
        profile->units.are_ranks && (profile->by & PPAML_BY_PLACES) != PPAML_BY_HOST;
    double places = fmax(spread->rows, has_every_rank ? (double)profile->units.count : 0);
    return ppaml_cell_real(
        100 *
        ((of_largest ? spread->max : row->costs[PPAML_TIME].inclusive) * places / spread->sum - 1));
}

struct ppaml_cell ppaml_report_cell(struct ppaml_report *report, const struct ppaml_row *row,
                                    struct ppaml_report_source source)
{
    const struct ppaml_thread_info *threads = report->profile->trace->threads.items;
    const struct ppaml_cell absent = {0};
    bool open_ended = row->open_ended > 0, throttled = row->throttled > 0;
    switch (source.content) {
    case PHASE:
        return ppaml_cell_text(phase_name(report, row));
    case TREE:
        return tree_cell(report, row);
    case PATH:
        return ppaml_cell_text(path_of(report, row));
    case PATH_LENGTH:
        return ppaml_cell_integer(ppaml_path_length(&report->profile->rows, row));
    case DEPTH:
        return row->pooled ? absent : ppaml_cell_integer(row->key.depth);
    case SIZE:
        return !row->key.is_sized || row->pooled ? absent : ppaml_cell_integer(row->key.size);
    case POOLED:
        return ppaml_cell_flag(row->pooled);
    case SPAN:
        return ppaml_cell_flag(report->profile->trace->phases.items[row->key.phase].is_span);
    case SIZE_TOTAL:
        return row->sized_calls ? ppaml_cell_real(row->size_total / runs_of(report)) : absent;
    case SIZE_RATE:
        /* Nested calls' sizes would count the same work again. */
        return row->sized_calls == ppaml_row_calls(row) && !row->recursive && !row->unfinished &&
                       !row->clipped
                   ? ppaml_cell_real(1e9 * row->size_total / runs_of(report) /
                                     row->costs[PPAML_TIME].inclusive)
                   : absent;
    case THREAD:
        return ppaml_cell_text(threads[row->key.place].name);
    case THREAD_ID:
        return ppaml_cell_integer(ppaml_thread_id(report->profile->trace, row->key.place));
    case PROCESS:
        return ppaml_cell_text(process_of(report, row)->name);
    case RANK:
        return process_of(report, row)->has_rank ? ppaml_cell_integer(process_of(report, row)->rank)
                                                 : absent;
    case HOST:
        return ppaml_cell_text(process_of(report, row)->host);
    case CALLS:
        return count_cell(report, ppaml_row_all_calls(row));
    case THROTTLED:
        return count_cell(report, row->throttled);
    case SOURCE_FILE:
    case SOURCE_LINE:
    case SOURCE:
        return source_cell(report, row, source.content);
    case UNFINISHED:
        return count_cell(report, row->unfinished);
    case UNCOUNTED:
        return count_cell(report, row->uncounted);
    case CLIPPED:
        return count_cell(report, row->clipped);
    case AT_LEAST:
        return ppaml_cell_flag(open_ended || throttled);
    case INCLUSIVE:
        if (row->unknown)
            return (struct ppaml_cell){.unknown = true};
        return bound_cell(row->costs[source.index].inclusive,
                          throttled || (open_ended && source.index == PPAML_TIME));
    case EXCLUSIVE:
        return bound_cell(row->costs[source.index].exclusive,
                          throttled || (open_ended && source.index == PPAML_TIME));
    case SHARE:
        return ppaml_cell_real(100 * row->costs[PPAML_TIME].exclusive / report->total_ns);
    case FROM_MEAN:
        return above_mean_cell(report, row, false);
    case IMBALANCE:
        return above_mean_cell(report, row, true);
    case OVERHEAD:
        return ppaml_cell_real(row->overhead_ns);
    case OVERHEAD_SHARE:
    case DOMINATED:
        return overhead_cell(report, row, source.content);
    case PERCENTILE:
        return bound_cell(floor(ppaml_row_percentile(row, source.index)),
                          (open_ended || throttled) && source.index == 100);
    case RATE:
        return ppaml_cell_real(ppaml_rate_of(&report->rates[source.index], row));
    case OFF_CPU:
        return ppaml_cell_real(ppaml_row_off_cpu_ns(row, report->profile->trace));
    case ACROSS:
        return across_cell(report->profile, row->across, source.index);
    }
    return absent;
}
