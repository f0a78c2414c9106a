EXTRA_DIST += %D%/section.py %D%/workload.h tests/bench/long/section.py

RECORDING_BENCHES = %D%/clock %D%/ours %D%/libotf2 %D%/instrumented %D%/costs %D%/first_open
if HAVE_PAPI
RECORDING_BENCHES += %D%/papi
endif
EXTRA_PROGRAMS += %D%/clock %D%/ours %D%/libotf2 %D%/instrumented %D%/costs %D%/first_open %D%/papi
BENCH_NEEDS += $(RECORDING_BENCHES)

%C%_ours_LDADD = libppamltracer.la
%C%_ours_LDFLAGS = $(NO_WRAPPER)
%C%_libotf2_LDADD = $(OTF2_LIBS)
%C%_papi_LDADD = -lpapi
%C%_costs_LDADD = libppamltracer.la %D%/libempty.la libbase.la
%C%_costs_LDFLAGS = $(NO_WRAPPER)

# -rpath makes it a shared library, though it is not installed.
EXTRA_LTLIBRARIES = %D%/libempty.la
%C%_libempty_la_SOURCES = %D%/empty.c %D%/empty.h
%C%_libempty_la_LDFLAGS = -rpath /nowhere -avoid-version
CLEANFILES += %D%/libempty.la
