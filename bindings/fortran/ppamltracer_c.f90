! The C library as Fortran sees it. Programs use the module ppamltracer instead.
!
! Procedures here and there are recursive, so that no compiler gives them static storage that
! threads would share.
module ppamltracer_c
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int32, int64, error_unit
  implicit none

  integer(c_int), parameter :: EIO = 5, ENOMEM = 12, EINVAL = 22

  type, bind(c) :: ppaml_tracer_t
    private
    type(c_ptr) :: state = c_null_ptr, unused = c_null_ptr
  end type

  type, bind(c) :: ppaml_phase_t
    private
    type(c_ptr) :: state = c_null_ptr
    integer(c_int32_t) :: unused = 0
  end type

  type, bind(c) :: ppaml_rate_t
    real(c_double) :: real_seconds = 0, cpu_seconds = 0, rate = 0
    integer(c_int64_t) :: count = 0
  end type

  abstract interface
    integer(c_int) function tracer_call(tracer) bind(c)
      import
      type(ppaml_tracer_t) :: tracer
    end function
    integer(c_int) function phase_call(phase) bind(c)
      import
      type(ppaml_phase_t) :: phase
    end function
    integer(c_int) function pointer_call(pointer) bind(c)
      import
      type(c_ptr), value :: pointer
    end function
  end interface

  procedure(tracer_call), bind(c, name='ppaml_tracer_init_from_env') :: c_tracer_init_from_env
  procedure(tracer_call), bind(c, name='ppaml_tracer_done') :: c_tracer_done
  procedure(tracer_call), bind(c, name='ppaml_tracer_pause') :: c_tracer_pause
  procedure(tracer_call), bind(c, name='ppaml_tracer_resume') :: c_tracer_resume
  procedure(phase_call), bind(c, name='ppaml_phase_done') :: c_phase_done
  procedure(phase_call), bind(c, name='ppaml_phase_start') :: c_phase_start
  procedure(phase_call), bind(c, name='ppaml_phase_stop') :: c_phase_stop
  procedure(pointer_call), bind(c, name='ppaml_counters_start') :: c_counters_start
  procedure(pointer_call), bind(c, name='ppaml_counters_stop') :: c_counters_stop
  procedure(pointer_call), bind(c, name='ppaml_counters_clear') :: c_counters_clear
  procedure(pointer_call), bind(c, name='ppaml_counters_close') :: c_counters_close
  procedure(pointer_call), bind(c, name='fclose') :: c_fclose

  interface
    pure type(c_ptr) function c_last_error() bind(c, name='ppaml_last_error')
      import
    end function
    integer(c_int) function c_tracer_init_with(tracer, base, settings) &
        bind(c, name='ppaml_tracer_init_with')
      import
      type(ppaml_tracer_t) :: tracer
      character(kind=c_char), intent(in) :: base(*), settings(*)
    end function
    pure type(c_ptr) function c_tracer_path(tracer) bind(c, name='ppaml_tracer_path')
      import
      type(ppaml_tracer_t), intent(in) :: tracer
    end function
    integer(c_int) function c_tracer_name_thread(tracer, name) &
        bind(c, name='ppaml_tracer_name_thread')
      import
      type(ppaml_tracer_t) :: tracer
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_phase_init(tracer, phase, name) bind(c, name='ppaml_phase_init')
      import
      type(ppaml_tracer_t) :: tracer
      type(ppaml_phase_t) :: phase
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_phase_start_sized(phase, size) bind(c, name='ppaml_phase_start_sized')
      import
      type(ppaml_phase_t) :: phase
      integer(c_int64_t), value :: size
    end function

    integer(c_int) function c_counters_open(counters, events) bind(c, name='ppaml_counters_open')
      import
      type(c_ptr), intent(out) :: counters
      type(c_ptr), value :: events
    end function
    integer(c_int) function c_counters_size(counters, events) bind(c, name='ppaml_counters_size')
      import
      type(c_ptr), value :: counters
      integer(c_size_t), intent(inout) :: events
    end function
    pure type(c_ptr) function c_counters_name(counters, index) bind(c, name='ppaml_counters_name')
      import
      type(c_ptr), value :: counters
      integer(c_size_t), value :: index
    end function
    integer(c_int) function c_counters_preset(counters, index, count) &
        bind(c, name='ppaml_counters_preset')
      import
      type(c_ptr), value :: counters
      integer(c_size_t), value :: index
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_counters_read(counters, index, count, coverage) &
        bind(c, name='ppaml_counters_read')
      import
      type(c_ptr), value :: counters
      integer(c_size_t), value :: index
      integer(c_int64_t), intent(inout) :: count
      real(c_double), intent(inout) :: coverage
    end function
    integer(c_int) function c_counters_print(counters, file) bind(c, name='ppaml_counters_print')
      import
      type(c_ptr), value :: counters, file
    end function

    integer(c_int) function c_flops_rate(precision, rate) bind(c, name='ppaml_flops_rate')
      import
      integer(c_int), value :: precision
      type(ppaml_rate_t), intent(out) :: rate
    end function
    integer(c_int) function c_ipc_rate(rate) bind(c, name='ppaml_ipc_rate')
      import
      type(ppaml_rate_t), intent(out) :: rate
    end function
    integer(c_int) function c_event_rate(event, rate) bind(c, name='ppaml_event_rate')
      import
      character(kind=c_char), intent(in) :: event(*)
      type(ppaml_rate_t), intent(out) :: rate
    end function
    integer(c_int) function c_rate_stop() bind(c, name='ppaml_rate_stop')
      import
    end function

    pure integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
    type(c_ptr) function c_open_memstream(text, length) bind(c, name='open_memstream')
      import
      type(c_ptr), value :: text, length
    end function
    subroutine c_free(pointer) bind(c, name='free')
      import
      type(c_ptr), value :: pointer
    end subroutine
  end interface

