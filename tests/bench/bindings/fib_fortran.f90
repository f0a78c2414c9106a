! fib.c, in Fortran.
program fib_fortran
  use, intrinsic :: iso_fortran_env, only: int64
  use ppamltracer
  implicit none
  type(ppaml_tracer_t) :: tracer
  type(ppaml_phase_t), save :: phase
  integer(int64) :: began, ended, rate, calls
  integer :: round, stat

  call ppaml_tracer_init_from_env(tracer, stat)
  if (stat /= 0) stop 1
  call ppaml_phase_init(tracer, phase, 'fib')
  do round = 0, 59
    call system_clock(began, rate)
    calls = fib(22)
    call system_clock(ended)
    print '(a, i0, a, f0.3)', 'fib:', round, '=', 1d9*(ended - began)/rate/(2*calls)
  end do
  call ppaml_tracer_done(tracer, stat)
  if (stat /= 0) stop 1

contains

  recursive integer(int64) function fib(n) result(total)
    integer, value :: n
    call ppaml_phase_start(phase)
    total = 1
    if (n > 1) total = 1 + fib(n - 1) + fib(n - 2)
    call ppaml_phase_stop(phase)
  end function

end program
