/* What must be known of a lane's records before they are replayed. Each function takes a decoder
 * that has read nothing, and gives 0 or a negative errno with a message. */
#ifndef PPAML_SPOOL_LANE_ENDS_H
#define PPAML_SPOOL_LANE_ENDS_H

#include "spool/format/decoder.h"
#include "spool/run/lane_reader.h"

/* Sets the extent's `first_thread`, to 0 if there is none. */
int ppaml_lane_find_first_thread(struct ppaml_lane_extent *extent, struct ppaml_decoder decoder);

/* Raises *ticks to those of the lane's last record. */
int ppaml_lane_find_last_ticks(const struct ppaml_lane_extent *extent, struct ppaml_decoder decoder,
                               uint64_t *ticks);

#endif
