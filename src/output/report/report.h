/* A profile as a table. */
#ifndef PPAML_OUTPUT_REPORT_H
#define PPAML_OUTPUT_REPORT_H

#include "output/report/state.h"

/* Close it whatever this gives. */
int ppaml_report_open(struct ppaml_report *report);
void ppaml_report_close(struct ppaml_report *report);

/* Each row's histogram, for people: a ppaml_document's `draw`, given the report. */
void ppaml_report_draw_histograms(void *context, const struct ppaml_terminal *terminal);

#endif
