/* Where a replay's events go: into an archive, or straight to the analysis. A sink takes one lane
 * at a time, and its threads one after another, each with well-nested calls. */
#ifndef PPAML_CALLS_SINK_H
#define PPAML_CALLS_SINK_H

#include "calls/layout.h"
#include "calls/traits.h"

struct ppaml_thread_place {
    const struct ppaml_spooled_process *process;
    const struct ppaml_assignment *assignment;
    uint64_t location;
    uint32_t index; /* among the process's threads */
};

/* A start or a stop that has no traits, and came with no reading of the counters. */
struct ppaml_plain_transition {
    uint64_t ns;
    uint32_t region, is_stop;
};

/* Embed it as the first member. Those functions that give an int give 0, or a negative errno with a
 * message. The others keep a failure for `check`. */
struct ppaml_sink {
    /* As of the event in hand. Neither falls within a location. */
    uint64_t now;    /* nanoseconds, before clock offsets */
    size_t counters; /* 0 while the thread has none */
    uint64_t totals[PPAML_SPOOL_COUNTERS_MAX];

    void (*enter)(struct ppaml_sink *sink, uint32_t region, unsigned traits);
    void (*leave)(struct ppaml_sink *sink, uint32_t region, unsigned traits);
    /* May be NULL. It takes many of those at once, which all come after `now`. The totals of the
     * counters in the mask rise with the time, and the others stay. It may leave `now` and the
     * totals as of any of them. */
    void (*plain)(struct ppaml_sink *sink, const struct ppaml_plain_transition *transitions,
                  size_t count, uint32_t followers);
    void (*size)(struct ppaml_sink *sink, uint64_t size); /* of the call just entered */
    void (*own_time)(struct ppaml_sink *sink, uint64_t began);
    void (*pause)(struct ppaml_sink *sink, bool paused);
    void (*skip)(struct ppaml_sink *sink, uint64_t transitions); /* that were left out */
    /* These two have the number of the name in its process. A rise came after `now`. */
    void (*amount)(struct ppaml_sink *sink, uint32_t number, uint64_t rise);
    void (*value)(struct ppaml_sink *sink, uint32_t number, double value);
    /* Its communicator has the number of the name in its process. */
    void (*message)(struct ppaml_sink *sink, const struct ppaml_message *message);
    /* What other threads counted, for the inclusive figures of the open calls. */
    void (*join)(struct ppaml_sink *sink, uint32_t counter, uint64_t count);
    /* One that begins now, on the last track of spans. There, `now` is in order and the ends are
     * not. */
    void (*lone_span)(struct ppaml_sink *sink, uint32_t region, uint64_t ns, unsigned traits);
    int (*check)(struct ppaml_sink *sink); /* after each block */

    /* A location's threads come in a row. Whatever a beginning gives, its end follows. */
    int (*begin_location)(struct ppaml_sink *sink, const struct ppaml_thread_place *place);
    int (*begin_thread)(struct ppaml_sink *sink, const struct ppaml_thread_place *place);
    int (*end_thread)(struct ppaml_sink *sink, uint64_t *events); /* that it made of the thread */
    int (*end_location)(struct ppaml_sink *sink);
};

#endif
