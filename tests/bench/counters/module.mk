EXTRA_DIST += %D%/section.py

EXTRA_PROGRAMS += %D%/reads
BENCH_NEEDS += %D%/reads
%C%_reads_LDADD = libppamltracer.la
%C%_reads_LDFLAGS = $(NO_WRAPPER)

if HAVE_PAPI
EXTRA_PROGRAMS += %D%/papi_reads
BENCH_NEEDS += %D%/papi_reads
%C%_papi_reads_SOURCES = %D%/reads.c
%C%_papi_reads_CPPFLAGS = $(AM_CPPFLAGS) -DWITH_PAPI
%C%_papi_reads_LDADD = -lpapi
endif
