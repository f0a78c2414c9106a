/* What a trace says of itself, whatever its source. pass.h reads its events.
 *
 * Throughout the analysis a figure that was not measured is NaN, and so is any sum that holds one.
 * Every text is valid UTF-8 and lasts until the trace is closed; NULL means not recorded. */
#ifndef PPAML_ANALYSIS_TRACE_H
#define PPAML_ANALYSIS_TRACE_H

#include "analysis/keymap.h"
#include "base/intern.h"
#include "base/origin.h"

#include <limits.h>
#include <stdbool.h>

/* What a call costs is measured in metrics: time is number 0, and the counters follow. The last of
 * those are the amounts. */
enum {
    PPAML_TIME = 0,
    PPAML_FIRST_COUNTER = 1
};

struct ppaml_metric {
    const char *name, *description;
    bool in_nanoseconds;
    uint64_t calls_without; /* found by the pass */
    bool is_amount;
};

/* Calls that were not plainly started and stopped. */
struct ppaml_mishaps {
    uint64_t unfinished;  /* never stopped */
    uint64_t mismatches;  /* of those: the program stopped a call around them instead */
    uint64_t open_ended;  /* of those: their end is not known */
    uint64_t uncounted;   /* of those: the counters were not read at their end */
    uint64_t overlaps;    /* stopped only after a call around them */
    uint64_t stray_stops; /* stops with no start */
};

struct ppaml_phase_info {
    const char *name;
    double binding_ns;            /* what a language binding adds to each call */
    struct ppaml_mishaps mishaps; /* found by the pass */
    bool is_span;                 /* it stands for the spans of its name */
    bool is_marked;               /* by the program, as our own traces tell */
    struct ppaml_source_place source;
    uint64_t throttled_calls; /* on all threads */
};

/* Calls that were only counted. */
struct ppaml_throttled_calls {
    uint32_t phase;
    uint64_t calls;
};

struct ppaml_communicator {
    uint32_t size;       /* 0 stands for each process's own */
    uint32_t *processes; /* by rank; PPAML_NONE for one that the trace lacks */
};

struct ppaml_mark_info {
    int64_t ns;
    uint32_t process;
    char *text;
};

struct ppaml_tag_info {
    char *key;
    const char *value;
};

/* doc/trace-format.md defines the properties. */
struct ppaml_process_info {
    const char *name, *host, *command, *cpu, *clock, *clock_order, *events, *events_problem;
    const char *end, *drop_cause, *excluded, *unmatched_patterns;
    bool has_rank;
    uint64_t rank, pid, clock_error_ns;
    uint64_t cpu_ns, untraced_cpu_ns;
    const char *keep;
    uint64_t min_duration_ns, left_off;
    uint64_t dropped, interrupting, paused_calls, max_depth, deep_calls, refused;
    uint32_t first_track;    /* the thread that is its first track of spans */
    double *transition_cost; /* by metric: what one start or stop adds */
    double size_ns, skip_ns; /* what a size adds, and a start or stop that is left out */
};

struct ppaml_thread_info {
    const char *name, *counters_absent;
    uint32_t process;
    uint64_t location;            /* its ID in the archive */
    uint64_t turn, events_before; /* the threads before it in that location, and their events */
    uint64_t declared_events, event_bytes;
    uint64_t shown_calls, shown_ns; /* on the timeline of a trace that has a summary */
    uint64_t track; /* 0, or it is no thread but the track of spans with this number */
    PPAML_ARRAY(struct ppaml_throttled_calls) throttled;
};

/* Kinds of event that the analysis passes over. */
enum ppaml_skipped {
    PPAML_SKIPPED_SAMPLES,
    PPAML_SKIPPED_READINGS,
    PPAML_SKIPPED_PARAMETERS,
    PPAML_SKIPPED_OTHERS,
    PPAML_SKIPPED_KINDS
};

