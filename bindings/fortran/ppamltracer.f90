! Phase tracing, counter sets and rates for Fortran 2008. See doc/fortran.md.
!
! The procedures are those of <ppaml/tracer.h> and <ppaml/counters.h>. One that can fail takes stat
! and errmsg; without stat, a failure is written to standard error and the program goes on.

! Included, so that those who build these sources themselves need list no further file.
include 'ppamltracer_named.inc'

module ppamltracer
  use, intrinsic :: iso_fortran_env, only: int32, int64, real64, output_unit
  use ppamltracer_c
  use ppamltracer_named
  implicit none
  private

  public :: ppaml_tracer_t, ppaml_phase_t, ppaml_counters_t, ppaml_rate_t, ppaml_last_error
  public :: ppaml_tracer_init, ppaml_tracer_init_from_env, ppaml_tracer_init_mpi, ppaml_tracer_done
  public :: ppaml_tracer_path, ppaml_tracer_pause, ppaml_tracer_resume, ppaml_tracer_name_thread
  public :: ppaml_phase_init, ppaml_phase_done, ppaml_phase_start, ppaml_phase_stop
  public :: ppaml_default_tracer, ppaml_phase_named, ppaml_begin, ppaml_end, ppaml_phase_unwind
  public :: ppaml_span_t, ppaml_span_begin, ppaml_span_end
  public :: ppaml_add, ppaml_value, ppaml_mark, ppaml_tag
  public :: ppaml_counters_open, ppaml_counters_close, ppaml_counters_size, ppaml_counters_name
  public :: ppaml_counters_start, ppaml_counters_stop, ppaml_counters_clear
  public :: ppaml_counters_preset, ppaml_counters_read, ppaml_counters_print
  public :: ppaml_flops_rate, ppaml_ipc_rate, ppaml_event_rate, ppaml_rate_stop

  integer, parameter, public :: PPAML_PRECISION_ALL = 0, PPAML_PRECISION_SINGLE = 1, &
                                PPAML_PRECISION_DOUBLE = 2

  type :: ppaml_counters_t
    private
    type(c_ptr) :: set = c_null_ptr
  end type

  interface ppaml_phase_start
    module procedure start_unsized, start_sized_32, start_sized_64
  end interface

  ! The 32-bit form bears the generic's name, because built programs are linked to that symbol.
  interface ppaml_tracer_init
    module procedure ppaml_tracer_init, tracer_init_stat_64
  end interface
  interface ppaml_tracer_init_from_env
    module procedure ppaml_tracer_init_from_env, tracer_init_from_env_stat_64
  end interface
  interface ppaml_tracer_done
    module procedure ppaml_tracer_done, tracer_done_stat_64
  end interface
  interface ppaml_tracer_name_thread
    module procedure ppaml_tracer_name_thread, tracer_name_thread_stat_64
  end interface
  interface ppaml_phase_init
    module procedure ppaml_phase_init, phase_init_stat_64
  end interface
  interface ppaml_counters_open
    module procedure ppaml_counters_open, counters_open_stat_64
  end interface
  interface ppaml_counters_start
    module procedure ppaml_counters_start, counters_start_stat_64
  end interface
  interface ppaml_counters_stop
    module procedure ppaml_counters_stop, counters_stop_stat_64
  end interface
  interface ppaml_counters_clear
    module procedure ppaml_counters_clear, counters_clear_stat_64
  end interface
  interface ppaml_counters_preset
    module procedure ppaml_counters_preset, counters_preset_stat_64, counters_preset_64
  end interface
  interface ppaml_counters_read
    module procedure ppaml_counters_read, counters_read_stat_64, counters_read_64
  end interface
  interface ppaml_counters_print
    module procedure ppaml_counters_print, counters_print_stat_64, counters_print_64
  end interface
  interface ppaml_flops_rate
    module procedure ppaml_flops_rate, flops_rate_stat_64, flops_rate_64
  end interface
  interface ppaml_ipc_rate
    module procedure ppaml_ipc_rate, ipc_rate_stat_64
  end interface
  interface ppaml_event_rate
    module procedure ppaml_event_rate, event_rate_stat_64
  end interface
  interface ppaml_counters_name
    module procedure ppaml_counters_name, counters_name_64
  end interface

  ! In ppamltracer_mpi.f90, which only MPI programs link.
  interface ppaml_tracer_init_mpi
    recursive module subroutine ppaml_tracer_init_mpi(tracer, base, comm, stat, errmsg)
      type(ppaml_tracer_t), intent(out) :: tracer
      character(len=*), intent(in) :: base
      integer(int32), intent(in) :: comm
      integer(int32), intent(out), optional :: stat
      character(len=*), intent(inout), optional :: errmsg
    end subroutine
    recursive module subroutine tracer_init_mpi_stat_64(tracer, base, comm, stat, errmsg)
      type(ppaml_tracer_t), intent(out) :: tracer
      character(len=*), intent(in) :: base
      integer(int32), intent(in) :: comm
      integer(int64), intent(out) :: stat
      character(len=*), intent(inout), optional :: errmsg
    end subroutine
    recursive module subroutine tracer_init_mpi_64(tracer, base, comm, stat, errmsg)
      type(ppaml_tracer_t), intent(out) :: tracer
      character(len=*), intent(in) :: base
      integer(int64), intent(in) :: comm
      integer(int64), intent(out), optional :: stat
      character(len=*), intent(inout), optional :: errmsg
    end subroutine
  end interface

