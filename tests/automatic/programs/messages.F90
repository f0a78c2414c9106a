! Messages around a ring. Each rank writes what it sent to sent.RANK, as messages.c does.
program messages
#ifdef WITH_MODULE
    use mpi
    implicit none
#else
    implicit none
    include 'mpif.h'
#endif
    integer :: rank, ranks, next, previous, error, which, half, tally, i
    integer :: requests(2), status(MPI_STATUS_SIZE)
    double precision :: out(8), in(8)
    character(16) :: name

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    next = mod(rank + 1, ranks)
    previous = mod(rank + ranks - 1, ranks)
    out = rank
    write (name, '(a, i0)') 'sent.', rank
    open (newunit=tally, file=name)

    write (tally, *) next, 1, 24
    call MPI_Irecv(in, 8, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, requests(1), error)
    call MPI_Send(out, 3, MPI_DOUBLE_PRECISION, next, 1, MPI_COMM_WORLD, error)
    call MPI_Wait(requests(1), status, error)
    if (status(MPI_SOURCE) /= previous .or. nint(in(3)) /= previous) stop 3

    do i = 2, 3
        write (tally, *) next, i, 8 * i
        call MPI_Irecv(in, 8, MPI_DOUBLE_PRECISION, previous, i, MPI_COMM_WORLD, requests(1), error)
        call MPI_Isend(out, i, MPI_DOUBLE_PRECISION, next, i, MPI_COMM_WORLD, requests(2), error)
        if (i == 2) call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
        if (i == 3) call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE, error)
        if (i == 3) call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE, error)
    end do

    write (tally, *) mod(rank + 2, 4), 4, 40
    call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2), rank, half, error)
    call MPI_Sendrecv(out, 5, MPI_DOUBLE_PRECISION, 1 - rank / 2, 4, in, 8, MPI_DOUBLE_PRECISION, &
                      MPI_ANY_SOURCE, MPI_ANY_TAG, half, MPI_STATUS_IGNORE, error)
    call MPI_Allreduce(out, in, 2, MPI_DOUBLE_PRECISION, MPI_SUM, half, error)
    if (nint(in(1)) /= 2 + 2 * mod(rank, 2)) stop 4
    close (tally)
    call MPI_Finalize(error)
end program
