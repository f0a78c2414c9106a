if HAVE_CHECK
check_PROGRAMS += %D%/test_track
TESTS += %D%/test_track
%C%_test_track_LDADD = libhtml.la libbase.la $(UNIT_TEST_LIBS)
endif

check_PROGRAMS += %D%/workload
%C%_workload_LDADD = libppamltracer.la
%C%_workload_LDFLAGS = $(NO_WRAPPER)

TESTS += %D%/test_command.py
if SLOW_TESTS
TESTS += %D%/test_page.py
FULL_TESTS += %D%/test_zoom.py %D%/test_firefox.py
endif
EXTRA_DIST += %D%/browser.py %D%/conftest.py %D%/looking.py %D%/test_command.py \
	%D%/test_page.py %D%/test_zoom.py %D%/test_firefox.py
