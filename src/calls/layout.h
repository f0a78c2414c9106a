/* What must be settled across processes before any of them is replayed: the numbers of regions,
 * metric classes and locations, and one time line. */
#ifndef PPAML_CALLS_LAYOUT_H
#define PPAML_CALLS_LAYOUT_H

#include "base/clock.h"
#include "calls/communicators.h"

/* One process's part of the layout. Only its last two fields point elsewhere. */
struct ppaml_assignment {
    uint64_t first_location;
    uint32_t locations;                  /* at least 1: readers refuse an archive with none */
    uint32_t process;                    /* its place in the catalog */
    uint32_t metric_class, first_member; /* the members of all those classes are in one row */
    uint32_t first_amount_class, first_value_class; /* each of its names has one, in their order */
    uint32_t first_joined_amount; /* numbered like their classes, but after the members */
    uint64_t zero_ticks, zero_ns;
    double ns_per_tick;
    bool has_offsets;
    struct ppaml_time_offset offsets[2];
    uint64_t offset_error_ns;
    bool is_summed;         /* the run gets a summary */
    uint32_t unseen_region; /* for the phases that a running process adds while it is summed */
    const uint32_t *region_of_name;
    const uint32_t *communicators; /* by the number of its name */
};

struct ppaml_layout {
    const struct ppaml_catalog *catalog;
    struct ppaml_assignment *assignments; /* as the catalog's processes */
    struct ppaml_intern regions;          /* their names, in UTF-8 */
    struct ppaml_intern metric_classes;   /* each a list of counter names */
    uint32_t classes;                     /* those, and then the amounts' and values' */
    uint32_t *region_of_name; /* by the catalog's; PPAML_INTERN_NONE if no process has it */
    PPAML_ARRAY(struct ppaml_phase_origin) origins; /* by region, up to its capacity */
    unsigned roles;                                 /* a mask of theirs */
    struct ppaml_run_communicators communicators;
    uint32_t members;                    /* of `metric_classes` */
    PPAML_ARRAY(uint32_t) first_members; /* by those classes */
    uint64_t locations;
    uint64_t origin_ns; /* the wall time of timestamp 0 */
};

/* A process's spans lie on so many tracks. One more holds those for which none was free. How many
 * it needs is known only after its replay, so their locations have numbers of their own. */
enum {
    PPAML_SPAN_TRACKS = 1000
};

static inline uint64_t ppaml_track_location(uint32_t process, uint32_t track)
{
    return (process + UINT64_C(1)) << 32 | track;
}

static inline bool ppaml_location_is_track(uint64_t location)
{
    return location >> 32;
}

static inline uint32_t ppaml_process_of_track(uint64_t location)
{
    return (uint32_t)(location >> 32) - 1;
}

/* Gives 0, or a negative errno with a message; either way the layout is to be freed. */
int ppaml_layout_make(struct ppaml_layout *layout, const struct ppaml_catalog *catalog);
/* A run with a folded lane is summed anyway. Gives 0, or -ENOMEM with a message. */
int ppaml_layout_ask_for_summary(struct ppaml_layout *layout);
void ppaml_layout_free(struct ppaml_layout *layout);

static inline struct ppaml_phase_origin ppaml_layout_origin(const struct ppaml_layout *layout,
                                                            size_t region)
{
    return region < layout->origins.capacity ? layout->origins.items[region]
                                             : (struct ppaml_phase_origin){0};
}

/* Whether its threads may have joined counts. */
static inline bool ppaml_layout_has_joins(const struct ppaml_layout *layout)
{
    return layout->roles >> PPAML_ROLE_OPENMP_PARALLEL & 1;
}

/* Stores the region of each of the process's phases. */
void ppaml_assignment_list_regions(const struct ppaml_assignment *assignment,
                                   const struct ppaml_spooled_process *process, uint32_t *regions);

/* Never falls as `ticks` rises, and stays in range whatever a damaged spool holds. */
PPAML_INLINE uint64_t ppaml_assignment_ns(const struct ppaml_assignment *assignment, uint64_t ticks)
{
    double ns = (double)(int64_t)(ticks - assignment->zero_ticks) * assignment->ns_per_tick;
    return assignment->zero_ns + (uint64_t)(int64_t)(ns < 0 ? 0 : ns < 0x1p62 ? ns : 0x1p62);
}

/* The same for a time since the process began, at the rate that its journal states. */
static inline uint64_t ppaml_assignment_from_nominal(const struct ppaml_assignment *assignment,
                                                     const struct ppaml_process_facts *facts,
                                                     uint64_t ns)
{
    double error = assignment->ns_per_tick * (double)facts->ticks_per_second / 1e9 - 1;
    ns &= INT64_MAX >> 2;
    return ppaml_assignment_ns(assignment, facts->first.ticks) + ns +
           (uint64_t)(int64_t)((double)ns * (error > -0.5 && error < 0.5 ? error : 0));
}

/* A timestamp as a reader gives it, with the clock offsets applied. */
static inline uint64_t ppaml_assignment_corrected(const struct ppaml_assignment *assignment,
                                                  uint64_t ns)
{
    return assignment->has_offsets ? ppaml_time_corrected(assignment->offsets, ns) : ns;
}

#endif
