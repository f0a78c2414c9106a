#include "calls/totals/section.h"

#include "base/pages.h"
#include "calls/totals/histogram.h"

enum {
    BINS = PPAML_OCTAVES * PPAML_OCTAVE_BINS,
    KEY_LIMIT = 1 << 28
};

/* One that is being written or read. */
struct section {
    struct ppaml_packing *bytes;
    struct ppaml_totals *totals;
    const uint32_t *regions;
    uint64_t phases;
};

static uint32_t pack_phase_number(const struct section *section, uint32_t phase)
{
    uint64_t read = ppaml_pack_below(
        section->bytes, section->regions ? section->regions[phase] : phase, section->phases);
    return section->bytes->reads ? (uint32_t)read : phase;
}

static void pack_thread(const struct section *section)
{
    struct ppaml_packing *bytes = section->bytes;
    struct ppaml_totals_thread *thread = &section->totals->thread;
    PPAML_PACK(bytes, thread->index);
    PPAML_PACK(bytes, thread->threads);
    PPAML_PACK(bytes, thread->tid);
    PPAML_PACK(bytes, thread->first_ns);
    PPAML_PACK(bytes, thread->last_ns);
    PPAML_PACK(bytes, thread->own_ns);
    thread->counters =
        (uint32_t)ppaml_pack_below(bytes, thread->counters, PPAML_TOTALS_COUNTERS_MAX + 1);
    PPAML_PACK(bytes, thread->followers);
    for (size_t i = 0; i < thread->counters; i++)
        PPAML_PACK(bytes, thread->own_counts[i]);
    ppaml_pack_part(bytes, &section->totals->name);
    ppaml_pack_part(bytes, &section->totals->counters_absent);
}

/* Bins are most of a ledger, so room is made for many at once. */
static void write_bins(const struct section *section, const struct ppaml_totals_row *row)
{
    struct ppaml_packing *bytes = section->bytes;
    for (size_t octave = 0; octave < PPAML_OCTAVES; octave++)
        if (row->octaves[octave])
            __builtin_prefetch(section->totals->bins.items + row->octaves[octave]);
    struct ppaml_bin_walk walk = {.totals = section->totals, .row = row};
    uint32_t unwritten = 0;
    while (ppaml_bin_walk_on(&walk) &&
           ppaml_packing_reserve(bytes, (size_t)2 * PPAML_OCTAVE_BINS * PPAML_PACKED_MAX)) {
        uint8_t *at = bytes->bytes.items + bytes->bytes.count;
        while (walk.left) {
            at = ppaml_put_packed(at, ppaml_bin_walk_next(&walk));
            at = ppaml_put_packed(at, walk.bin - unwritten);
            unwritten = walk.bin + 1;
        }
        bytes->bytes.count = (size_t)(at - bytes->bytes.items);
    }
    ppaml_pack(bytes, 0);
}

static void read_bins(const struct section *section, struct ppaml_totals_row *row)
{
    struct ppaml_packing *bytes = section->bytes;
    uint64_t calls;
    for (uint32_t bin = 0; (calls = ppaml_unpack(bytes)); bin++) {
        uint64_t skipped = ppaml_unpack(bytes);
        if (bytes->failed || skipped >= BINS - bin) {
            ppaml_packing_fail(bytes);
            return;
        }
        ppaml_totals_add_to_bin(section->totals, row, bin += (uint32_t)skipped, calls);
    }
}

static void pack_sums(const struct section *section, struct ppaml_totals_row *row)
{
    struct ppaml_packing *bytes = section->bytes;
    for (int i = PPAML_NS; i <= PPAML_LOAD; i++) {
        row->inclusive[i] = ppaml_pack(bytes, row->inclusive[i]);
        row->exclusive[i] = ppaml_pack(bytes, row->exclusive[i]);
    }
    row->min_ns = ppaml_pack(bytes, row->min_ns + 1) - 1;
    PPAML_PACK(bytes, row->max_ns);
    PPAML_PACK(bytes, row->level);
    if (PPAML_PACK(bytes, row->unfinished)) {
        PPAML_PACK(bytes, row->open_ended);
        PPAML_PACK(bytes, row->uncounted);
        PPAML_PACK(bytes, row->longest_unfinished_ns);
        PPAML_PACK(bytes, row->uncounted_ns);
    }
    if (PPAML_PACK(bytes, row->sized_calls)) {
        PPAML_PACK(bytes, row->min_size);
        PPAML_PACK(bytes, row->max_size);
        row->size_sum = ppaml_pack_real(bytes, row->size_sum);
    }
    size_t counters = ppaml_pack_below(bytes, row->counters, section->totals->thread.counters + 1);
    if (bytes->reads && counters && !ppaml_totals_counts(section->totals, row))
        return;
    for (size_t i = 0; i < counters; i++) {
        PPAML_PACK_SIGNED(bytes, row->counts[i].inclusive);
        PPAML_PACK_SIGNED(bytes, row->counts[i].exclusive);
    }
    if (bytes->reads)
        read_bins(section, row);
    else
        write_bins(section, row);
}

