/* A fold as the bytes of a ledger, which doc/spool-format.md specifies. */
#include "calls/totals/fold.h"
#include "calls/totals/frames.h"
#include "calls/totals/section.h"

static void pack_sums(struct ppaml_packing *ledger, ppaml_time_sums *sums)
{
    for (int i = PPAML_NS; i <= PPAML_LOAD; i++)
        (*sums)[i] = ppaml_pack(ledger, (*sums)[i]);
}

static void pack_gauges(struct ppaml_packing *ledger, struct ppaml_fold *fold)
{
    struct ppaml_gauges *gauges = &fold->gauges;
    PPAML_PACK(ledger, fold->sink.now);
    PPAML_PACK(ledger, fold->load);
    PPAML_PACK(ledger, gauges->stretch_ticks);
    PPAML_PACK(ledger, gauges->stretch_ns);
    PPAML_PACK(ledger, gauges->first_ns);
    PPAML_PACK(ledger, gauges->own_ns);
    PPAML_PACK(ledger, gauges->attached);
    for (size_t i = 0; i < PPAML_LEVEL_COUNTERS + fold->width; i++)
        PPAML_PACK_SIGNED(ledger, fold->levels[i]);
    bool counts = fold->levels[PPAML_LEVEL_STATE] & PPAML_STATE_COUNTING;
    fold->sink.counters = counts ? fold->terms.counters : 0;
    gauges->followers = counts ? fold->terms.followers : 0;
    for (size_t i = 0; i < fold->terms.counters; i++) {
        struct ppaml_gauge *counter = &gauges->counters[i];
        counter->time_mask = -(uint64_t)(fold->terms.followers >> i & 1);
        PPAML_PACK(ledger, fold->sink.totals[i]);
        PPAML_PACK_SIGNED(ledger, counter->base);
        PPAML_PACK(ledger, counter->value);
        PPAML_PACK_SIGNED(ledger, counter->offset);
        PPAML_PACK(ledger, counter->own);
    }
}

static void pack_rows(struct ppaml_packing *ledger, struct ppaml_totals *totals,
                      struct ppaml_frame *frame)
{
    for (int view = 0; view < PPAML_VIEWS; view++) {
        uint64_t number = ppaml_pack_below(ledger, ledger->reads ? 0 : frame->rows[view]->number,
                                           totals->rows.count);
        if (ledger->failed)
            return;
        frame->rows[view] = totals->rows.items[number];
        ledger->failed |= frame->rows[view]->view != (enum ppaml_view)view ||
                          frame->rows[view]->phase != frame->rows[0]->phase;
        pack_sums(ledger, &frame->before[view]);
    }
}

static void pack_frame(struct ppaml_packing *ledger, struct ppaml_fold *fold, size_t height)
{
    struct ppaml_frame *frame = &fold->frames.items[height];
    struct ppaml_frame_detail *detail = ppaml_detail_at(fold, height);
    pack_rows(ledger, &fold->totals, frame);
    pack_sums(ledger, &frame->start);
    pack_sums(ledger, &frame->inner);
    pack_sums(ledger, &detail->credited);
    if (PPAML_PACK(ledger, frame->flags) & PPAML_FOLD_SIZED)
        PPAML_PACK(ledger, frame->size);
    PPAML_PACK(ledger, frame->serial);
    PPAML_PACK(ledger, detail->level);
    for (size_t i = 0; i < ppaml_detail_words(fold); i++)
        PPAML_PACK_SIGNED(ledger, detail->words[i]);
    if (!ledger->reads || ledger->failed)
        return;
    frame->number = frame->rows[PPAML_VIEW_DEPTH]->phase;
    frame->phase = fold->totals.by_phase.items[frame->number];
    frame->outer_depth = frame->phase->next_depth;
    frame->phase->next_depth = &frame->rows[PPAML_VIEW_DEPTH]->deeper;
    ledger->failed |= !ppaml_nesting_push(&fold->nesting, frame->number);
    fold->height = fold->detailed = height;
}

static void pack_totals(struct ppaml_packing *ledger, struct ppaml_fold *fold)
{
    struct ppaml_totals *totals = &fold->totals;
    fold->width = fold->terms.counters +
                  (uint32_t)ppaml_pack_below(ledger, fold->width - fold->terms.counters,
                                             PPAML_AMOUNTS_MAX + 1);
    ppaml_pack_part(ledger, &fold->sections);
    if (!ledger->reads) {
        ppaml_section_write(ledger, totals, NULL);
        ppaml_section_write(ledger, &fold->spans, NULL);
        return;
    }
    ppaml_section_read(ledger, totals, fold->terms.phases);
    ppaml_section_read(ledger, &fold->spans, fold->terms.phases);
    ledger->failed |= totals->thread.counters != (totals->thread.threads ? fold->width : 0);
    for (const struct ppaml_totals_phase *phase = totals->phases; phase; phase = phase->next)
        ppaml_frames_phase(fold, phase->number);
}

void ppaml_fold_pack(struct ppaml_packing *ledger, struct ppaml_fold *fold, int fd)
{
    pack_totals(ledger, fold);
    PPAML_PACK(ledger, fold->in_thread);
    PPAML_PACK(ledger, fold->thread_index);
    pack_gauges(ledger, fold);
    size_t count = ppaml_pack_count(ledger, fold->height);
    ledger->failed |= !ppaml_frames_reserve(fold, count + 1) ||
                      ((count || fold->in_thread) && !fold->totals.thread.threads);
    for (size_t height = 1; height <= count && !ledger->failed; height++)
        pack_frame(ledger, fold, height);
    ppaml_nesting_pack(ledger, &fold->nesting, fold->terms.phases);
    /* It comes last, so that a reader with no use for it can stop here. */
    if (fold->timeline.shelf && !ledger->failed)
        ppaml_timeline_pack(ledger, &fold->timeline, fd);
}
