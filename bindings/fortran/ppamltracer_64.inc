! The forms of ppamltracer.f90's procedures for 64-bit integers, which are the default ones under
! options such as -fdefault-integer-8. Each calls the 32-bit form.
!
! NAME_stat_64 has a 64-bit stat. NAME_64 has a 64-bit index, unit or precision as well. Both are
! needed, since a constant from a module, such as PPAML_PRECISION_ALL, keeps its 32 bits.

recursive subroutine tracer_init_stat_64(tracer, base, settings, stat, errmsg)
  type(ppaml_tracer_t), intent(out) :: tracer
  character(len=*), intent(in) :: base
  character(len=*), intent(in), optional :: settings
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_tracer_init(tracer, base, settings, code, errmsg)
  stat = code
end subroutine

recursive subroutine tracer_init_from_env_stat_64(tracer, stat, errmsg)
  type(ppaml_tracer_t), intent(out) :: tracer
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_tracer_init_from_env(tracer, code, errmsg)
  stat = code
end subroutine

recursive subroutine tracer_done_stat_64(tracer, stat, errmsg)
  type(ppaml_tracer_t), intent(inout) :: tracer
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_tracer_done(tracer, code, errmsg)
  stat = code
end subroutine

recursive subroutine tracer_name_thread_stat_64(tracer, name, stat, errmsg)
  type(ppaml_tracer_t), intent(in) :: tracer
  character(len=*), intent(in) :: name
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_tracer_name_thread(tracer, name, code, errmsg)
  stat = code
end subroutine

recursive subroutine phase_init_stat_64(tracer, phase, name, stat, errmsg)
  type(ppaml_tracer_t), intent(in) :: tracer
  type(ppaml_phase_t), intent(out) :: phase
  character(len=*), intent(in) :: name
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_phase_init(tracer, phase, name, code, errmsg)
  stat = code
end subroutine

recursive subroutine counters_open_stat_64(counters, events, stat, errmsg)
  type(ppaml_counters_t), intent(out) :: counters
  character(len=*), intent(in), optional :: events
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_counters_open(counters, events, code, errmsg)
  stat = code
end subroutine

recursive subroutine counters_start_stat_64(counters, stat, errmsg)
  type(ppaml_counters_t), intent(in) :: counters
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_counters_start(counters, code, errmsg)
  stat = code
end subroutine

recursive subroutine counters_stop_stat_64(counters, stat, errmsg)
  type(ppaml_counters_t), intent(in) :: counters
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_counters_stop(counters, code, errmsg)
  stat = code
end subroutine

recursive subroutine counters_clear_stat_64(counters, stat, errmsg)
  type(ppaml_counters_t), intent(in) :: counters
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_counters_clear(counters, code, errmsg)
  stat = code
end subroutine

recursive subroutine counters_preset_stat_64(counters, index, count, stat, errmsg)
  type(ppaml_counters_t), intent(in) :: counters
  integer(int32), intent(in) :: index
  integer(int64), intent(in) :: count
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_counters_preset(counters, index, count, code, errmsg)
  stat = code
end subroutine

recursive subroutine counters_preset_64(counters, index, count, stat, errmsg)
  type(ppaml_counters_t), intent(in) :: counters
  integer(int64), intent(in) :: index
  integer(int64), intent(in) :: count
  integer(int64), intent(out), optional :: stat
  character(len=*), intent(inout), optional :: errmsg
  if (present(stat)) then
    call ppaml_counters_preset(counters, narrow(index), count, stat, errmsg)
  else
    call ppaml_counters_preset(counters, narrow(index), count, errmsg=errmsg)
  end if
end subroutine

recursive subroutine counters_read_stat_64(counters, index, count, coverage, stat, errmsg)
  type(ppaml_counters_t), intent(in) :: counters
  integer(int32), intent(in) :: index
  integer(int64), intent(out) :: count
  real(real64), intent(out), optional :: coverage
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_counters_read(counters, index, count, coverage, code, errmsg)
  stat = code
end subroutine

recursive subroutine counters_read_64(counters, index, count, coverage, stat, errmsg)
  type(ppaml_counters_t), intent(in) :: counters
  integer(int64), intent(in) :: index
  integer(int64), intent(out) :: count
  real(real64), intent(out), optional :: coverage
  integer(int64), intent(out), optional :: stat
  character(len=*), intent(inout), optional :: errmsg
  if (present(stat)) then
    call ppaml_counters_read(counters, narrow(index), count, coverage, stat, errmsg)
  else
    call ppaml_counters_read(counters, narrow(index), count, coverage, errmsg=errmsg)
  end if
end subroutine

recursive subroutine counters_print_stat_64(counters, unit, stat, errmsg)
  type(ppaml_counters_t), intent(in) :: counters
  integer(int32), intent(in), optional :: unit
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_counters_print(counters, unit, code, errmsg)
  stat = code
end subroutine

recursive subroutine counters_print_64(counters, unit, stat, errmsg)
  type(ppaml_counters_t), intent(in) :: counters
  integer(int64), intent(in) :: unit
  integer(int64), intent(out), optional :: stat
  character(len=*), intent(inout), optional :: errmsg
  if (present(stat)) then
    call ppaml_counters_print(counters, narrow(unit), stat, errmsg)
  else
    call ppaml_counters_print(counters, narrow(unit), errmsg=errmsg)
  end if
end subroutine

recursive subroutine flops_rate_stat_64(precision, rate, stat, errmsg)
  integer(int32), intent(in) :: precision
  type(ppaml_rate_t), intent(out) :: rate
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_flops_rate(precision, rate, code, errmsg)
  stat = code
end subroutine

recursive subroutine flops_rate_64(precision, rate, stat, errmsg)
  integer(int64), intent(in) :: precision
  type(ppaml_rate_t), intent(out) :: rate
  integer(int64), intent(out), optional :: stat
  character(len=*), intent(inout), optional :: errmsg
  if (present(stat)) then
    call ppaml_flops_rate(narrow(precision), rate, stat, errmsg)
  else
    call ppaml_flops_rate(narrow(precision), rate, errmsg=errmsg)
  end if
end subroutine

recursive subroutine ipc_rate_stat_64(rate, stat, errmsg)
  type(ppaml_rate_t), intent(out) :: rate
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_ipc_rate(rate, code, errmsg)
  stat = code
end subroutine

recursive subroutine event_rate_stat_64(event, rate, stat, errmsg)
  character(len=*), intent(in) :: event
  type(ppaml_rate_t), intent(out) :: rate
  integer(int64), intent(out) :: stat
  character(len=*), intent(inout), optional :: errmsg
  integer(int32) :: code
  call ppaml_event_rate(event, rate, code, errmsg)
  stat = code
end subroutine

recursive function counters_name_64(counters, index) result(name)
  type(ppaml_counters_t), intent(in) :: counters
  integer(int64), intent(in) :: index
  character(len=length_of(c_counters_name(counters%set, int(narrow(index), c_size_t) - 1))) :: name
  name = ppaml_counters_name(counters, narrow(index))
end function
