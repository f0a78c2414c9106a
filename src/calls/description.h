/* What a run's trace says of itself, once its lanes have been replayed. An archive's definitions
 * and the analysis of a spool are both made from it. */
#ifndef PPAML_CALLS_DESCRIPTION_H
#define PPAML_CALLS_DESCRIPTION_H

#include "calls/findings.h"
#include "calls/layout.h"

/* How the run went, as far as its spool tells. */
struct ppaml_outcome {
    size_t processes, died, running;
    uint64_t unfinished, dropped, left_off;
    unsigned roles;                       /* a mask of its phases' */
    char missing_ranks[256], damage[256]; /* "" for none */
};

struct ppaml_described_process {
    char name[48];
    const char *end, *unmatched_patterns;
    uint64_t left_off; /* of those dropped: the transitions that the totals hold */
    uint64_t dropped, paused_calls, deep_calls, unfinished;
    uint64_t last_ns;            /* of its events */
    bool handed_over, took_over; /* the parent of a daemon, and that daemon */
    uint32_t host;               /* its number among the description's */
    uint32_t main_index;         /* of its main thread, or UINT32_MAX */
};

struct ppaml_described_thread {
    uint64_t location;
    uint32_t process, index;
    bool shares_location; /* with the thread before it */
    uint64_t events_before, events;
    const char *name;               /* that the program gave it, or NULL */
    uint64_t shown_calls, shown_ns; /* on the timeline of a run that has a summary */
    const char *section;            /* of that summary, or NULL */
    size_t section_size;
    size_t findings_at; /* its own go on from here to the next PPAML_FOUND_THREAD */
};

struct ppaml_described_mark {
    uint64_t ns; /* as readers will see it */
    uint32_t process;
    const char *text;
};

struct ppaml_description {
    const struct ppaml_layout *layout;
    const struct ppaml_finding_list *findings;
    struct ppaml_described_process *processes;          /* as the catalog's */
    PPAML_ARRAY(struct ppaml_described_thread) threads; /* by location, then by age */
    PPAML_ARRAY(struct ppaml_described_mark) marks;     /* by time */
    PPAML_ARRAY(struct ppaml_spooled_tag) tags;         /* each key once */
    struct ppaml_intern hosts, texts;
    uint64_t first_ns, last_ns;
    struct ppaml_outcome outcome;
    bool complete, totals_complete;
    const char *clock_alignment; /* "" on one host */
};

/* Keeps both arguments. Gives 0, or -ENOMEM with a message; either way it is to be freed. */
int ppaml_description_make(struct ppaml_description *description, const struct ppaml_layout *layout,
                           const struct ppaml_finding_list *findings);
void ppaml_description_free(struct ppaml_description *description);

/* Its place in `threads`, or SIZE_MAX. */
size_t ppaml_description_find_thread(const struct ppaml_description *description, uint64_t location,
                                     uint32_t index);

enum {
    PPAML_STAND_IN_MAX = 24
};

/* The name that the program gave the thread, or one made in `stand_in`. */
const char *ppaml_description_thread_name(const struct ppaml_description *description,
                                          const struct ppaml_described_thread *thread,
                                          char stand_in[PPAML_STAND_IN_MAX]);

#endif
