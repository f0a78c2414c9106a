/* What the libraries that trace a program unasked need of libppamltracer beyond its public
 * functions. Private between the libraries of one release. All is about the default tracer. */
#ifndef PPAML_RECORD_CLIENT_H
#define PPAML_RECORD_CLIENT_H

#include "base/origin.h"
#include "spool/format/files.h"

#include <ppaml/tracer.h>

struct ppaml_client_message {
    struct ppaml_message message;      /* but for its communicator */
    const ppaml_phase_t *communicator; /* if its kind has one */
};

/* What ppaml_client_services.put_messages does beside that, in this order. */
enum {
    PPAML_WITH_SIZE = 1, /* gives the call its size */
    PPAML_AS_OF_NOW = 2, /* else the messages have the time of the call's start */
    PPAML_THEN_STOP = 4, /* with the one before, at the same moment */
};

struct ppaml_client_services {
    const char *release; /* first in every release */

    /* As ppaml_phase_named. The first origin that a name is given holds. */
    ppaml_phase_t *(*phase_from)(const char *name, const struct ppaml_phase_origin *origin);

    /* See ppaml_transition_start_or_count. */
    int (*start_or_count)(const ppaml_phase_t *phase);

    /* For a name in PPAML_COMMUNICATOR_FORMAT. Never NULL. */
    const ppaml_phase_t *(*communicator)(const char *name);

    /* For the thread's innermost call, unless that was left out. */
    void (*put_messages)(const ppaml_phase_t *call, const struct ppaml_client_message *messages,
                         size_t count, unsigned also, uint64_t size);

    /* Stores the thread's running totals, with what was joined to it, and gives their number:
     * first every amount's, then each counter's unless it has lost those. */
    size_t (*read_counts)(uint64_t counts[PPAML_JOINED_MAX]);
    /* Adds to the inclusive counts of the thread's open calls. */
    void (*join_counts)(const uint64_t counts[PPAML_JOINED_MAX]);

    /* The time between these two, on one thread, is the tracer's own. */
    void (*begin_own_time)(void);
    void (*end_own_time)(void);

    void (*store_offset)(const struct ppaml_clock_offset *offset);
};

PPAML_API const struct ppaml_client_services *ppaml_private_client_services(void);

#endif
