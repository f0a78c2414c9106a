/* Histograms and plots in plain characters. */
#ifndef PPAML_OUTPUT_PICTURE_H
#define PPAML_OUTPUT_PICTURE_H

#include "analysis/distribution.h"
#include "output/table.h"

void ppaml_picture_title(const struct ppaml_terminal *terminal, const char *title);

void ppaml_histogram_draw(const struct ppaml_terminal *terminal,
                          const struct ppaml_distribution *durations);

/* [{"low_ns": ..., "high_ns": ..., "calls": ...}], with low_ns <= duration < high_ns. */
void ppaml_histogram_write_json(struct ppaml_json *json, const char *key,
                                const struct ppaml_distribution *durations);

#endif
