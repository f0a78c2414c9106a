EXTRA_DIST += %D%/section.py %D%/overhead.py %D%/with_blocks.py %D%/Fib.java

EXTRA_PROGRAMS += %D%/fib
BENCH_NEEDS += %D%/fib
%C%_fib_LDADD = libppamltracer.la
%C%_fib_LDFLAGS = $(NO_WRAPPER)

if BINDING_CXX
EXTRA_PROGRAMS += %D%/fib_cxx
BENCH_NEEDS += %D%/fib_cxx
%C%_fib_cxx_SOURCES = %D%/fib_cxx.cpp
%C%_fib_cxx_LDADD = libppamltracer.la
%C%_fib_cxx_LDFLAGS = $(NO_WRAPPER)
endif

if BINDING_FORTRAN
EXTRA_PROGRAMS += %D%/fib_fortran
BENCH_NEEDS += %D%/fib_fortran
%C%_fib_fortran_SOURCES = %D%/fib_fortran.f90
%C%_fib_fortran_LDADD = libppamltracer-fortran.la libppamltracer.la
%C%_fib_fortran_LDFLAGS = $(NO_WRAPPER)
%D%/fib_fortran.$(OBJEXT): $(FORTRAN_MODULE)
endif
