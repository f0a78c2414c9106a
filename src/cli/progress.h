/* A line on stderr that shows how far long work is. Only a terminal gets it, and only once the
 * work has taken half a second. */
#ifndef PPAML_CLI_PROGRESS_H
#define PPAML_CLI_PROGRESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct ppaml_progress {
    const char *label;
    bool on_terminal;
    _Atomic uint64_t next_ns; /* the thread that moves this on draws the line */
    _Atomic bool drawn;
};

void ppaml_progress_begin(struct ppaml_progress *progress, const char *label);

/* Any thread may call it. It takes a void pointer so that it can serve as a callback. */
void ppaml_progress_update(void *progress, uint64_t done, uint64_t total);

/* Wipes the line. */
void ppaml_progress_end(struct ppaml_progress *progress);

#endif
