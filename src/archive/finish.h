/* The one path from a spool to an archive, whoever asks. Functions give 0, or a negative errno with
 * a message: -ENODATA if no process recorded anything. The caller shields its writes. */
#ifndef PPAML_ARCHIVE_FINISH_H
#define PPAML_ARCHIVE_FINISH_H

#include "archive/definitions.h"
#include "base/workers.h"

struct ppaml_finish {
    ppaml_progress_callback *progress; /* may be NULL */
    void *progress_context;
    struct ppaml_outcome outcome;
    bool needs_sync; /* set on the way */
};

/* Replaces the spool in `folder`, which the caller has locked, with an archive. If this fails or is
 * killed, the spool is still there. */
int ppaml_finish_run(struct ppaml_finish *finish, const char *folder);

/* The first and last steps of ppaml_finish_run, for ranks that share the work between them: the
 * archive is written in PPAML_STAGING_FOLDER, and moved into place once whole. With `sync`, it is
 * on the disk before the spool goes. */
int ppaml_finish_stage(const char *folder);
int ppaml_finish_publish(const char *folder, const struct ppaml_outcome *outcome, bool sync);

/* Whether the run began so long ago that its archive is to be synced. A short run is not worth the
 * wait, and its spool has not reached the disk either. */
bool ppaml_finish_needs_sync(const struct ppaml_catalog *catalog);

/* How a finish that gave `status` went, as ppaml_tracer_done tells it. */
int ppaml_finish_explain(int status, const struct ppaml_outcome *outcome, const char *folder);

/* Removes the spent spool, and what a finish that failed has left. */
void ppaml_finish_tidy(const char *folder);

#endif
