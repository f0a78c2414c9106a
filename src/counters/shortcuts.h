/* Whether counts can be had from mapped pages, with no system call. The kernel does not
 * document most of this, so each way is tested once in each process. */
#ifndef PPAML_COUNTERS_SHORTCUTS_H
#define PPAML_COUNTERS_SHORTCUTS_H

#include <stdbool.h>

/* A ring's data_head counts page faults exactly. */
bool ppaml_shortcut_for_faults(void);

/* A page's lock word moves at each context switch. */
bool ppaml_shortcut_for_switches(void);

/* rdpmc or mrs is no dearer than read(), as it can be where a hypervisor traps it. */
bool ppaml_shortcut_for_hardware(void);

#endif
