/* The definitions of MPI's communicators, in Score-P's shape. */
#ifndef PPAML_ARCHIVE_COMMUNICATORS_H
#define PPAML_ARCHIVE_COMMUNICATORS_H

#include "archive/tables.h"

/* Every member of a group needs a location, so one with no events stands for those not traced. */
#define PPAML_LOCATION_OF_MISSING_RANKS UINT64_C(0xFFFFFFFE)

bool ppaml_communicators_lack_ranks(const struct ppaml_run_communicators *communicators);

/* The first comes after the locations, and the second after the regions' groups. */
void ppaml_define_missing_ranks(struct ppaml_tables *tables);
void ppaml_define_communicators(struct ppaml_tables *tables);

#endif
