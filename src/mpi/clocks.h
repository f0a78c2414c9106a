/* Measures the ranks' clocks against the leader's. One rank speaks for all that read the same
 * clock: the cost grows with the hosts, and the ranks of a host stay exactly in order. */
#ifndef PPAML_MPI_CLOCKS_H
#define PPAML_MPI_CLOCKS_H

#include "mpi/peers.h"
#include "spool/format/files.h"

/* Collective. False if all ranks read one clock, or MPI failed. */
bool ppaml_clocks_measure(struct ppaml_peers *peers, struct ppaml_clock_offset *offset);

#endif
