AM_FCFLAGS = $(FORTRAN_FLAGS)
FORTRAN_INCLUDED = %D%/ppamltracer_64.inc %D%/ppamltracer_named.inc
EXTRA_DIST += $(FORTRAN_INCLUDED)

if BINDING_FORTRAN
lib_LTLIBRARIES += libppamltracer-fortran.la libppamltracer-fortran-mpi.la
libppamltracer_fortran_la_SOURCES = %D%/ppamltracer_c.f90 %D%/ppamltracer.f90
libppamltracer_fortran_la_LIBADD = libppamltracer.la

# Leaves ppaml_tracer_init_mpi_fortran undefined: the program picks its MPI's -lppamltracer-mpi.
libppamltracer_fortran_mpi_la_SOURCES = %D%/ppamltracer_mpi.f90
libppamltracer_fortran_mpi_la_LIBADD = libppamltracer-fortran.la

# The compiler writes module files to the top of the build folder. An object that uses the module
# must depend on FORTRAN_MODULE.
FORTRAN_MODULE = %D%/ppamltracer.lo
$(FORTRAN_MODULE): %D%/ppamltracer_c.lo $(FORTRAN_INCLUDED)
%D%/ppamltracer_mpi.lo: $(FORTRAN_MODULE)
ppamltracer.mod ppamltracer_named.mod: $(FORTRAN_MODULE) ;
ppamltracer_c.mod: %D%/ppamltracer_c.lo ;
CLEANFILES += *.mod *.smod

fortranmoddir = $(pkglibdir)/fortran
fortranmod_DATA = ppamltracer.mod ppamltracer_c.mod ppamltracer_named.mod
fortransourcedir = $(pkgdatadir)/fortran
fortransource_DATA = $(libppamltracer_fortran_la_SOURCES) $(libppamltracer_fortran_mpi_la_SOURCES) \
	$(FORTRAN_INCLUDED)

fortranpkgconfigdir = $(libdir)/pkgconfig
fortranpkgconfig_DATA = ppamltracer-fortran.pc
CLEANFILES += ppamltracer-fortran.pc
ppamltracer-fortran.pc: Makefile
	$(AM_V_GEN)printf '%s\n' 'libdir=$(libdir)' 'fmoddir=$(fortranmoddir)' \
		'sourcedir=$(fortransourcedir)' '' 'Name: ppamltracer-fortran' \
		'Description: Fortran module of ppamltracer' 'Version: $(VERSION)' \
		'Requires: ppamltracer' 'Cflags: -I$${fmoddir}' \
		'Libs: -L$${libdir} -lppamltracer-fortran' > $@
endif
