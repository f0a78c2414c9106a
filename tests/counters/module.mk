%C%_UNIT_LIBS = libcounters.la libstats.la libbase.la $(UNIT_TEST_LIBS)

if HAVE_CHECK
%C%_UNITS = %D%/test_names %D%/test_live %D%/test_scripted %D%/test_rdpmc %D%/test_stats
check_PROGRAMS += $(%C%_UNITS)
TESTS += $(%C%_UNITS)
%C%_test_names_SOURCES = %D%/test_names.c %D%/helpers.h
%C%_test_names_LDADD = $(%C%_UNIT_LIBS)
%C%_test_live_SOURCES = %D%/test_live.c %D%/work.h
%C%_test_live_LDADD = $(%C%_UNIT_LIBS)
%C%_test_stats_LDADD = $(%C%_UNIT_LIBS)
# The scripted kernel comes first, so the linker never takes kernel.o and machine.o.
%C%_test_scripted_SOURCES = %D%/test_scripted.c %D%/scripted_kernel.c %D%/scripted_kernel.h
%C%_test_scripted_LDADD = $(%C%_UNIT_LIBS)
%C%_test_rdpmc_SOURCES = %D%/test_rdpmc.c %D%/scripted_kernel.c
%C%_test_rdpmc_LDADD = $(%C%_UNIT_LIBS)
endif

check_PROGRAMS += %D%/traced %D%/counted
%C%_traced_LDADD = libppamltracer.la
%C%_traced_LDFLAGS = $(NO_WRAPPER)
%C%_counted_LDADD = libppamltracer.la
%C%_counted_LDFLAGS = $(NO_WRAPPER)

TESTS += %D%/test_traced.py %D%/test_events_command.py
if SLOW_TESTS
FULL_TESTS += %D%/test_guest.py
endif

EXTRA_DIST += %D%/test_traced.py %D%/test_events_command.py %D%/test_guest.py \
	%D%/trace_counts.py %D%/in-guest.sh %D%/run-in-pmu-guest.sh

# test_guest.py builds for arm64 there.
mostlyclean-local: %C%_remove_cross_build
.PHONY: %C%_remove_cross_build
%C%_remove_cross_build:
	rm -rf %D%/arm64
