! ppaml_tracer_init_mpi, apart from the module so that only MPI programs need -lppamltracer-mpi.
! The communicator is passed on as a number, so this file serves every MPI.
submodule (ppamltracer) ppamltracer_mpi
  implicit none

  interface
    integer(c_int) function c_tracer_init_mpi(tracer, base, comm) &
        bind(c, name='ppaml_tracer_init_mpi_fortran')
      import
      type(ppaml_tracer_t) :: tracer
      character(kind=c_char), intent(in) :: base(*)
      integer(c_int), value :: comm
    end function
  end interface

contains

  module procedure ppaml_tracer_init_mpi
    call report_quietly(c_tracer_init_mpi(tracer, to_c(base), int(comm, c_int)), stat, errmsg)
  end procedure

  module procedure tracer_init_mpi_stat_64
    integer(int32) :: code
    call ppaml_tracer_init_mpi(tracer, base, comm, code, errmsg)
    stat = code
  end procedure

  module procedure tracer_init_mpi_64
    integer(int32) :: code
    call ppaml_tracer_init_mpi(tracer, base, narrow(comm), code, errmsg)
    if (present(stat)) stat = code
  end procedure

end submodule
