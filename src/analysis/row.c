#include "analysis/row.h"

double ppaml_row_overhead_share(const struct ppaml_row *row, bool compensated)
{
    double measured = row->costs[PPAML_TIME].inclusive + (compensated ? row->overhead_ns : 0);
    if (!(row->overhead_ns > 0))
        return row->overhead_ns;
    return row->overhead_ns < measured ? row->overhead_ns / measured : 1;
}
