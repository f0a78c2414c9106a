/* Where a phase comes from, if the program did not mark it by hand. */
#ifndef PPAML_BASE_ORIGIN_H
#define PPAML_BASE_ORIGIN_H

#include <stdint.h>

/* These are stored. */
enum ppaml_role {
    PPAML_ROLE_MARKED,
    PPAML_ROLE_FUNCTION,
    PPAML_ROLE_OPENMP_PARALLEL, /* no phase from here on is throttled */
    PPAML_ROLE_OPENMP_BARRIER,
    PPAML_ROLE_MPI_OTHER,
    PPAML_ROLE_MPI_POINT_TO_POINT,
    PPAML_ROLE_MPI_BARRIER,
    PPAML_ROLE_MPI_ONE_TO_ALL,
    PPAML_ROLE_MPI_ALL_TO_ONE,
    PPAML_ROLE_MPI_ALL_TO_ALL,
    PPAML_ROLE_MPI_OTHER_COLLECTIVE,
    PPAML_ROLES
};

struct ppaml_source_place {
    const char *file; /* NULL if it is not known */
    uint32_t line;    /* or 0 */
};

struct ppaml_phase_origin {
    enum ppaml_role role;
    struct ppaml_source_place source;
};

#endif
