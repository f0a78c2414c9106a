TOOL_ENVIRONMENT += PPAML_MPIEXEC='$(MPIEXEC)' PPAML_OTHER_MPIEXEC='$(OTHER_MPIEXEC)' \
	PPAML_MPI_SUFFIX='$(MPI_SUFFIX)'

# Needs no MPI, so the sanitizers see it too.
check_PROGRAMS += %D%/rank
%C%_rank_SOURCES = %D%/rank.c
%C%_rank_LDADD = libppamltracer.la
%C%_rank_LDFLAGS = $(NO_WRAPPER)
TESTS += %D%/test_launchers.py

# Sanitizer builds leave MPI out: it is not instrumented, and leaks.
if MPI_WANTED
if SLOW_TESTS
TESTS += %D%/test_stencil.py %D%/test_hosts.py
FULL_TESTS += %D%/test_team.py %D%/test_consumers.py
if WITH_AUTOMATIC
FULL_TESTS += %D%/test_messages.py
endif
endif
endif
EXTRA_DIST += %D%/archives.py %D%/conftest.py %D%/jobs.py %D%/test_launchers.py %D%/test_stencil.py %D%/test_team.py \
	%D%/test_hosts.py %D%/test_consumers.py %D%/test_messages.py %D%/hosts.sh %D%/ranks.f90

PLAIN_STENCIL_FILES = examples/mpi/stencil.c %D%/plain_route.c
SCENARIO_FILES = %D%/scenario.c %D%/skewed_clock.c

if WITH_MPI
check_PROGRAMS += %D%/plain-stencil %D%/scenario
%C%_plain_stencil_SOURCES = $(PLAIN_STENCIL_FILES)
%C%_plain_stencil_CFLAGS = $(STENCIL_COMPILING) $(MPI_CFLAGS)
%C%_plain_stencil_LDADD = libppamltracer.la $(MPI_LIBS)
%C%_plain_stencil_LDFLAGS = $(NO_WRAPPER)
%C%_scenario_SOURCES = $(SCENARIO_FILES)
%C%_scenario_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS)
%C%_scenario_LDADD = $(MPI_LIBRARY) libppamltracer.la $(MPI_LIBS)
%C%_scenario_LDFLAGS = $(NO_WRAPPER)
endif

if WITH_OTHER_MPI
check_LTLIBRARIES += %D%/libother.la
%C%_libother_la_SOURCES = $(MPI_LIBRARY_FILES)
%C%_libother_la_CPPFLAGS = $(AM_CPPFLAGS) $(OTHER_MPI_CFLAGS)
%C%_libother_la_LIBADD = $(MPI_LIBRARY_NEEDS) $(OTHER_MPI_LIBS)
# -rpath makes it a shared library, as the installed one is.
%C%_libother_la_LDFLAGS = $(MPI_LIBRARY_LINKING) -rpath $(libdir)

if WITH_PMPI
# It lies beside the others, where --mpi=other looks for it.
check_LTLIBRARIES += libppamltracer-pmpi-other.la
libppamltracer_pmpi_other_la_SOURCES = $(PMPI_FILES)
nodist_libppamltracer_pmpi_other_la_SOURCES = pmpi-wrappers.c
libppamltracer_pmpi_other_la_CFLAGS = $(GUEST_COMPILING) $(OTHER_MPI_CFLAGS)
libppamltracer_pmpi_other_la_LIBADD = $(GUEST_NEEDS) $(OTHER_MPI_LIBS)
libppamltracer_pmpi_other_la_LDFLAGS = $(PMPI_LINKING) -rpath $(libdir)
endif

check_PROGRAMS += %D%/other-stencil %D%/other-plain-stencil %D%/other-scenario
%C%_other_stencil_SOURCES = examples/mpi/stencil.c
%C%_other_stencil_CFLAGS = $(STENCIL_COMPILING) $(OTHER_MPI_CFLAGS)
%C%_other_stencil_LDADD = %D%/libother.la libppamltracer.la $(OTHER_MPI_LIBS)
%C%_other_stencil_LDFLAGS = $(NO_WRAPPER)
%C%_other_plain_stencil_SOURCES = $(PLAIN_STENCIL_FILES)
%C%_other_plain_stencil_CFLAGS = $(STENCIL_COMPILING) $(OTHER_MPI_CFLAGS)
%C%_other_plain_stencil_LDADD = libppamltracer.la $(OTHER_MPI_LIBS)
%C%_other_plain_stencil_LDFLAGS = $(NO_WRAPPER)
%C%_other_scenario_SOURCES = $(SCENARIO_FILES)
%C%_other_scenario_CFLAGS = $(AM_CFLAGS) $(OTHER_MPI_CFLAGS)
%C%_other_scenario_LDADD = %D%/libother.la libppamltracer.la $(OTHER_MPI_LIBS)
%C%_other_scenario_LDFLAGS = $(NO_WRAPPER)
endif
