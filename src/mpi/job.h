/* One rank's share in a tracer of many. Like a tracer it is never freed, as any thread may hold it.
 */
#ifndef PPAML_MPI_JOB_H
#define PPAML_MPI_JOB_H

#include "mpi/peers.h"
#include "record/team.h"

struct ppaml_job {
    struct ppaml_team team; /* first, so that the team is the job */
    const struct ppaml_team_services *core;
    struct ppaml_peers peers; /* the ranks whose tracer is open */
    struct ppaml_team_identity identity;
    bool quiet, has_run_id;
    atomic_bool ending;
};

/* Takes over the message of a call to libppamltracer, whose ppaml_last_error is not this
 * library's. Gives `status`. */
int ppaml_job_adopt(const struct ppaml_job *job, int status);

/* Whether this rank gives the job's notices. */
bool ppaml_job_speaks(const struct ppaml_job *job);

/* Collective, but the result is this rank's alone. */
int ppaml_job_align_clocks(struct ppaml_job *job, ppaml_tracer_t *tracer);

/* The team's `done`. */
int ppaml_job_end(const struct ppaml_team *team, ppaml_tracer_t *tracer);

#endif
