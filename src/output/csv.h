/* Text as a CSV field. */
#ifndef PPAML_OUTPUT_CSV_H
#define PPAML_OUTPUT_CSV_H

#include <stdio.h>

/* Quotes as RFC 4180 asks, and puts an apostrophe before what a spreadsheet would run as a
 * formula. */
void ppaml_csv_text(FILE *out, const char *text);

#endif
