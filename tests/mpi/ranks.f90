! Rank R makes R + 1 calls. The odd and the even ranks each write a trace.
program ranks
  use mpi
  use ppamltracer
  implicit none
  type(ppaml_tracer_t) :: tracer
  type(ppaml_phase_t) :: work
  character(len=*), parameter :: bases(0:1) = ['even', 'odd ']
  character(len=200) :: message
  integer :: half, rank, i, stat

  call MPI_Init(stat)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, stat)
  call ppaml_tracer_init_mpi(tracer, 'unused', MPI_COMM_NULL, stat, message)
  if (stat == 0 .or. index(message, 'communicator') == 0) error stop 1

  call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2), rank, half, stat)
  call ppaml_tracer_init_mpi(tracer, bases(mod(rank, 2)), half, stat)
  if (stat /= 0) error stop 2
  call MPI_Comm_free(half, stat)
  call ppaml_phase_init(tracer, work, 'work')
  do i = 0, rank
    call ppaml_phase_start(work)
    call ppaml_phase_stop(work)
  end do
  call ppaml_tracer_done(tracer, stat)
  if (stat /= 0) error stop 3
  call MPI_Finalize(stat)
end program
