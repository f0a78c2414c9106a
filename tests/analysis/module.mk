if HAVE_CHECK
check_PROGRAMS += %D%/unit_statistics
%C%_unit_statistics_LDADD = libanalysis.la libevt.la libcalls.la libspool.la libbase.la \
	$(UNIT_TEST_LIBS)
TESTS += %D%/unit_statistics
endif

check_PROGRAMS += %D%/workload
%C%_workload_LDADD = libppamltracer.la
%C%_workload_LDFLAGS = $(NO_WRAPPER)

ANALYSIS_TESTS = %D%/test_report.py %D%/test_foreign.py %D%/test_shared_traces.py \
	%D%/test_scaling.py %D%/test_diff.py %D%/test_export.py %D%/test_recorded.py \
	%D%/test_advice.py %D%/test_unfinished.py %D%/test_threads.py %D%/test_across.py \
	%D%/test_window.py %D%/test_waits.py %D%/test_gate.py
TESTS += $(ANALYSIS_TESTS)
EXTRA_DIST += $(ANALYSIS_TESTS) %D%/model.py %D%/synthetic.py

if SLOW_TESTS
TESTS += %D%/test_untraced_threads.py
FULL_TESTS += %D%/test_scaling_guest.py
endif
EXTRA_DIST += %D%/test_scaling_guest.py %D%/test_untraced_threads.py
# Both build for arm64 in one folder, so they take turns.
%D%/test_scaling_guest.log: tests/counters/test_guest.log
