/* Writes the timeline's bands. A band shows one thread, with a row for each level of nesting. */
#include "output/html/parts.h"
#include "output/thread_id.h"

static void write_share(struct ppaml_json *json, int phase, uint64_t ns)
{
    ppaml_json_open_array(json, NULL);
    ppaml_json_real(json, NULL, phase);
    ppaml_json_integer(json, NULL, ns);
    ppaml_json_close_array(json);
}

static void write_merged(const struct ppaml_page *page, struct ppaml_json *json,
                         const struct ppaml_slice *slice)
{
    uint64_t others_ns = slice->busy_ns;
    size_t named = 0;
    ppaml_json_open_array(json, NULL);
    for (size_t i = 0; i < slice->share_count; i++) {
        const struct ppaml_share *share = &slice->shares[i];
        if (page->phases[share->phase].listed_as == PPAML_PAGE_UNLISTED)
            continue;
        write_share(json, page->phases[share->phase].listed_as, share->ns);
        others_ns -= share->ns;
        named++;
    }
    if (others_ns || !named)
        write_share(json, PPAML_PAGE_UNLISTED, others_ns);
    ppaml_json_close_array(json);
    ppaml_json_integer(json, NULL, slice->calls);
    if (slice->traits & ~(uint32_t)PPAML_CALL_SIZED)
        ppaml_json_integer(json, NULL, slice->traits);
}

static void write_single(const struct ppaml_page *page, struct ppaml_json *json,
                         const struct ppaml_slice *slice)
{
    ppaml_json_real(json, NULL, page->phases[slice->shares[0].phase].listed_as);
    if (slice->traits)
        ppaml_json_integer(json, NULL, slice->traits);
    if (slice->traits & PPAML_CALL_SIZED)
        ppaml_json_integer(json, NULL, slice->size);
}

static void write_row(const struct ppaml_page *page, struct ppaml_json *json, const char *key,
                      const struct ppaml_track *track, size_t index, bool of_calls)
{
    int64_t previous_end = 0;
    size_t count = index < track->rows.count ? track->rows.items[index].slices.count : 0;
    ppaml_json_open_array(json, key);
    for (size_t i = 0; i < count; i++) {
        const struct ppaml_track_row *row = &track->rows.items[index];
        const struct ppaml_slice *slice = &row->slices.items[i];
        ppaml_json_open_array(json, NULL);
        ppaml_json_real(json, NULL, (double)(slice->start - previous_end));
        ppaml_json_real(json, NULL, (double)(slice->end - slice->start));
        ppaml_page_write_reals(json, NULL, row->values.items + i * track->value_count,
                               track->value_count);
        if (of_calls)
            (slice->calls > 1 ? write_merged : write_single)(page, json, slice);
        ppaml_json_close_array(json);
        previous_end = slice->end;
    }
    ppaml_json_close_array(json);
}

static void write_unfinished(const struct ppaml_page *page, struct ppaml_json *json,
                             const struct ppaml_page_timeline_band *band)
{
    size_t metrics = page->trace->metrics.count;
    ppaml_json_open_array(json, "unfinished");
    for (size_t i = 0; i < band->unfinished.count; i++) {
        const struct ppaml_slice *slice = &band->unfinished.items[i].slice;
        ppaml_json_open_array(json, NULL);
        ppaml_json_integer(json, NULL, band->unfinished.items[i].row);
        ppaml_json_real(json, NULL, (double)slice->start);
        ppaml_json_real(json, NULL, (double)(slice->end - slice->start));
        ppaml_page_write_reals(json, NULL, band->unfinished_values.items + i * metrics, metrics);
        write_single(page, json, slice);
        ppaml_json_close_array(json);
    }
    ppaml_json_close_array(json);
}

static void write_pauses(struct ppaml_json *json, const struct ppaml_track *pauses)
{
    ppaml_json_open_array(json, "pauses");
    for (size_t i = 0; i < pauses->slice_count; i++) {
        const struct ppaml_slice *pause = &pauses->rows.items->slices.items[i];
        ppaml_page_write_reals(
            json, NULL,
            (double[]){(double)pause->start, (double)pause->end, (double)pause->busy_ns}, 3);
    }
    ppaml_json_close_array(json);
}

static void write_band(const struct ppaml_page *page, struct ppaml_json *json, size_t thread)
{
    const struct ppaml_page_timeline_band *band = &page->timeline.bands[thread];
    ppaml_json_break_line(json);
    ppaml_json_open_object(json, NULL);
    ppaml_page_write_thread(page, json, thread);
    ppaml_json_integer(json, "number", thread);
    ppaml_json_flag(json, "isSpans", page->trace->threads.items[thread].track);
    ppaml_json_flag(json, "isBounded", ppaml_process_of(page->trace, thread)->keep);
    write_unfinished(page, json, band);
    write_pauses(json, &band->pauses);
    ppaml_json_integer(json, "grain", band->calls.grain);
    ppaml_json_integer(json, "deepCalls", band->deep_calls);
    ppaml_json_open_array(json, "rows");
    for (size_t row = 0; row < band->calls.rows.count; row++)
        write_row(page, json, NULL, &band->calls, row, true);
    ppaml_json_close_array(json);
    write_row(page, json, "stretches", &band->stretches, 0, false);
    ppaml_json_close_object(json);
}

void ppaml_page_write_bands(const struct ppaml_page *page, struct ppaml_json *json)
{
    ppaml_json_open_array(json, "bands");
    for (size_t thread = 0; thread < page->trace->threads.count; thread++) {
        if (page->timeline.bands[thread].calls.slice_count ||
            page->timeline.bands[thread].unfinished.count)
            write_band(page, json, thread);
    }
    ppaml_json_close_array(json);
    ppaml_json_flag(json, "threadNamesRepeat", ppaml_thread_names_repeat(page->trace));
    size_t among_others = 0;
    for (size_t i = 0; i < PPAML_LENGTH(page->timeline.unfinished); i++)
        among_others += MAX(page->timeline.unfinished[i], PPAML_PAGE_UNFINISHED_MAX) -
                        PPAML_PAGE_UNFINISHED_MAX;
    ppaml_json_integer(json, "unfinishedAmongOthers", among_others);
    ppaml_json_integer(json, "bandsLeftOut", page->timeline.bands_left_out);
}
