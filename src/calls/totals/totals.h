/* One thread's sums over all its calls, in bounded memory. Each call counts in three rows: one for
 * its depth, one for its path and one for its size. A phase's own totals are those of its depths.
 * Async-signal-safe. */
#ifndef PPAML_CALLS_TOTALS_H
#define PPAML_CALLS_TOTALS_H

#include "base/packing.h"
#include "spool/format/records.h"

enum ppaml_view {
    PPAML_VIEW_DEPTH,
    PPAML_VIEW_PATH,
    PPAML_VIEW_SIZE,
    PPAML_VIEWS
};

enum {
    /* Past these, a view's further rows are pooled into one for each phase. */
    PPAML_VIEW_ROWS_MAX = 4096,
    PPAML_DEPTH_MAX = 256,

    PPAML_TOTALS_COUNTERS_MAX = PPAML_SPOOL_COUNTERS_MAX + PPAML_AMOUNTS_MAX,

    PPAML_SLOWEST = 10,     /* the calls of each phase that are kept singly */
    PPAML_LOAD_UNIT = 256,  /* the load of one plain transition */
    PPAML_OCTAVE_BINS = 64, /* of a histogram */
    PPAML_OCTAVES = 64,
};

/* Nanoseconds without the tracer's own time, and the load: the estimated cost of tracing. */
typedef uint64_t ppaml_time_sums __attribute__((vector_size(16)));
enum {
    PPAML_NS,
    PPAML_LOAD
};

/* A counter that follows the clock is held less the time, so a call during which no counter was
 * read adds nothing to these. They wrap around. */
struct ppaml_count_sums {
    uint64_t inclusive, exclusive;
};

struct ppaml_totals_row {
    ppaml_time_sums inclusive, exclusive;
    uint64_t min_ns, max_ns;         /* of the finished calls */
    struct ppaml_totals_row *deeper; /* by depth: the next row, once there is one */
    uint32_t level; /* by depth: the deepest on the stack at which a call started */
    bool pooled;
    uint32_t octaves[PPAML_OCTAVES]; /* where each one's bins begin, or 0 */

    enum ppaml_view view;
    uint32_t number, phase;
    uint64_t key; /* the depth; the parent's number plus 1, or 0; the class of sizes, or 0 */
    uint64_t unfinished, open_ended, uncounted, longest_unfinished_ns;
    uint64_t uncounted_ns; /* the part of the inclusive time that the counts leave out */
    uint64_t sized_calls, min_size, max_size;
    double size_sum;
    uint32_t counters; /* that `counts` holds; the others are 0 */
    struct ppaml_count_sums *counts;
};

struct ppaml_slow_call {
    uint64_t ns, exclusive_ns, start_ns, size;
    uint32_t flags;                     /* see fold_state.h */
    uint32_t level, depth, path;        /* a pooled depth is 0; the path is a row's number */
    uint64_t first_serial, last_serial; /* of its events on the timeline, or 0 */
};

struct ppaml_totals_phase {
    struct ppaml_totals_row **next_depth; /* holds the row for a call that starts now, or NULL */
    const struct ppaml_totals_row *last_parent;
    struct ppaml_totals_row *last_path, *unsized;
    uint64_t load;    /* of one of its transitions */
    uint64_t slow_ns; /* a call over this is among the slowest */
    uint32_t number;

    uint32_t slow_count;
    struct ppaml_slow_call *slowest; /* longest first */
    struct ppaml_totals_row *first_depth, *pooled[PPAML_VIEWS];
    uint64_t mismatches, overlaps, stray_stops;
    struct ppaml_totals_phase *next;
};

struct ppaml_open_phase {
    uint32_t phase;
    uint64_t ns;
};

/* What is known of the thread itself. */
struct ppaml_totals_thread {
    uint64_t index, tid;
    uint64_t threads; /* more than 1 if later threads are pooled with it */
    uint64_t first_ns, last_ns, own_ns;
    uint32_t counters, followers; /* the counters end with the amounts */
    uint64_t own_counts[PPAML_TOTALS_COUNTERS_MAX];
};

/* Zero-initialise. */
struct ppaml_totals {
    struct ppaml_totals_thread thread;
    struct ppaml_packing name, counters_absent;        /* text, with no NUL */
    PPAML_ARRAY(struct ppaml_open_phase) left_open;    /* at its end, innermost first */
    PPAML_ARRAY(struct ppaml_totals_phase *) by_phase; /* up to its capacity */
    struct ppaml_totals_phase *phases;                 /* a list of those in use */
    PPAML_ARRAY(struct ppaml_totals_row *) rows;       /* parents before their children */
    uint32_t view_rows[PPAML_VIEWS];
    PPAML_ARRAY(uint16_t) bins; /* what does not fit is carried into the index */
    bool has_carries, out_of_memory;

    PPAML_ARRAY(struct ppaml_totals_slot) index;
    struct ppaml_arena_block *arena;
};

void ppaml_totals_clear(struct ppaml_totals *totals);
void ppaml_totals_free(struct ppaml_totals *totals);

/* Each of these finds or adds. Without memory they give NULL, and set `out_of_memory`. */
struct ppaml_totals_phase *ppaml_totals_phase(struct ppaml_totals *totals, uint32_t number);
struct ppaml_totals_row *ppaml_totals_next_depth(struct ppaml_totals *totals,
                                                 struct ppaml_totals_phase *phase);
struct ppaml_totals_row *ppaml_totals_path(struct ppaml_totals *totals,
                                           struct ppaml_totals_phase *phase,
                                           const struct ppaml_totals_row *parent);
struct ppaml_totals_row *ppaml_totals_size(struct ppaml_totals *totals,
                                           struct ppaml_totals_phase *phase, uint64_t size_class);
struct ppaml_count_sums *ppaml_totals_counts(struct ppaml_totals *totals,
                                             struct ppaml_totals_row *row);
struct ppaml_slow_call *ppaml_totals_slowest(struct ppaml_totals *totals,
                                             struct ppaml_totals_phase *phase);

/* For a stored row, whatever the limits. */
struct ppaml_totals_row *ppaml_totals_add_row(struct ppaml_totals *totals,
                                              struct ppaml_totals_phase *phase,
                                              enum ppaml_view view, uint64_t key, bool pooled);

/* Gives the number of slower ones. */
size_t ppaml_totals_note_slow(struct ppaml_totals *totals, struct ppaml_totals_phase *phase,
                              const struct ppaml_slow_call *call);

/* From 1. Sizes below 32 have a class each, and larger ones 16 classes an octave. */
PPAML_INLINE uint64_t ppaml_size_class(uint64_t size)
{
    unsigned shift = (unsigned)(59 - __builtin_clzll(size | 16));
    return 1 + 16 * shift + (size >> shift);
}

/* Gives the place of the octave's first bin, or 0 without memory. */
uint32_t ppaml_totals_add_octave(struct ppaml_totals *totals, struct ppaml_totals_row *row,
                                 uint32_t octave);

/* For a bin with more calls than it can hold: sets their number; and gives those not in it. */
void ppaml_totals_carry(struct ppaml_totals *totals, uint32_t place, uint64_t calls);
uint64_t ppaml_totals_carried(const struct ppaml_totals *totals, uint32_t place);

#endif
