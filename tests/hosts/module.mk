# The library inside sandboxes, daemons and plugin hosts.

check_PROGRAMS += %D%/sandboxed
%C%_sandboxed_LDADD = libppamltracer.la
%C%_sandboxed_LDFLAGS = $(NO_WRAPPER)
TESTS += %D%/test_sandbox.py
EXTRA_DIST += %D%/test_sandbox.py
