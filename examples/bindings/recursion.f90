! Traces two recursive functions into the folder that the first argument names.
program recursion
  use, intrinsic :: iso_fortran_env, only: error_unit, int64
  use ppamltracer
  implicit none
  type(ppaml_tracer_t) :: tracer
  type(ppaml_phase_t) :: factorial_phase, fibonacci_phase
  character(len=4096) :: base = 'recursion-trace'
  integer :: stat

  if (command_argument_count() > 0) call get_command_argument(1, base)
  call ppaml_tracer_init(tracer, base, stat=stat)
  if (stat /= 0) then
    write (error_unit, '(a)') ppaml_last_error()
    stop 1
  end if
  call ppaml_phase_init(tracer, factorial_phase, 'factorial')
  call ppaml_phase_init(tracer, fibonacci_phase, 'fibonacci')
  print '(i0)', factorial(20)
  print '(i0)', fibonacci(15)
  call ppaml_tracer_done(tracer)

contains

  recursive integer(int64) function factorial(n) result(answer)
    integer, intent(in) :: n
    call ppaml_phase_start(factorial_phase)
    answer = 1
    if (n > 0) answer = n*factorial(n - 1)
    call ppaml_phase_stop(factorial_phase)
  end function

  recursive integer(int64) function fibonacci(n) result(answer)
    integer, intent(in) :: n
    call ppaml_phase_start(fibonacci_phase, size=n)
    answer = n
    if (n > 1) answer = fibonacci(n - 1) + fibonacci(n - 2)
    call ppaml_phase_stop(fibonacci_phase)
  end function

end program
