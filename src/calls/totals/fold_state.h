/* All that a fold holds. */
#ifndef PPAML_CALLS_FOLD_STATE_H
#define PPAML_CALLS_FOLD_STATE_H

#include "calls/gauges.h"
#include "calls/nesting.h"
#include "calls/timeline/timeline.h"

/* A frame's flags, and a slow call's. The traits of its end are above them. */
enum {
    PPAML_FOLD_SIZED = 1,
    PPAML_FOLD_OVERLAPS = 2,
    PPAML_FOLD_TRAITS_SHIFT = 2
};

/* What a fold needs to know of its process. */
struct ppaml_fold_terms {
    struct ppaml_process_facts facts;
    struct ppaml_further_costs further_costs;
    struct ppaml_keep_facts keep;
    unsigned version;
    uint32_t counters, followers;
    uint64_t phases;     /* a number from this on is corrupt */
    uint64_t forked_tid; /* of the thread that a forked child began with, or 0 */
};

/* An open call. */
struct ppaml_frame {
    ppaml_time_sums start, inner;
    /* At its end, each row's inclusive sum becomes this plus the call's. So the calls inside it
     * that share the row are not counted twice. */
    ppaml_time_sums before[PPAML_VIEWS];
    struct ppaml_totals_row *rows[PPAML_VIEWS];
    struct ppaml_totals_phase *phase;
    struct ppaml_totals_row **outer_depth;
    uint64_t size;
    uint64_t serial; /* of its start on the timeline, or 0 */
    uint32_t number; /* of its phase */
    uint32_t flags;
};

/* The rest of a frame. It is filled in once anything but a plain transition happens. */
struct ppaml_frame_detail {
    ppaml_time_sums credited; /* to a caller that has ended */
    uint64_t level;
    /* The levels at its start; then for each counter its exclusive sum, and one `before` a view. */
    uint64_t words[];
};

struct ppaml_fold {
    struct ppaml_sink sink;
    struct ppaml_fold_terms terms;
    struct ppaml_assignment assignment;
    struct ppaml_decoder decoder;
    struct ppaml_gauges gauges;
    struct ppaml_nesting nesting;

    PPAML_ARRAY(struct ppaml_frame) frames; /* the first is no call */
    PPAML_ARRAY(char) details;
    size_t height, detailed; /* frames up to `detailed` have details, and are in the nesting */
    size_t suspended;
    uint32_t width; /* its counters, and the amounts up to the last that it has met */
    uint64_t levels[PPAML_LEVELS_MAX];
    uint64_t load, size_load, skip_load;
    PPAML_ARRAY(uint32_t) binding_loads; /* of a transition, by phase, up to its capacity */

    bool in_thread;
    uint64_t thread_index;
    struct ppaml_totals totals;
    struct ppaml_totals spans;     /* of the whole lane */
    struct ppaml_packing sections; /* of the lane's earlier threads, each with its length */
    struct ppaml_packing scratch;
    struct ppaml_timeline timeline; /* unless its shelf is NULL */
    bool out_of_memory;
};

#endif
