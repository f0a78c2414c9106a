/* Four ranks, of which one is late in each function. Each rank writes to came.RANK when it came to
 * each function's MPI call, by the host's clock. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function))

static int rank, word;
static FILE *times;

static UNTRACED void come(const char *function, int late_rank)
{
    MPI_Barrier(MPI_COMM_WORLD);
    usleep(rank == late_rank ? 400000 : 0);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    fprintf(times, "%s %lld\n", function, now.tv_sec * 1000000000LL + now.tv_nsec);
}

static void late_sender(void)
{
    come(__func__, 1);
    if (rank == 1)
        MPI_Send(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Recv(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void late_receiver(void)
{
    come(__func__, 3);
    if (rank == 2)
        MPI_Ssend(&word, 1, MPI_INT, 3, 0, MPI_COMM_WORLD);
    if (rank == 3)
        MPI_Recv(&word, 1, MPI_INT, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void wildcards(void)
{
    int words[3];
    MPI_Request requests[3];
    for (int i = 0; i < 3 && rank == 0; i++)
        MPI_Irecv(&words[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[i]);
    come(__func__, 2);
    if (rank == 0)
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    else
        MPI_Send(&word, 1, MPI_INT, 0, rank, MPI_COMM_WORLD);
}

/* Ranks 3 and 1 are 0 and 1 of their half. */
static void split_message(MPI_Comm half)
{
    come(__func__, 3);
    if (rank >= 2)
        MPI_Send(&word, 1, MPI_INT, 1, 0, half);
    else
        MPI_Recv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 0, half, MPI_STATUS_IGNORE);
}

static void split_collective(MPI_Comm half)
{
    come(__func__, 0);
    MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_SUM, half);
}

static void late_root(void)
{
    come(__func__, 2);
    MPI_Bcast(&word, 1, MPI_INT, 2, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Comm half;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    char name[32];
    snprintf(name, sizeof name, "came.%d", rank);
    times = fopen(name, "we");
    late_sender();
    late_receiver();
    wildcards();
    split_message(half);
    split_collective(half);
    late_root();
    fclose(times);
    return MPI_Finalize();
}
