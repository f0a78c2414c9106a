/* A family is a process, and the children and workers that it starts with no default tracer.
 * Each then opens one, and they must not take each other's traces for old ones. */
#ifndef PPAML_RECORD_FAMILY_H
#define PPAML_RECORD_FAMILY_H

#include <stdbool.h>

struct ppaml_family {
    char run_id[80];
    bool is_head; /* the calling process began it */
};

struct ppaml_family ppaml_family_find(void);

#endif
