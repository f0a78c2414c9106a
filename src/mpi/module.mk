# The tests build the same sources a second time, for another MPI.
MPI_LIBRARY_FILES = \
	%D%/clocks.c %D%/clocks.h \
	%D%/finish.c %D%/finish.h \
	%D%/handout.c %D%/handout.h \
	%D%/init.c \
	%D%/job.c %D%/job.h \
	%D%/peers.c %D%/peers.h
# It has hidden copies of these modules, so that libppamltracer exports none of them.
MPI_LIBRARY_NEEDS = libarchive.la libevt.la libcalls.la libspool.la libbase.la libppamltracer.la
MPI_LIBRARY_LINKING = -version-info 0:0:0 -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/%D%/libppamltracer-mpi.map
MPI_LIBRARY = libppamltracer-mpi@MPI_SUFFIX@.la

if WITH_MPI
ppamlinclude_HEADERS += include/ppaml/mpi.h
lib_LTLIBRARIES += libppamltracer-mpi@MPI_SUFFIX@.la
libppamltracer_mpi@MPI_SUFFIX@_la_SOURCES = $(MPI_LIBRARY_FILES)
libppamltracer_mpi@MPI_SUFFIX@_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
libppamltracer_mpi@MPI_SUFFIX@_la_LIBADD = $(MPI_LIBRARY_NEEDS) $(MPI_LIBS)
libppamltracer_mpi@MPI_SUFFIX@_la_LDFLAGS = $(MPI_LIBRARY_LINKING)
EXTRA_libppamltracer_mpi@MPI_SUFFIX@_la_DEPENDENCIES = %D%/libppamltracer-mpi.map

mpipkgconfigdir = $(libdir)/pkgconfig
mpipkgconfig_DATA = ppamltracer-mpi@MPI_SUFFIX@.pc
CLEANFILES += $(mpipkgconfig_DATA)
endif

ppamltracer-mpi@MPI_SUFFIX@.pc: %D%/ppamltracer-mpi.pc.in Makefile
	$(AM_V_GEN)sed -e 's|[@]prefix@|$(prefix)|' -e 's|[@]libdir@|$(libdir)|' \
		-e 's|[@]version@|$(VERSION)|' -e 's|[@]suffix@|$(MPI_SUFFIX)|' \
		$(srcdir)/%D%/ppamltracer-mpi.pc.in >$@

EXTRA_DIST += %D%/libppamltracer-mpi.map %D%/ppamltracer-mpi.pc.in
nobase_dist_doc_DATA += doc/mpi.md
dist_man_MANS += doc/man/ppaml-mpi.3

include examples/mpi/module.mk
