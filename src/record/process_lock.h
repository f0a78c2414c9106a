/* The lock on the process's list of tracers, and on what they register. Its holder has signals held
 * back, since a handler may fork or exit, which take it too. It never calls malloc either: the
 * program's may be traced, or be locked for a fork that waits here. */
#ifndef PPAML_RECORD_PROCESS_LOCK_H
#define PPAML_RECORD_PROCESS_LOCK_H

#include "base/shield.h"

#include <stdbool.h>

void ppaml_process_lock(struct ppaml_shield *shield);
void ppaml_process_unlock(const struct ppaml_shield *shield);

/* For a start or stop, which must not wait. False if the lock is taken. */
bool ppaml_process_try_lock(struct ppaml_shield *shield);

#endif
