/* What libppamltracer-mpi needs of libppamltracer, which must not link MPI. Private between the two
 * libraries of one release. */
#ifndef PPAML_RECORD_TEAM_H
#define PPAML_RECORD_TEAM_H

#include "base/launcher.h"
#include "spool/format.h"

#include <ppaml/tracer.h>

/* Ranks that finish their trace together. Outlives the tracer's being open. */
struct ppaml_team {
    struct ppaml_launch launch; /* in place of the environment's */
    /* Called in place of closing by ppaml_tracer_done. At exit the spool is only sealed, and a
     * forked child has no team. Gives 0 or a negative errno. */
    int (*done)(const struct ppaml_team *team, ppaml_tracer_t *tracer);
};

/* Each gives 0, or a negative errno with a message in libppamltracer's ppaml_last_error. */
struct ppaml_team_services {
    const char *release;
    /* The tracer is inert if this fails, and when tracing is off. */
    int (*open)(ppaml_tracer_t *tracer, const char *base, const struct ppaml_team *team);
    int (*store_offset)(ppaml_tracer_t *tracer, const struct ppaml_clock_offset *offset);
    /* The name of the tracer's files in the spool. Before sealing. */
    void (*member_name)(const ppaml_tracer_t *tracer, char name[PPAML_MEMBER_NAME_MAX]);
    /* Closes the tracer without finishing the run. It fails, too, if calls were dropped. */
    int (*seal)(ppaml_tracer_t *tracer);
    void (*set_error)(const char *format, ...);
};

PPAML_API const struct ppaml_team_services *ppaml_private_team_services(void);

#endif
