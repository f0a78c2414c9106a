# Libraries that `record` preloads. Each has a hidden copy of libbase.
GUEST_FILES = %D%/guest.c %D%/guest.h
GUEST_NEEDS = libbase.la libppamltracer.la -ldl
GUEST_COMPILING = $(AM_CFLAGS) -fno-plt
GUEST_LINKING = -shared -version-info 0:0:0 -Wl,-z,nodelete -Wl,--version-script=$(srcdir)/%D%

if WITH_AUTOMATIC
noinst_LTLIBRARIES += libsymbols.la
libsymbols_la_SOURCES = $(GUEST_FILES) \
	%D%/address_table.c %D%/address_table.h \
	%D%/symbols/code.c %D%/symbols/code.h \
	%D%/symbols/module_file.c %D%/symbols/module_file.h \
	%D%/symbols/spare_stack.c %D%/symbols/spare_stack.h
libsymbols_la_LIBADD = -ldw -lelf

lib_LTLIBRARIES += libppamltracer-functions.la libppamltracer-openmp.la
libppamltracer_functions_la_SOURCES = %D%/functions/hooks.c %D%/functions/jumps.c \
	%D%/functions/open_calls.c %D%/functions/open_calls.h
libppamltracer_functions_la_CFLAGS = $(GUEST_COMPILING) -fno-lto
libppamltracer_functions_la_LIBADD = libsymbols.la $(GUEST_NEEDS)
libppamltracer_functions_la_LDFLAGS = $(GUEST_LINKING)/functions/exports.map

libppamltracer_openmp_la_SOURCES = %D%/openmp/gomp.c %D%/openmp/kmpc.c \
	%D%/openmp/runtime.c %D%/openmp/runtime.h \
	%D%/openmp/team.c %D%/openmp/team.h
libppamltracer_openmp_la_LIBADD = libsymbols.la $(GUEST_NEEDS)
libppamltracer_openmp_la_LDFLAGS = $(GUEST_LINKING)/openmp/exports.map
endif

# The tests build these a second time, for another MPI.
PMPI_FILES = $(GUEST_FILES) src/mpi/clocks.c src/mpi/peers.c \
	%D%/pmpi/call.c %D%/pmpi/call.h \
	%D%/pmpi/collectives.c \
	%D%/pmpi/communicators.c %D%/pmpi/communicators.h \
	%D%/pmpi/point_to_point.c \
	%D%/pmpi/requests.c %D%/pmpi/requests.h \
	%D%/pmpi/session.c %D%/pmpi/shapes.h
PMPI_LINKING = $(GUEST_LINKING)/pmpi/exports.map

if WITH_PMPI
lib_LTLIBRARIES += libppamltracer-pmpi@MPI_SUFFIX@.la
libppamltracer_pmpi@MPI_SUFFIX@_la_SOURCES = $(PMPI_FILES)
nodist_libppamltracer_pmpi@MPI_SUFFIX@_la_SOURCES = pmpi-wrappers.c
libppamltracer_pmpi@MPI_SUFFIX@_la_CFLAGS = $(GUEST_COMPILING) $(MPI_CFLAGS)
libppamltracer_pmpi@MPI_SUFFIX@_la_LIBADD = $(GUEST_NEEDS) $(MPI_LIBS)
libppamltracer_pmpi@MPI_SUFFIX@_la_LDFLAGS = $(PMPI_LINKING)
endif

pmpi-wrappers.c: %D%/pmpi/wrappers.awk %D%/pmpi/calls.table
	$(AM_V_GEN)$(AWK) -f $(srcdir)/%D%/pmpi/wrappers.awk $(srcdir)/%D%/pmpi/calls.table >$@.tmp && mv $@.tmp $@

CLEANFILES += pmpi-wrappers.c pmpi-wrappers.c.tmp
EXTRA_DIST += %D%/functions/exports.map %D%/openmp/exports.map %D%/pmpi/exports.map \
	%D%/pmpi/calls.table %D%/pmpi/wrappers.awk
nobase_dist_doc_DATA += doc/automatic.md
