/* A process that is killed cannot say when. Its parent can. */
#ifndef PPAML_SPOOL_DEATH_H
#define PPAML_SPOOL_DEATH_H

#include "base/clock.h"

#include <sys/types.h>

/* Stores the moment in the process file of the caller's child `pid`, if it left one with no seal.
 * Where that fails, the child's open calls end at its last record instead. */
void ppaml_run_note_death(const char *folder, pid_t pid, struct ppaml_clock_reading moment);

#endif
