/* Linked in place of libppamltracer-mpi, this makes a program one that knows only the plain init.
 */
#include <ppaml/mpi.h>

int ppaml_tracer_init_mpi(ppaml_tracer_t *tracer, const char *base, MPI_Comm comm)
{
    (void)comm;
    return ppaml_tracer_init(tracer, base);
}