contains

  recursive function ppaml_last_error() result(message)
    character(len=length_of(c_last_error())) :: message
    message = from_c(c_last_error())
  end function

  recursive subroutine ppaml_tracer_init(tracer, base, settings, stat, errmsg)
    type(ppaml_tracer_t), intent(out) :: tracer
    character(len=*), intent(in) :: base
    character(len=*), intent(in), optional :: settings
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    if (present(settings)) then
      call report_quietly(c_tracer_init_with(tracer, to_c(base), to_c(settings)), stat, errmsg)
    else
      call report_quietly(c_tracer_init_with(tracer, to_c(base), c_null_char), stat, errmsg)
    end if
  end subroutine

  recursive subroutine ppaml_tracer_init_from_env(tracer, stat, errmsg)
    type(ppaml_tracer_t), intent(out) :: tracer
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report_quietly(c_tracer_init_from_env(tracer), stat, errmsg)
  end subroutine

  recursive subroutine ppaml_tracer_done(tracer, stat, errmsg)
    type(ppaml_tracer_t), intent(inout) :: tracer
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report_quietly(c_tracer_done(tracer), stat, errmsg)
  end subroutine

  recursive function ppaml_tracer_path(tracer) result(path)
    type(ppaml_tracer_t), intent(in) :: tracer
    character(len=length_of(c_tracer_path(tracer))) :: path
    path = from_c(c_tracer_path(tracer))
  end function

  recursive subroutine ppaml_tracer_pause(tracer)
    type(ppaml_tracer_t), intent(in) :: tracer
    call report(c_tracer_pause(tracer))
  end subroutine

  recursive subroutine ppaml_tracer_resume(tracer)
    type(ppaml_tracer_t), intent(in) :: tracer
    call report(c_tracer_resume(tracer))
  end subroutine

  recursive subroutine ppaml_tracer_name_thread(tracer, name, stat, errmsg)
    type(ppaml_tracer_t), intent(in) :: tracer
    character(len=*), intent(in) :: name
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(c_tracer_name_thread(tracer, to_c(name)), stat, errmsg)
  end subroutine

  recursive subroutine ppaml_phase_init(tracer, phase, name, stat, errmsg)
    type(ppaml_tracer_t), intent(in) :: tracer
    type(ppaml_phase_t), intent(out) :: phase
    character(len=*), intent(in) :: name
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report_quietly(c_phase_init(tracer, phase, to_c(name)), stat, errmsg)
  end subroutine

  recursive subroutine ppaml_phase_done(phase)
    type(ppaml_phase_t), intent(inout) :: phase
    call report(c_phase_done(phase))
  end subroutine

  ! Start and stop never fail. With the status unread, each compiles to one jump.
  recursive subroutine start_unsized(phase)
    type(ppaml_phase_t), intent(in) :: phase
    integer(c_int) :: unread
    unread = c_phase_start(phase)
  end subroutine

  recursive subroutine start_sized_32(phase, size)
    type(ppaml_phase_t), intent(in) :: phase
    integer(int32), intent(in) :: size
    call start_sized_64(phase, int(size, int64))
  end subroutine

  recursive subroutine start_sized_64(phase, size)
    type(ppaml_phase_t), intent(in) :: phase
    integer(int64), intent(in) :: size
    integer(c_int) :: unread
    if (size >= 0) then
      unread = c_phase_start_sized(phase, size)
    else
      unread = c_phase_start(phase)
    end if
  end subroutine

  recursive subroutine ppaml_phase_stop(phase)
    type(ppaml_phase_t), intent(in) :: phase
    integer(c_int) :: unread
    unread = c_phase_stop(phase)
  end subroutine

  recursive subroutine ppaml_counters_open(counters, events, stat, errmsg)
    type(ppaml_counters_t), intent(out) :: counters
    character(len=*), intent(in), optional :: events
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: list(:)
    if (present(events)) then
      allocate (list(len_trim(events) + 1))
      list(:) = transfer(to_c(events), list)
      call report(c_counters_open(counters%set, c_loc(list)), stat, errmsg)
    else
      call report(c_counters_open(counters%set, c_null_ptr), stat, errmsg)
    end if
  end subroutine

  recursive subroutine ppaml_counters_close(counters)
    type(ppaml_counters_t), intent(inout) :: counters
    call report(c_counters_close(counters%set))
    counters%set = c_null_ptr
  end subroutine

  recursive integer function ppaml_counters_size(counters)
    type(ppaml_counters_t), intent(in) :: counters
    integer(c_size_t) :: events
    events = 0
    if (c_associated(counters%set)) call report(c_counters_size(counters%set, events))
    ppaml_counters_size = int(events)
  end function

  recursive function ppaml_counters_name(counters, index) result(name)
    type(ppaml_counters_t), intent(in) :: counters
    integer(int32), intent(in) :: index
    character(len=length_of(c_counters_name(counters%set, int(index - 1, c_size_t)))) :: name
    name = from_c(c_counters_name(counters%set, int(index - 1, c_size_t)))
  end function

  recursive subroutine ppaml_counters_start(counters, stat, errmsg)
    type(ppaml_counters_t), intent(in) :: counters
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(c_counters_start(counters%set), stat, errmsg)
  end subroutine

  recursive subroutine ppaml_counters_stop(counters, stat, errmsg)
    type(ppaml_counters_t), intent(in) :: counters
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(c_counters_stop(counters%set), stat, errmsg)
  end subroutine

  recursive subroutine ppaml_counters_clear(counters, stat, errmsg)
    type(ppaml_counters_t), intent(in) :: counters
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(c_counters_clear(counters%set), stat, errmsg)
  end subroutine

  recursive subroutine ppaml_counters_preset(counters, index, count, stat, errmsg)
    type(ppaml_counters_t), intent(in) :: counters
    integer(int32), intent(in) :: index
    integer(int64), intent(in) :: count
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    if (.not. has_index(counters, index, stat, errmsg)) return
    call report(c_counters_preset(counters%set, int(index - 1, c_size_t), count), stat, errmsg)
  end subroutine

  recursive subroutine ppaml_counters_read(counters, index, count, coverage, stat, errmsg)
    type(ppaml_counters_t), intent(in) :: counters
    integer(int32), intent(in) :: index
    integer(int64), intent(out) :: count
    real(real64), intent(out), optional :: coverage
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    real(c_double) :: share
    count = 0
    share = 0
    if (has_index(counters, index, stat, errmsg)) &
      call report(c_counters_read(counters%set, int(index - 1, c_size_t), count, share), &
                  stat, errmsg)
    if (present(coverage)) coverage = share
  end subroutine

  ! Checked here, because the library's message would count from 0.
  recursive logical function has_index(counters, index, stat, errmsg)
    type(ppaml_counters_t), intent(in) :: counters
    integer(int32), intent(in) :: index
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    character(len=80) :: message
    integer :: events
    events = ppaml_counters_size(counters)
    has_index = 1 <= index .and. index <= events
    if (has_index) return
    write (message, '(a, i0, a, i0, a)') 'there is no event ', index, '; the set has ', events, &
      ', counted from 1'
    call report_failure(-EINVAL, trim(message), stat, errmsg)
  end function

  ! Goes through a Fortran unit, to stay in order with the program's own output.
  recursive subroutine ppaml_counters_print(counters, unit, stat, errmsg)
    type(ppaml_counters_t), intent(in) :: counters
    integer(int32), intent(in), optional :: unit
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    type(c_ptr), target, volatile :: table
    integer(c_size_t), target, volatile :: length
    type(c_ptr) :: stream
    integer(c_int) :: status
    table = c_null_ptr
    stream = c_open_memstream(c_loc(table), c_loc(length))
    if (.not. c_associated(stream)) then
      call report_failure(-ENOMEM, 'out of memory', stat, errmsg)
      return
    end if
    status = c_counters_print(counters%set, stream)
    if (c_fclose(stream) /= 0) then
      call report_failure(-ENOMEM, 'out of memory', stat, errmsg)
    else if (status /= 0) then
      call report(status, stat, errmsg)
    else if (present(unit)) then
      call write_lines(unit, from_c(table), stat, errmsg)
    else
      call write_lines(int(output_unit, int32), from_c(table), stat, errmsg)
    end if
    call c_free(table)
  end subroutine

  recursive subroutine write_lines(unit, text, stat, errmsg)
    integer(int32), intent(in) :: unit
    character(len=*), intent(in) :: text
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    character(len=200) :: message
    integer :: first, last, iostat
    first = 1
    do last = 1, len(text)
      if (text(last:last) /= c_new_line) cycle
      write (unit, '(a)', iostat=iostat, iomsg=message) text(first:last - 1)
      if (iostat /= 0) then
        call report_failure(-EIO, 'cannot print the counts: '//trim(message), stat, errmsg)
        return
      end if
      first = last + 1
    end do
    if (present(stat)) stat = 0
  end subroutine

  recursive subroutine ppaml_flops_rate(precision, rate, stat, errmsg)
    integer(int32), intent(in) :: precision
    type(ppaml_rate_t), intent(out) :: rate
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(c_flops_rate(int(precision, c_int), rate), stat, errmsg)
  end subroutine

  recursive subroutine ppaml_ipc_rate(rate, stat, errmsg)
    type(ppaml_rate_t), intent(out) :: rate
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(c_ipc_rate(rate), stat, errmsg)
  end subroutine

  recursive subroutine ppaml_event_rate(event, rate, stat, errmsg)
    character(len=*), intent(in) :: event
    type(ppaml_rate_t), intent(out) :: rate
    integer(int32), intent(out), optional :: stat
    character(len=*), intent(inout), optional :: errmsg
    call report(c_event_rate(to_c(event), rate), stat, errmsg)
  end subroutine

  recursive subroutine ppaml_rate_stop()
    call report(c_rate_stop())
  end subroutine

  include 'ppamltracer_64.inc'

end module