struct ppaml_census {
    uint64_t calls, clipped_calls, pauses, steps_back_in_time;
    uint64_t wild_values;           /* NaN or infinite */
    uint64_t messages, collectives; /* sent or received; taken part in */
    bool has_waits;                 /* so those are not left unanalysed */
    uint64_t skipped[PPAML_SKIPPED_KINDS];
    /* Only from a summary: */
    uint64_t summed_threads, pooled_threads;
    double thread_ns;      /* from each thread's first record to its last */
    unsigned pooled_views; /* a mask */
};

/* The stretch of time that a pass is to take: from the first moment up to the second. */
struct ppaml_window {
    bool is_set;
    int64_t from_ns, to_ns;
};

struct ppaml_stack;
struct ppaml_trace;
struct ppaml_work;

/* Where a trace's events come from. They lie in streams, each of which holds whole threads and can
 * be read beside the others. Embed it as the first member. */
struct ppaml_source {
    PPAML_ARRAY(uint64_t) stream_bytes;
    /* Moves the stack through a stream's threads, and advances the work by its bytes. */
    int (*read)(struct ppaml_source *source, size_t stream, struct ppaml_stack *stack,
                struct ppaml_work *work);
    uint32_t (*phase_of_region)(const struct ppaml_trace *trace,
                                uint64_t region); /* or PPAML_NONE */
    bool (*owns_file)(const char *trace_path, const char *path);
    void (*free)(struct ppaml_source *source);
};

/* It stays in one place while it is open. */
struct ppaml_trace {
    char path[PATH_MAX]; /* of the anchor file, or of a run's folder */
    char *creator, *clock_alignment, *missing_ranks, *damage;
    bool ours, complete, totals_complete;
    /* The bytes of its totals, or NULL. With them, its last phase is the root of pooled paths. */
    char *summary;
    size_t summary_size, regions;
    bool lacks_calls; /* its timeline is read without the totals that complete it */
    bool only_totals; /* its timeline was not looked at */
    struct ppaml_window window;
    uint64_t date_ns;      /* Unix time at the start, or 0 */
    uint64_t first_moment; /* the timestamp of the start, for the moments of its summary */
    uint64_t length_ns;    /* as the writer declared it */
    PPAML_ARRAY(struct ppaml_metric) metrics;
    PPAML_ARRAY(struct ppaml_phase_info) phases; /* one for each distinct name */
    PPAML_ARRAY(struct ppaml_process_info) processes;
    PPAML_ARRAY(struct ppaml_thread_info) threads;
    size_t amounts, tracks;           /* how many of the metrics and the threads are */
    uint32_t span_offset;             /* from a phase to the one for its spans, or 0 */
    PPAML_ARRAY(const char *) values; /* their names */
    PPAML_ARRAY(struct ppaml_mark_info) marks;
    PPAML_ARRAY(struct ppaml_tag_info) tags;
    PPAML_ARRAY(struct ppaml_communicator) communicators;
    bool has_joins; /* some inclusive counts hold those of OpenMP's workers */
    uint64_t throttled_calls;
    size_t further_runs;                     /* whose figures have been averaged with its own */
    struct ppaml_intern further_names;       /* of their phases */
    bool out_of_memory;                      /* while it was opened */
    PPAML_ARRAY(const char *) other_metrics; /* asynchronous, or not running totals */
    struct ppaml_census found;               /* by the pass */
    struct ppaml_source *source;
    struct ppaml_definitions *definitions; /* only of an OTF2 archive */
};

/* After a pass. With those that were only counted, which are in no window. */
static inline uint64_t ppaml_trace_calls(const struct ppaml_trace *trace)
{
    return trace->found.calls + (trace->window.is_set ? 0 : trace->throttled_calls);
}

/* After a pass. With those that a summary has pooled. */
static inline uint64_t ppaml_trace_threads(const struct ppaml_trace *trace)
{
    uint64_t listed = trace->threads.count - trace->tracks;
    return listed > trace->found.summed_threads ? listed : trace->found.summed_threads;
}

