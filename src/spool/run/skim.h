/* Follows only the time through a lane's records. */
#ifndef PPAML_SPOOL_SKIM_H
#define PPAML_SPOOL_SKIM_H

#include "spool/run/lane_reader.h"

/* Raises *ticks to the time of the lane's last record before any damage. Gives 0, or a negative
 * errno with a message. */
int ppaml_lane_skim(const char *stem, const struct ppaml_lane_extent *extent, uint64_t *ticks);

#endif
