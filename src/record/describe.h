/* What a process stores about itself: the command, the machine, the clock and the counters. */
#ifndef PPAML_RECORD_DESCRIBE_H
#define PPAML_RECORD_DESCRIBE_H

#include "record/calibrate.h"

/* Begins the recording's journal. */
void ppaml_describe(struct ppaml_tracer *tracer);

#endif
