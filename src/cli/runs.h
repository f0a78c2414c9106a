/* An argument that is one trace, or a folder of runs. Each function gives a negative errno with a
 * message if it fails. */
#ifndef PPAML_CLI_RUNS_H
#define PPAML_CLI_RUNS_H

#include "analysis/profile.h"
#include "cli/analyse.h"

/* Set the first two. */
struct ppaml_runs {
    const char *argument;
    struct ppaml_notes *notes; /* for what is left out */
    struct dirent **entries;   /* NULL for one trace */
    int entry_count, next_entry;
    size_t opened;
    char path[PATH_MAX]; /* of the latest */
};

/* Gives 1 with the next run open, or 0 after the last. There is at least one. */
int ppaml_runs_open_next(struct ppaml_runs *runs, struct ppaml_analysis *run);

void ppaml_runs_free(struct ppaml_runs *runs);

/* Adds only a run's first fault; `check` lists them all. */
void ppaml_run_pass_on_fault(const struct ppaml_analysis *run, const char *name,
                             struct ppaml_notes *notes);

/* ---- Their mean. The first run stays open, and stands for them all. ---- */

/* Close the analysis and free the runs whatever this gives. */
int ppaml_runs_open_first(struct ppaml_runs *runs, struct ppaml_analysis *first,
                          const char *argument);

/* After the first run's pass: `add` must make each further run's, and gets its numbers in the
 * first. */
typedef int ppaml_run_adder(void *context, struct ppaml_analysis *run,
                            struct ppaml_renumbering numbers);
int ppaml_runs_add_further(struct ppaml_runs *runs, struct ppaml_analysis *first,
                           ppaml_run_adder *add, void *context);

/* All the passes, for one or two profiles of the first run's trace. */
int ppaml_runs_profile(struct ppaml_runs *runs, struct ppaml_analysis *first,
                       struct ppaml_profile *profiles, size_t count, bool compensate);

/* As ppaml_choose_phases, but a phase need not be in every run. If none is chosen, *refusal gets
 * the message unless it has one; it is to be freed. */
int ppaml_choose_phases_of_run(const struct ppaml_trace *trace, const char *pattern, bool **chosen,
                               char **refusal);

#endif