contains

  pure recursive function to_c(text) result(terminated)
    character(len=*), intent(in) :: text
    character(len=len_trim(text) + 1, kind=c_char) :: terminated
    terminated = trim(text)//c_null_char
  end function

  pure recursive integer function length_of(text)
    type(c_ptr), intent(in) :: text
    length_of = 0
    if (c_associated(text)) length_of = int(c_strlen(text))
  end function

  ! The length is not deferred: gfortran keeps a deferred one in a static variable of the caller.
  recursive function from_c(text) result(copy)
    type(c_ptr), intent(in) :: text
    character(len=length_of(text)) :: copy
    character(kind=c_char), pointer :: characters(:)
    if (len(copy) == 0) return
    call c_f_pointer(text, characters, [len(copy)])
    copy = transfer(characters, copy)
  end function

  ! Saturates, so that a number out of range cannot wrap around to a valid one.
  pure recursive integer(int32) function narrow(number)
    integer(int64), intent(in) :: number
    integer(int64), parameter :: largest = huge(0_int32)
    narrow = int(max(-largest, min(number, largest)), int32)
  end function

  ! Hands a C function's status to the caller, or to standard error if the caller takes none.
  recursive subroutine report(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    if (status == 0) then
      if (present(stat)) stat = 0
    else
      call report_failure(status, from_c(c_last_error()), stat, errmsg)
    end if
  end subroutine

  ! For the inits and a tracer's done, whose failures the library itself writes to standard error.
  recursive subroutine report_quietly(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(int32) :: taken
    call report(status, taken, errmsg)
    if (present(stat)) stat = taken
  end subroutine

  recursive subroutine report_failure(status, message, stat, errmsg)
    integer(c_int), intent(in) :: status
    character(len=*), intent(in) :: message
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    if (present(errmsg)) errmsg = message
    if (present(stat)) then
      stat = status
    else
      write (error_unit, '(2a)') 'ppamltracer: ', message
    end if
  end subroutine

end module
