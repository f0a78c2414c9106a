/* How a command reads its TRACE argument: open it, make one pass, close it. */
#ifndef PPAML_CLI_ANALYSE_H
#define PPAML_CLI_ANALYSE_H

#include "analysis/notes.h"
#include "analysis/pass.h"
#include "cli/sweeper.h"
#include "output/file.h"

/* Each function gives 0 or a negative errno with a message. */
struct ppaml_analysis {
    struct ppaml_sweeper draft_sweeper;
    struct ppaml_trace trace;
    struct ppaml_window window; /* as it was asked for */
    struct ppaml_notes notes;   /* after the pass */
};

/* Close it whatever this gives. */
int ppaml_analysis_open(struct ppaml_analysis *analysis, const char *argument);

/* For --window, before the pass. */
int ppaml_analysis_narrow(struct ppaml_analysis *analysis, struct ppaml_window window);

/* Runs the pass with a progress line, and takes the notes on the trace. */
int ppaml_analysis_run(struct ppaml_analysis *analysis, struct ppaml_pass pass);

/* For -o: as ppaml_output_file_open, but it refuses a file of the trace itself. */
int ppaml_analysis_open_output(struct ppaml_analysis *analysis, struct ppaml_output_file *file,
                               const char *name);

void ppaml_analysis_close(struct ppaml_analysis *analysis);

/* For --phase: a flag for each phase, to be freed; NULL if the pattern is. -ENOENT if none matches,
 * and the flags are there all the same. */
int ppaml_choose_phases(const struct ppaml_trace *trace, const char *pattern, bool **chosen);

#endif
