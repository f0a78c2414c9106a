/* Phases that are named like MPI's calls. */
#include <mpi.h>
#include <ppaml/tracer.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    ppaml_begin("MPI_Barrier");
    MPI_Barrier(MPI_COMM_WORLD);
    ppaml_end("MPI_Barrier");
    ppaml_begin("MPI_packing");
    usleep(300000);
    ppaml_end("MPI_packing");
    return MPI_Finalize();
}
