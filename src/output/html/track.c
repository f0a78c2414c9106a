#include "output/html/track.h"

#include "base/error.h"

#include <stdbool.h>
#include <stdlib.h>

static bool is_short(const struct ppaml_slice *slice, uint64_t grain)
{
    return slice->calls > 1 || slice->busy_ns < grain;
}

static bool belong_together(const struct ppaml_slice *a, const struct ppaml_slice *b,
                            uint64_t grain)
{
    return (uint64_t)(a->start ^ b->start) < grain && is_short(a, grain) && is_short(b, grain);
}

static void add_share(struct ppaml_slice *slice, struct ppaml_share share)
{
    struct ppaml_share *least = slice->shares;
    for (struct ppaml_share *kept = slice->shares; kept < slice->shares + slice->share_count;
         kept++) {
        if (kept->phase == share.phase) {
            kept->ns += share.ns;
            return;
        }
        if (kept->ns < least->ns)
            least = kept;
    }
    if (slice->share_count < PPAML_SLICE_SHARES)
        slice->shares[slice->share_count++] = share;
    else if (least->ns < share.ns)
        *least = share;
}

static void merge_into_last(const struct ppaml_track *track, struct ppaml_track_row *row,
                            const struct ppaml_slice *slice, const double *values)
{
    size_t last = row->slices.count - 1;
    struct ppaml_slice *merged = &row->slices.items[last];
    merged->end = slice->end;
    merged->calls += slice->calls;
    merged->busy_ns += slice->busy_ns;
    merged->traits |= slice->traits;
    for (unsigned i = 0; i < slice->share_count; i++)
        add_share(merged, slice->shares[i]);
    for (size_t i = 0; i < track->value_count; i++)
        row->values.items[last * track->value_count + i] += values[i];
}

/* The row has room for one more. */
static void place(struct ppaml_track *track, struct ppaml_track_row *row,
                  const struct ppaml_slice *slice, const double *values)
{
    size_t count = row->slices.count;
    if (count && belong_together(&row->slices.items[count - 1], slice, track->grain)) {
        merge_into_last(track, row, slice, values);
        return;
    }
    row->slices.items[row->slices.count++] = *slice;
    for (size_t i = 0; i < track->value_count; i++)
        row->values.items[count * track->value_count + i] = values[i];
    track->slice_count++;
}

static void double_grain(struct ppaml_track *track)
{
    track->grain = track->grain ? 2 * track->grain : 1;
    track->slice_count = 0;
    for (size_t r = 0; r < track->rows.count; r++) {
        struct ppaml_track_row *row = &track->rows.items[r];
        size_t count = row->slices.count;
        row->slices.count = 0;
        for (size_t i = 0; i < count; i++)
            place(track, row, &row->slices.items[i], &row->values.items[i * track->value_count]);
    }
}

int ppaml_track_add(struct ppaml_track *track, size_t row_index, const struct ppaml_slice *slice,
                    const double *values)
{
    if (row_index >= track->rows.count) {
        if (!PPAML_RESERVE(&track->rows, row_index + 1))
            return ppaml_fail_memory();
        track->rows.count = row_index + 1;
    }
    struct ppaml_track_row *row = &track->rows.items[row_index];
    size_t wanted = row->slices.count + 1;
    if (!PPAML_RESERVE(&row->slices, wanted) ||
        !PPAML_RESERVE(&row->values, wanted * track->value_count + 1))
        return ppaml_fail_memory();

    place(track, row, slice, values);
    while (track->slice_count > track->budget && track->grain <= UINT64_MAX / 2)
        double_grain(track);
    return 0;
}

void ppaml_track_free(struct ppaml_track *track)
{
    for (size_t i = 0; i < track->rows.count; i++) {
        free(track->rows.items[i].slices.items);
        free(track->rows.items[i].values.items);
    }
    free(track->rows.items);
}
