! Phases by name, spans, and what the program knows. Programs get these from the module ppamltracer.
!
! A stat is an integer of 32 or 64 bits. Without one, a refusal is only counted in the trace.
module ppamltracer_named
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  use ppamltracer_c
  implicit none
  private

  public :: ppaml_default_tracer, ppaml_phase_named, ppaml_begin, ppaml_end, ppaml_phase_unwind
  public :: ppaml_span_t, ppaml_span_begin, ppaml_span_end
  public :: ppaml_add, ppaml_value, ppaml_mark, ppaml_tag

  type, bind(c) :: ppaml_span_t
    private
    integer(c_int64_t) :: words(4) = 0
  end type

  interface ppaml_add
    module procedure add_32, add_64
  end interface
  interface ppaml_value
    module procedure value_32, value_64
  end interface

  abstract interface
    integer(c_int) function text_call(text) bind(c)
      import
      character(kind=c_char), intent(in) :: text(*)
    end function
  end interface

  procedure(text_call), bind(c, name='ppaml_begin') :: c_begin
  procedure(text_call), bind(c, name='ppaml_end') :: c_end
  procedure(text_call), bind(c, name='ppaml_mark') :: c_mark
  procedure(phase_call), bind(c, name='ppaml_phase_unwind') :: c_phase_unwind

  interface
    type(c_ptr) function c_default_tracer() bind(c, name='ppaml_default_tracer')
      import
    end function
    type(c_ptr) function c_phase_named(name) bind(c, name='ppaml_phase_named')
      import
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_span_begin(span, phase) bind(c, name='ppaml_span_begin')
      import
      type(ppaml_span_t) :: span
      type(ppaml_phase_t) :: phase
    end function
    integer(c_int) function c_span_end(span) bind(c, name='ppaml_span_end')
      import
      type(ppaml_span_t) :: span
    end function
    integer(c_int) function c_add(name, amount) bind(c, name='ppaml_add')
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: amount
    end function
    integer(c_int) function c_value(name, reading) bind(c, name='ppaml_value')
      import
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: reading
    end function
    integer(c_int) function c_tag(key, text) bind(c, name='ppaml_tag')
      import
      character(kind=c_char), intent(in) :: key(*), text(*)
    end function
  end interface

contains

  recursive subroutine give_status(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    class(*), intent(inout), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(int32) :: code
    call report_quietly(status, code, errmsg)
    if (.not. present(stat)) return
    select type (stat)
    type is (integer(int32))
      stat = code
    type is (integer(int64))
      stat = code
    end select
  end subroutine

  ! These two are the library's. Point at them: a copy would not follow the default tracer.
  recursive function ppaml_default_tracer() result(tracer)
    type(ppaml_tracer_t), pointer :: tracer
    call c_f_pointer(c_default_tracer(), tracer)
  end function

  recursive function ppaml_phase_named(name) result(phase)
    character(len=*), intent(in) :: name
    type(ppaml_phase_t), pointer :: phase
    call c_f_pointer(c_phase_named(to_c(name)), phase)
  end function

  recursive subroutine ppaml_begin(name, stat, errmsg)
    character(len=*), intent(in) :: name
    class(*), intent(inout), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call give_status(c_begin(to_c(name)), stat, errmsg)
  end subroutine

  recursive subroutine ppaml_end(name, stat, errmsg)
    character(len=*), intent(in) :: name
    class(*), intent(inout), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call give_status(c_end(to_c(name)), stat, errmsg)
  end subroutine

  recursive subroutine add_32(name, amount, stat, errmsg)
    character(len=*), intent(in) :: name
    integer(int32), intent(in) :: amount
    class(*), intent(inout), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call add_64(name, int(amount, int64), stat, errmsg)
  end subroutine

  recursive subroutine add_64(name, amount, stat, errmsg)
    character(len=*), intent(in) :: name
    integer(int64), intent(in) :: amount
    class(*), intent(inout), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    integer(c_int) :: status
    status = c_add(to_c(name), amount) ! which also counts a refusal
    if (amount >= 0) then
      call give_status(status, stat, errmsg)
    else
      call give_status(-EINVAL, stat)
      if (present(errmsg)) errmsg = 'an amount cannot be negative; use ppaml_value for what falls'
    end if
  end subroutine

  recursive subroutine value_32(name, value, stat, errmsg)
    character(len=*), intent(in) :: name
    real(real32), intent(in) :: value
    class(*), intent(inout), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call value_64(name, real(value, real64), stat, errmsg)
  end subroutine

  recursive subroutine value_64(name, value, stat, errmsg)
    character(len=*), intent(in) :: name
    real(real64), intent(in) :: value
    class(*), intent(inout), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call give_status(c_value(to_c(name), value), stat, errmsg)
  end subroutine

  recursive subroutine ppaml_mark(text, stat, errmsg)
    character(len=*), intent(in) :: text
    class(*), intent(inout), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call give_status(c_mark(to_c(text)), stat, errmsg)
  end subroutine

  recursive subroutine ppaml_tag(key, value, stat, errmsg)
    character(len=*), intent(in) :: key
    character(len=*), intent(in) :: value
    class(*), intent(inout), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call give_status(c_tag(to_c(key), to_c(value)), stat, errmsg)
  end subroutine

  recursive subroutine ppaml_phase_unwind(phase)
    type(ppaml_phase_t), intent(in) :: phase
    call report(c_phase_unwind(phase))
  end subroutine

  recursive subroutine ppaml_span_begin(span, phase)
    type(ppaml_span_t), intent(out) :: span
    type(ppaml_phase_t), intent(in) :: phase
    call report(c_span_begin(span, phase))
  end subroutine

  recursive subroutine ppaml_span_end(span)
    type(ppaml_span_t), intent(inout) :: span
    call report(c_span_end(span))
  end subroutine
end module
