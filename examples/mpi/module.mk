# Without OpenMP it runs on one thread.
STENCIL_COMPILING = $(AM_CFLAGS) $(OPENMP_CFLAGS) -Wno-unknown-pragmas

if WITH_MPI
noinst_PROGRAMS += %D%/stencil
%C%_stencil_SOURCES = %D%/stencil.c
%C%_stencil_CFLAGS = $(STENCIL_COMPILING) $(MPI_CFLAGS)
%C%_stencil_LDADD = $(MPI_LIBRARY) libppamltracer.la $(MPI_LIBS)
%C%_stencil_LDFLAGS = $(NO_WRAPPER)
endif