/* For a source, which the trace takes over. Gives 0, or -ENOMEM with a message. */
int ppaml_trace_init(struct ppaml_trace *trace, struct ppaml_source *source);

/* Counters of one name are one metric. Gives its number, or 0 without memory. */
size_t ppaml_trace_add_counter(struct ppaml_trace *trace, struct ppaml_metric counter);

/* Values of one name are one. Gives its number, or PPAML_NONE without memory. */
uint32_t ppaml_trace_add_value(struct ppaml_trace *trace, const char *name);

/* These two give 0, or -ENOMEM with a message. The first copies the text. */
int ppaml_trace_add_mark(struct ppaml_trace *trace, int64_t ns, uint32_t process,
                         const char *bytes);
/* After the phases and the threads: gives the spans phases of their own, if there are any. */
int ppaml_trace_add_span_phases(struct ppaml_trace *trace);

/* For each phase of `other`, the trace's own of that name, which is added if need be. To be freed;
 * NULL without memory. */
uint32_t *ppaml_trace_match_phases(struct ppaml_trace *trace, const struct ppaml_trace *other);

/* Gives the place for its processes, or NULL without memory. */
uint32_t *ppaml_trace_add_communicator(struct ppaml_trace *trace, uint32_t size);

/* After the counters. NULL without memory. */
struct ppaml_process_info *ppaml_trace_add_process(struct ppaml_trace *trace);

/* The metric of the counter with exactly this name, or 0. */
size_t ppaml_trace_counter(const struct ppaml_trace *trace, const char *name);

void ppaml_trace_close(struct ppaml_trace *trace);

/* Whether `path` exists and is one of the trace's files, under any name. */
static inline bool ppaml_trace_owns_file(const struct ppaml_trace *trace, const char *path)
{
    return trace->source->owns_file(trace->path, path);
}

/* Finds "time" or a counter, in any letter case; else fails with a message that lists them. */
int ppaml_trace_find_metric(const struct ppaml_trace *trace, const char *name, size_t *metric);

/* The mean, over the processes that measured it, of what one start or stop adds to a metric. */
double ppaml_trace_transition_cost(const struct ppaml_trace *trace, size_t metric);

static inline bool ppaml_has_mishaps(const struct ppaml_phase_info *phase)
{
    return phase->mishaps.unfinished || phase->mishaps.overlaps || phase->mishaps.stray_stops;
}

/* A call that was stopped on another thread, or after the overlap limit had cut it, is left as an
 * unfinished call and a stray stop. Nothing tells which stop was whose. */
static inline bool ppaml_has_unpaired_stops(const struct ppaml_phase_info *phase)
{
    return phase->mishaps.stray_stops != 0;
}

/* A name by which to match it between runs. Spans go by their phase's, unless that `has_calls` too.
 * To be freed; NULL without memory. */
char *ppaml_phase_name_among(const struct ppaml_trace *trace, uint32_t phase,
                             const bool *has_calls);

/* The tag's value, or NULL. */
const char *ppaml_trace_tag(const struct ppaml_trace *trace, const char *key);

static inline bool ppaml_window_holds(const struct ppaml_window *window, int64_t ns)
{
    return !window->is_set || (window->from_ns <= ns && ns < window->to_ns);
}

/* How much of this stretch of time lies in the window. */
static inline int64_t ppaml_window_overlap(const struct ppaml_window *window, int64_t from_ns,
                                           int64_t to_ns)
{
    from_ns = window->is_set && from_ns < window->from_ns ? window->from_ns : from_ns;
    to_ns = window->is_set && to_ns > window->to_ns ? window->to_ns : to_ns;
    return to_ns > from_ns ? to_ns - from_ns : 0;
}

static inline size_t ppaml_first_amount(const struct ppaml_trace *trace)
{
    return trace->metrics.count - trace->amounts;
}

static inline const struct ppaml_process_info *ppaml_process_of(const struct ppaml_trace *trace,
                                                                size_t thread)
{
    return &trace->processes.items[trace->threads.items[thread].process];
}

#endif
