/* Which columns a report has. Private to output/report. */
#ifndef PPAML_OUTPUT_REPORT_COLUMNS_H
#define PPAML_OUTPUT_REPORT_COLUMNS_H

#include "output/report/state.h"

/* After its rows are chosen. Without memory it sets the report's status. */
void ppaml_report_choose_columns(struct ppaml_report *report);

#endif