static bool is_path(const struct ppaml_totals *totals, uint64_t number)
{
    return number < totals->rows.count && totals->rows.items[number]->view == PPAML_VIEW_PATH;
}

/* `row` is NULL when reading. */
static void pack_row(const struct section *section, struct ppaml_totals_row *row)
{
    struct ppaml_packing *bytes = section->bytes;
    struct ppaml_totals *totals = section->totals;
    uint64_t kind =
        ppaml_pack_below(bytes, row ? 2 * row->view + row->pooled : 0, 2 * (uint64_t)PPAML_VIEWS);
    uint32_t number = pack_phase_number(section, row ? row->phase : 0);
    uint64_t key = ppaml_pack_below(bytes, row ? row->key : 0, kind % 2 ? 1 : KEY_LIMIT);
    if (!row) {
        bytes->failed |= kind / 2 == PPAML_VIEW_PATH && key &&
                         (!is_path(totals, key - 1) || totals->rows.items[key - 1]->pooled);
        struct ppaml_totals_phase *phase =
            bytes->failed ? NULL : ppaml_totals_phase(totals, number);
        row = phase
                  ? ppaml_totals_add_row(totals, phase, (enum ppaml_view)(kind / 2), key, kind % 2)
                  : NULL;
    }
    if (row)
        pack_sums(section, row);
}

static void pack_slow_call(const struct section *section, struct ppaml_slow_call *call)
{
    struct ppaml_packing *bytes = section->bytes;
    PPAML_PACK(bytes, call->ns);
    PPAML_PACK(bytes, call->exclusive_ns);
    PPAML_PACK(bytes, call->start_ns);
    PPAML_PACK(bytes, call->flags);
    PPAML_PACK(bytes, call->size);
    PPAML_PACK(bytes, call->level);
    PPAML_PACK(bytes, call->depth);
    PPAML_PACK(bytes, call->path);
    PPAML_PACK(bytes, call->first_serial);
    call->last_serial =
        call->first_serial + ppaml_pack(bytes, call->last_serial - call->first_serial);
    bytes->failed |= !is_path(section->totals, call->path);
}

/* `phase` is NULL when reading. */
static void pack_phase(const struct section *section, struct ppaml_totals_phase *phase)
{
    struct ppaml_packing *bytes = section->bytes;
    uint32_t number = pack_phase_number(section, phase ? phase->number : 0);
    if (bytes->failed || !(phase = ppaml_totals_phase(section->totals, number)))
        return;
    PPAML_PACK(bytes, phase->mismatches);
    PPAML_PACK(bytes, phase->overlaps);
    PPAML_PACK(bytes, phase->stray_stops);
    size_t count = ppaml_pack_below(bytes, phase->slow_count, PPAML_SLOWEST + 1);
    if (!count || !ppaml_totals_slowest(section->totals, phase))
        return;
    phase->slow_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        pack_slow_call(section, &phase->slowest[i]);
    phase->slow_ns = phase->slowest[PPAML_SLOWEST - 1].ns;
}

static void pack_left_open(const struct section *section)
{
    struct ppaml_totals *totals = section->totals;
    size_t count = ppaml_pack_count(section->bytes, totals->left_open.count);
    if (count && !PPAML_PAGES_RESERVE(&totals->left_open, count)) {
        totals->out_of_memory = true;
        return;
    }
    totals->left_open.count = count;
    for (struct ppaml_open_phase *open = totals->left_open.items; count--; open++) {
        open->phase = pack_phase_number(section, open->phase);
        PPAML_PACK(section->bytes, open->ns);
    }
}

static void pack_section(const struct section *section)
{
    struct ppaml_packing *bytes = section->bytes;
    struct ppaml_totals *totals = section->totals;
    pack_thread(section);
    size_t count = ppaml_pack_count(bytes, totals->rows.count);
    for (size_t i = 0; i < count && !bytes->failed; i++)
        pack_row(section, bytes->reads ? NULL : totals->rows.items[i]);

    struct ppaml_totals_phase *phase = bytes->reads ? NULL : totals->phases;
    count = 0;
    for (const struct ppaml_totals_phase *counted = phase; counted; counted = counted->next)
        count++;
    for (count = ppaml_pack_count(bytes, count); count && !bytes->failed; count--) {
        pack_phase(section, phase);
        phase = phase ? phase->next : NULL;
    }
    pack_left_open(section);
    bytes->failed |= totals->out_of_memory;
}

void ppaml_section_write(struct ppaml_packing *out, struct ppaml_totals *totals,
                         const uint32_t *regions)
{
    pack_section(&(struct section){out, totals, regions, 0});
}

bool ppaml_section_read(struct ppaml_packing *in, struct ppaml_totals *totals, uint64_t phases)
{
    ppaml_totals_clear(totals);
    pack_section(&(struct section){in, totals, NULL, phases});
    return !in->failed;
}
