! Runs the case that the first argument names, on the trace that the second does.
program fortran_cases
  use, intrinsic :: iso_fortran_env, only: int8, int64, real64, error_unit
  use ppamltracer
  implicit none
  ! Far enough apart to touch a new page each time, whatever the page size.
  integer, parameter :: pages = 200, stride = 65536
  character(len=4096) :: chosen, base
  character(len=500) :: errmsg
  type(ppaml_tracer_t) :: tracer
  integer :: stat

  call get_command_argument(1, chosen)
  call get_command_argument(2, base)
  select case (chosen)
  case ('names'); call names()
  case ('named'); call named()
  case ('openmp'); call openmp()
  case ('errors'); call errors()
  case ('counters'); call counter_sets()
  case ('rates'); call rates()
  end select

contains

  subroutine named()
    type(ppaml_span_t) :: span
    type(ppaml_phase_t), pointer :: outer
    outer => ppaml_phase_named('outer')
    call ppaml_span_begin(span, ppaml_phase_named('waiting'))
    call ppaml_phase_start(outer)
    call ppaml_begin('inner   ')
    call ppaml_add('bytes', 1)
    call ppaml_add('bytes', 2_int64)
    call ppaml_end('inner')
    call ppaml_begin('left')
    call ppaml_phase_unwind(outer)
    call ppaml_span_end(span)
    call ppaml_value('v', 1.0)
    call ppaml_mark('m')
    call ppaml_tag('k', 'v')
    call ppaml_add('cycles', 1, stat, errmsg)
    print '(i0, 1x, a)', stat, trim(errmsg)
    call ppaml_tracer_pause(ppaml_default_tracer())
    call ppaml_begin('paused')
  end subroutine

  subroutine names()
    type(ppaml_phase_t) :: padded, exact, hidden
    character(len=40) :: name = 'two words'
    call ppaml_tracer_init(tracer, base, settings='events = none'//new_line('a')//'exclude = hid*')
    call ppaml_phase_init(tracer, padded, name)
    call ppaml_phase_init(tracer, exact, name(1:3))
    call ppaml_phase_init(tracer, hidden, 'hidden')
    call ppaml_phase_start(padded, size=3)
    call ppaml_phase_start(exact, size=2_int64**40)
    call ppaml_phase_stop(exact)
    call ppaml_phase_start(exact, size=-1)
    call ppaml_phase_stop(exact)
    call run(hidden)
    call ppaml_tracer_pause(tracer)
    call run(exact)
    call ppaml_tracer_resume(tracer)
    call ppaml_phase_stop(padded)
    call ppaml_phase_done(padded)
    call run(padded)
    print '(2a)', ppaml_tracer_path(tracer), '|'
    call ppaml_tracer_done(tracer)
  end subroutine

  subroutine run(phase)
    type(ppaml_phase_t), intent(in) :: phase
    call ppaml_phase_start(phase)
    call ppaml_phase_stop(phase)
  end subroutine

  subroutine openmp()
    type(ppaml_phase_t) :: shared_phase, own
    integer :: thread, i
    call ppaml_tracer_init_from_env(tracer)
    call ppaml_phase_init(tracer, shared_phase, 'shared')
    !$omp parallel do num_threads(4) schedule(static, 1) private(own, i)
    do thread = 1, 4
      call ppaml_tracer_name_thread(tracer, repeat('t', thread))
      do i = 1, 250
        call ppaml_phase_init(tracer, own, repeat('p', thread))
        call ppaml_phase_start(shared_phase)
        call run(own)
        call ppaml_phase_stop(shared_phase)
      end do
    end do
    call ppaml_tracer_done(tracer)
  end subroutine

  subroutine errors()
    type(ppaml_phase_t) :: phase
    type(ppaml_counters_t) :: unopened
    call ppaml_tracer_init(tracer, base, 'max_dept = 3', stat, errmsg)
    call show_status()
    print '(a)', ppaml_last_error()
    call ppaml_counters_start(unopened, stat, errmsg)
    call show_status()
    call ppaml_counters_stop(unopened)
    print '(i0, 1x, i0)', ppaml_counters_size(unopened), len(ppaml_counters_name(unopened, 1))
    call ppaml_tracer_init_from_env(tracer)
    errmsg = 'untouched'
    call ppaml_phase_init(tracer, phase, 'inert', stat, errmsg)
    call show_status()
    call run(phase)
  end subroutine

  subroutine show_status()
    print '(i0, 1x, a)', stat, trim(errmsg)
  end subroutine

  subroutine touch_pages()
    integer(int8), allocatable, volatile :: memory(:)
    integer :: page
    ! Larger than any block that malloc recycles.
    allocate (memory(max(pages*stride, 2**26)))
    do page = 1, pages
      memory(page*stride) = 1
    end do
  end subroutine

  subroutine counter_sets()
    type(ppaml_counters_t) :: counters
    character(len=60) :: events = 'task-clock,page-faults'
    integer(int64) :: faults
    real(real64) :: coverage
    call ppaml_counters_open(counters, events)
    print '(i0, 3(1x, a))', ppaml_counters_size(counters), ppaml_counters_name(counters, 1), &
      ppaml_counters_name(counters, 2)
    call ppaml_counters_start(counters)
    call touch_pages()
    call ppaml_counters_stop(counters)
    call touch_pages()
    call ppaml_counters_read(counters, 2, faults, coverage)
    print '(i0, 1x, f3.1)', faults, coverage
    call ppaml_counters_clear(counters)
    call ppaml_counters_read(counters, 2, faults)
    print '(i0)', faults
    call ppaml_counters_read(counters, 3, faults, stat=stat, errmsg=errmsg)
    call show_status()
    call ppaml_counters_preset(counters, 2, 987_int64)
    call ppaml_counters_print(counters)
    print '(a)', 'after the table'
    call ppaml_counters_print(counters, error_unit)
    call ppaml_counters_close(counters)
    call ppaml_counters_close(counters)
  end subroutine

  subroutine rates()
    type(ppaml_rate_t) :: rate
    call ppaml_event_rate('page-faults   ', rate)
    call touch_pages()
    call ppaml_event_rate('page-faults', rate)
    print '(i0, 3(1x, es22.15))', rate%count, rate%rate, rate%cpu_seconds, rate%real_seconds
    call ppaml_rate_stop()
    errmsg = ''
    call ppaml_ipc_rate(rate, stat, errmsg)
    call show_status()
    call ppaml_flops_rate(PPAML_PRECISION_DOUBLE, rate, stat, errmsg)
    call show_status()
  end subroutine

end program
