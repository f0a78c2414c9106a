if HAVE_CHECK
check_PROGRAMS += %D%/test_track
TESTS += %D%/test_track
%C%_test_track_LDADD = libhtml.la libbase.la $(UNIT_TEST_LIBS)
endif
