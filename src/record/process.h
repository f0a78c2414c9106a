/* The process's tracers, through fork and exit. */
#ifndef PPAML_RECORD_PROCESS_H
#define PPAML_RECORD_PROCESS_H

#include "record/tracer.h"

/* 0, or a negative errno with a message if threads or forks cannot be followed. */
int ppaml_process_status(void);

void ppaml_process_add(struct ppaml_tracer *tracer);

/* Marks the tracer closed. True for the one caller that is then to wind it up. */
bool ppaml_process_remove(struct ppaml_tracer *tracer);

/* The newest tracer that is open, or NULL. */
struct ppaml_tracer *ppaml_process_any_open(void);

/* Once a tracer is open: this code may be linked into a plugin, and threads will call it when they
 * exit. It waits for the loader, so no plugin's constructor may be waiting for the caller. */
void ppaml_process_stay_loaded(void);

#endif
