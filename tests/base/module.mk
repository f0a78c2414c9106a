if HAVE_CHECK
check_PROGRAMS += %D%/test_settings %D%/test_basics
TESTS += %D%/test_settings %D%/test_basics
%C%_test_settings_LDADD = libbase.la $(UNIT_TEST_LIBS)
%C%_test_basics_LDADD = libbase.la $(UNIT_TEST_LIBS)
endif
