#include "output/html/track.h"

#include "base/error.h"

#include <stdbool.h>
#include <stdlib.h>

static bool is_short(const struct ppaml_bar *bar, uint64_t grain)
{
    return bar->calls > 1 || bar->end - bar->start < grain;
}

static bool belong_together(const struct ppaml_bar *a, const struct ppaml_bar *b, uint64_t grain)
{
    return (a->start ^ b->start) < grain && is_short(a, grain) && is_short(b, grain);
}

static void add_share(struct ppaml_bar *bar, struct ppaml_share share)
{
    struct ppaml_share *least = bar->shares;
    for (struct ppaml_share *kept = bar->shares; kept < bar->shares + bar->share_count; kept++) {
        if (kept->phase == share.phase) {
            kept->ns += share.ns;
            return;
        }
        if (kept->ns < least->ns)
            least = kept;
    }
    if (bar->share_count < PPAML_BAR_SHARES)
        bar->shares[bar->share_count++] = share;
    else if (least->ns < share.ns)
        *least = share;
}

static void merge_into_last(const struct ppaml_track *track, struct ppaml_track_row *row,
                            const struct ppaml_bar *bar, const uint64_t *counts)
{
    size_t last = row->bars.count - 1;
    struct ppaml_bar *merged = &row->bars.items[last];
    merged->end = bar->end;
    merged->calls += bar->calls;
    merged->busy_ns += bar->busy_ns;
    merged->marks = (merged->marks | bar->marks) & PPAML_BAR_UNFINISHED;
    for (unsigned i = 0; i < bar->share_count; i++)
        add_share(merged, bar->shares[i]);
    for (size_t i = 0; i < track->counter_count; i++) {
        uint64_t *sum = &row->counts.items[last * track->counter_count + i];
        if (__builtin_add_overflow(*sum, counts[i], sum))
            *sum = PPAML_BAR_ABSENT;
    }
}

/* The row has room for one more. */
static void place(struct ppaml_track *track, struct ppaml_track_row *row,
                  const struct ppaml_bar *bar, const uint64_t *counts)
{
    size_t count = row->bars.count;
    if (count && belong_together(&row->bars.items[count - 1], bar, track->grain)) {
        merge_into_last(track, row, bar, counts);
        return;
    }
    row->bars.items[row->bars.count++] = *bar;
    for (size_t i = 0; i < track->counter_count; i++)
        row->counts.items[count * track->counter_count + i] = counts[i];
    track->bar_count++;
}

static void double_grain(struct ppaml_track *track)
{
    track->grain = track->grain ? 2 * track->grain : 1;
    track->bar_count = 0;
    for (size_t r = 0; r < track->rows.count; r++) {
        struct ppaml_track_row *row = &track->rows.items[r];
        size_t count = row->bars.count;
        row->bars.count = 0;
        for (size_t i = 0; i < count; i++)
            place(track, row, &row->bars.items[i], &row->counts.items[i * track->counter_count]);
    }
}

int ppaml_track_add(struct ppaml_track *track, size_t row_index, const struct ppaml_bar *bar,
                    const uint64_t *counts)
{
    if (row_index >= track->rows.count) {
        if (!PPAML_RESERVE(&track->rows, row_index + 1))
            return ppaml_fail_memory();
        track->rows.count = row_index + 1;
    }
    struct ppaml_track_row *row = &track->rows.items[row_index];
    size_t wanted = row->bars.count + 1;
    if (!PPAML_RESERVE(&row->bars, wanted) ||
        !PPAML_RESERVE(&row->counts, wanted * track->counter_count + 1))
        return ppaml_fail_memory();

    place(track, row, bar, counts);
    while (track->bar_count > track->budget && track->grain <= UINT64_MAX / 2)
        double_grain(track);
    return 0;
}

void ppaml_track_free(struct ppaml_track *track)
{
    for (size_t i = 0; i < track->rows.count; i++) {
        free(track->rows.items[i].bars.items);
        free(track->rows.items[i].counts.items);
    }
    free(track->rows.items);
}
