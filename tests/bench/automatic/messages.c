/* Nanoseconds for each MPI call of one rank that talks to itself, so that none waits. The calls go
 * through the wrappers and past them, by turns. */
#include <mpi.h>
#include <stdio.h>

enum {
    TURNS = 15,
    REPEATS = 10000
};

static int in, out;
static MPI_Request request;

#define TIME(name, calls, ...)                                                             \
    {                                                                                      \
        double began = MPI_Wtime();                                                        \
        for (int i = 0; i < REPEATS; i++) {                                                \
            __VA_ARGS__;                                                                   \
        }                                                                                  \
        printf("%s:%d=%f\n", name, turn, 1e9 * (MPI_Wtime() - began) / REPEATS / (calls)); \
    }

#define TIME_ALL(way)                                                                       \
    TIME(#way ":messages", 3, way##_Irecv(&in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request), \
         way##_Send(&out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD),                                \
         way##_Wait(&request, MPI_STATUS_IGNORE))                                           \
    TIME(#way ":sendrecv", 1,                                                               \
         way##_Sendrecv(&out, 1, MPI_INT, 0, 0, &in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD,      \
                        MPI_STATUS_IGNORE))                                                 \
    TIME(#way ":allreduce", 1, way##_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD))

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int turn = 0; turn < TURNS; turn++) {
        TIME_ALL(PMPI)
        TIME_ALL(MPI)
    }
    return MPI_Finalize();
}
