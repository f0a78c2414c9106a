# The run on the file systems of a cluster. tests/mpi/test_launchers.py has its launchers.
check_LTLIBRARIES += %D%/odd_locks.la
%C%_odd_locks_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)
TESTS += %D%/test_locks.py
EXTRA_DIST += %D%/test_locks.py

include %D%/guest/module.mk
