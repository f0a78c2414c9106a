check_PROGRAMS += %D%/scenarios
%C%_scenarios_LDADD = libppamltracer.la
%C%_scenarios_LDFLAGS = $(NO_WRAPPER)

if HAVE_CHECK
check_PROGRAMS += %D%/test_interface
TESTS += %D%/test_interface
%C%_test_interface_LDADD = libppamltracer.la $(UNIT_TEST_LIBS)
%C%_test_interface_LDFLAGS = $(NO_WRAPPER)
endif

RECORD_TESTS = %D%/test_archive.py %D%/test_stored_formats.py %D%/test_volume.py
TESTS += $(RECORD_TESTS)
EXTRA_DIST += $(RECORD_TESTS) %D%/samples/settings-1.conf %D%/samples/spool-1.tar.gz \
	%D%/samples/spool-2.tar.gz %D%/samples/spool-2-bounded.tar.gz \
	%D%/samples/spool-2-spans.tar.gz %D%/samples/spool-2-automatic.tar.gz \
	%D%/samples/summary-1.tar.gz %D%/samples/trace-1.tar.gz
