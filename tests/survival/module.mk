# A trace must survive whatever the program does, and the program whatever the tracer meets.
check_PROGRAMS += %D%/driver %D%/interrupted %D%/lifetime %D%/plugin_host
check_LTLIBRARIES += %D%/plugin.la
# Callbacks take parameters that most have no use for.
SURVIVAL_FLAGS = $(AM_CFLAGS) -Wno-unused-parameter

%C%_driver_CFLAGS = $(SURVIVAL_FLAGS)
%C%_driver_LDADD = libppamltracer.la -lrt
%C%_driver_LDFLAGS = $(NO_WRAPPER)
%C%_interrupted_CFLAGS = $(SURVIVAL_FLAGS)
%C%_interrupted_LDADD = libppamltracer.la
%C%_interrupted_LDFLAGS = $(NO_WRAPPER)
%C%_lifetime_CFLAGS = $(SURVIVAL_FLAGS)
%C%_lifetime_LDADD = libppamltracer.la
%C%_lifetime_LDFLAGS = $(NO_WRAPPER)
%C%_plugin_host_LDADD = -ldl
%C%_plugin_host_LDFLAGS = $(NO_WRAPPER)
# Without -rpath, libtool would build no shared object.
%C%_plugin_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)
%C%_plugin_la_LIBADD = libppamltracer.la

SURVIVAL_TESTS = \
	%D%/test_damage.py \
	%D%/test_disk.py \
	%D%/test_endings.py \
	%D%/test_folders.py \
	%D%/test_guest.py \
	%D%/test_keep.py \
	%D%/test_long_lives.py \
	%D%/test_model.py \
	%D%/test_nesting.py \
	%D%/test_readers.py \
	%D%/test_record_command.py \
	%D%/test_selection.py \
	%D%/test_threads_and_forks.py \
	%D%/test_throttle.py \
	%D%/test_top.py
TESTS += $(SURVIVAL_TESTS)
EXTRA_DIST += $(SURVIVAL_TESTS) %D%/conftest.py %D%/driving.py %D%/expect.h

include %D%/fuzz/module.mk
