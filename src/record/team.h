/* What libppamltracer-mpi needs of libppamltracer, which must not link MPI. Private between the two
 * libraries of one release. */
#ifndef PPAML_RECORD_TEAM_H
#define PPAML_RECORD_TEAM_H

#include "base/launcher.h"
#include "spool/format/files.h"

#include <ppaml/tracer.h>

/* Ranks that finish their trace together. Outlives the tracer's being open. */
struct ppaml_team {
    struct ppaml_launch launch; /* in place of the environment's */
    bool run_is_held;           /* a rank is in the run already, and stays until all have joined */
    /* Called in place of closing by ppaml_tracer_done. At exit the spool is only sealed, and a
     * forked child has no team. Gives 0 or a negative errno. */
    int (*done)(const struct ppaml_team *team, ppaml_tracer_t *tracer);
};

struct ppaml_team_identity {
    char member[PPAML_PROCESS_NAME_MAX]; /* the name of the tracer's files in the spool */
};

/* Each gives 0, or a negative errno with a message in last_error. */
struct ppaml_team_services {
    /* These stay in place in every release, so that a mismatch can be reported. */
    const char *release;
    const char *(*last_error)(void);
    void (*set_error)(const char *format, ...);

    /* The tracer is inert if this fails, and when tracing is off. */
    int (*open)(ppaml_tracer_t *tracer, const char *base, const struct ppaml_team *team);
    /* These two need a tracer that is open. */
    struct ppaml_team_identity (*identify)(const ppaml_tracer_t *tracer);
    int (*store_offset)(ppaml_tracer_t *tracer, const struct ppaml_clock_offset *offset);
    /* Closes the tracer without finishing the run. It fails, too, if calls were dropped. */
    int (*seal)(ppaml_tracer_t *tracer);

    /* Whether a tracer that no call opened is recording functions, MPI or OpenMP. */
    bool (*has_automatic)(void);
};

PPAML_API const struct ppaml_team_services *ppaml_private_team_services(void);

#endif
