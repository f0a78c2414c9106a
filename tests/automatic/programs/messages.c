/* Messages around a ring, in every way there is. Each rank writes what it sent to sent.RANK: the
 * world's rank of the receiver, the tag and the bytes. With "plain", only the common ways. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MANY = 40, /* more requests than the library has room for on the stack */
    ROOM = 256
};

static int rank, ranks, next, previous, tag, out[ROOM], in[MANY][ROOM];
static FILE *tally;

/* Gives the number of ints for a new message, whose tag is then `tag`. */
static int count_to(int world_rank)
{
    int count = 1 + (++tag * 7 + rank) % ROOM;
    fprintf(tally, "%d %d %zu\n", world_rank, tag, count * sizeof(int));
    return count;
}

static void expect(int condition)
{
    if (!condition)
        MPI_Abort(MPI_COMM_WORLD, 3);
}

static void post(MPI_Request *pair, int *room)
{
    int count = count_to(next);
    MPI_Irecv(room, ROOM, MPI_INT, previous, tag, MPI_COMM_WORLD, &pair[0]);
    MPI_Isend(out, count, MPI_INT, next, tag, MPI_COMM_WORLD, &pair[1]);
}

static void common_ways(void)
{
    MPI_Status status;
    int count = count_to(next);
    if (rank % 2)
        MPI_Recv(in, ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    MPI_Send(out, count, MPI_INT, next, tag, MPI_COMM_WORLD);
    if (rank % 2 == 0)
        MPI_Recv(in, ROOM, MPI_INT, previous, tag, MPI_COMM_WORLD, &status);
    expect(status.MPI_SOURCE == previous && status.MPI_TAG == tag && in[0][0] == previous);

    MPI_Request pair[2];
    post(pair, in[0]);
    MPI_Wait(&pair[0], MPI_STATUS_IGNORE);
    MPI_Wait(&pair[1], &status);
    post(pair, in[0]);
    MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
}

static void other_completions(void)
{
    MPI_Request requests[2 * MANY];
    int index, flag, done, indices[2];
    for (size_t i = 0; i < MANY; i++)
        post(&requests[2 * i], in[i]);
    MPI_Waitall(2 * MANY, requests, MPI_STATUSES_IGNORE);
    post(requests, in[0]);
    for (int i = 0; i < 3; i++)
        MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    post(requests, in[0]);
    do
        MPI_Waitsome(2, requests, &done, indices, MPI_STATUSES_IGNORE);
    while (done != MPI_UNDEFINED);
    post(requests, in[0]);
    for (int i = 0; i < 2; i += flag)
        MPI_Test(&requests[i], &flag, MPI_STATUS_IGNORE);
    post(requests, in[0]);
    for (flag = 0; !flag;)
        MPI_Testall(2, requests, &flag, MPI_STATUSES_IGNORE);
    post(requests, in[0]);
    for (flag = 0; !flag || index != MPI_UNDEFINED;)
        MPI_Testany(2, requests, &index, &flag, MPI_STATUS_IGNORE);
    post(requests, in[0]);
    do
        MPI_Testsome(2, requests, &done, indices, MPI_STATUSES_IGNORE);
    while (done != MPI_UNDEFINED);
}

static void other_transfers(void)
{
    MPI_Request pair[2];
    int count = count_to(next);
    MPI_Recv_init(in, ROOM, MPI_INT, previous, tag, MPI_COMM_WORLD, &pair[0]);
    MPI_Send_init(out, count, MPI_INT, next, tag, MPI_COMM_WORLD, &pair[1]);
    fprintf(tally, "%d %d %zu\n", next, tag, count * sizeof(int));
    for (int i = 0; i < 2; i++) {
        MPI_Startall(2, pair);
        // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it knows no persistent requests
        MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&pair[0]);
    MPI_Request_free(&pair[1]);

    MPI_Message message;
    count = count_to(next);
    MPI_Issend(out, count, MPI_INT, next, tag, MPI_COMM_WORLD, pair);
    MPI_Mprobe(previous, tag, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, ROOM, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Wait(pair, MPI_STATUS_IGNORE);

    /* Neither of these is a message. */
    MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Irecv(in, 1, MPI_INT, previous, 9999, MPI_COMM_WORLD, pair);
    MPI_Cancel(pair);
    MPI_Wait(pair, MPI_STATUS_IGNORE);
}

static void around(MPI_Comm comm)
{
    int own, size, world_ranks[ROOM];
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    MPI_Allgather(&rank, 1, MPI_INT, world_ranks, 1, MPI_INT, comm);
    int count = count_to(world_ranks[(own + 1) % size]);
    MPI_Sendrecv(out, count, MPI_INT, (own + 1) % size, tag, in, ROOM, MPI_INT, MPI_ANY_SOURCE, tag,
                 comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
}

static void other_communicators(void)
{
    MPI_Comm comm, row;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    around(comm);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &comm);
    around(comm);
    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){2, ranks / 2}, (int[]){1, 1}, 0, &comm);
    MPI_Cart_sub(comm, (int[]){0, 1}, &row);
    around(comm);
    around(row);
    MPI_Group world, three;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 3, (int[]){3, 0, 2}, &three);
    MPI_Comm_create(MPI_COMM_WORLD, three, &comm);
    if (comm != MPI_COMM_NULL)
        around(comm);
}

static void collectives(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Bcast(in, 3, MPI_INT, 1, MPI_COMM_WORLD);
    MPI_Reduce(out, in, 5, MPI_INT, MPI_SUM, 2, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, in, 7, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    MPI_Gather(out, 2, MPI_INT, in, 2, MPI_INT, 3, MPI_COMM_WORLD);
    MPI_Scatter(out, 4, MPI_INT, in, 4, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Alltoall(out, 6, MPI_INT, in, 6, MPI_INT, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    out[0] = rank;
    next = (rank + 1) % ranks;
    previous = (rank + ranks - 1) % ranks;
    char name[32];
    snprintf(name, sizeof name, "sent.%d", rank);
    tally = fopen(name, "we");
    common_ways();
    if (strcmp(argv[1], "all") == 0) {
        other_completions();
        other_transfers();
        other_communicators();
    }
    fclose(tally);
    collectives();
    if (strcmp(argv[1], "killed") == 0) {
        MPI_Barrier(MPI_COMM_WORLD);
        raise(SIGKILL);
    }
    return MPI_Finalize();
}
