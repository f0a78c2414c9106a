# The library inside sandboxes, allocators and plugin hosts.

check_PROGRAMS += %D%/allocator %D%/cramped %D%/sandboxed %D%/two_copies
%C%_allocator_LDADD = libppamltracer.la
%C%_allocator_LDFLAGS = $(NO_WRAPPER)
%C%_cramped_LDADD = libppamltracer.la
%C%_cramped_LDFLAGS = $(NO_WRAPPER)
%C%_sandboxed_LDADD = libppamltracer.la
%C%_sandboxed_LDFLAGS = $(NO_WRAPPER)

# Both hold the library's code, as if they had linked libppamltracer.a.
%C%_two_copies_LDADD = $(libppamltracer_la_LIBADD) -ldl
%C%_two_copies_LDFLAGS = $(NO_WRAPPER)
check_LTLIBRARIES += %D%/second_copy.la
%C%_second_copy_la_SOURCES = %D%/two_copies.c
%C%_second_copy_la_CPPFLAGS = $(AM_CPPFLAGS) -DPLUGIN
%C%_second_copy_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir) -Wl,-Bsymbolic
%C%_second_copy_la_LIBADD = $(libppamltracer_la_LIBADD)

TESTS += %D%/test_hosts.py %D%/test_sandbox.py
EXTRA_DIST += %D%/test_hosts.py %D%/test_sandbox.py
