/* A fold's stack of open calls. Private to calls/totals. */
#ifndef PPAML_CALLS_FRAMES_H
#define PPAML_CALLS_FRAMES_H

#include "calls/totals/fold_state.h"

static inline size_t ppaml_detail_words(const struct ppaml_fold *fold)
{
    return PPAML_LEVEL_COUNTERS + (size_t)fold->width * (2 + PPAML_VIEWS);
}

static inline size_t ppaml_detail_bytes(const struct ppaml_fold *fold)
{
    return roundup(sizeof(struct ppaml_frame_detail) + ppaml_detail_words(fold) * sizeof(uint64_t),
                   16);
}

static inline struct ppaml_frame_detail *ppaml_detail_at(const struct ppaml_fold *fold,
                                                         size_t height)
{
    return (void *)(fold->details.items + height * ppaml_detail_bytes(fold));
}

static inline ppaml_time_sums ppaml_fold_now(const struct ppaml_fold *fold)
{
    return (ppaml_time_sums){fold->sink.now - fold->levels[PPAML_LEVEL_OWN_NS], fold->load};
}

/* These give NULL or false without memory. */
struct ppaml_totals_phase *ppaml_frames_phase(struct ppaml_fold *fold, uint32_t number);
bool ppaml_frames_reserve(struct ppaml_fold *fold, size_t height);

/* Gives every frame its details, and tells the nesting of those that it does not know. */
bool ppaml_frames_detail(struct ppaml_fold *fold);

/* Takes the sink's counters as the levels, and charges the innermost call with their rise. */
void ppaml_frames_follow_counters(struct ppaml_fold *fold);

/* For the nesting. All frames have details. */
void ppaml_frames_enter(struct ppaml_sink *sink, uint32_t number, unsigned traits);
void ppaml_frames_leave(struct ppaml_sink *sink, uint32_t number, unsigned traits);

/* Charges the innermost call with it. */
void ppaml_frames_add_amount(struct ppaml_fold *fold, uint32_t number, uint64_t rise);

/* Adds to the inclusive count of every open call. */
void ppaml_frames_join(struct ppaml_fold *fold, uint32_t counter, uint64_t count);

/* Of the innermost call. */
void ppaml_frames_set_size(struct ppaml_fold *fold, uint64_t size);

/* Puts the starts of the calls up to this height on the timeline. */
void ppaml_frames_show(struct ppaml_fold *fold, size_t height);

/* Takes records for as long as they are brief transitions that nest properly, their sizes, or
 * counts of skipped ones. */
void ppaml_frames_take_plain(struct ppaml_fold *fold);

#endif
