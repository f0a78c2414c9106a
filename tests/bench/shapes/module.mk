EXTRA_DIST += %D%/section.py
EXTRA_PROGRAMS += %D%/calls
BENCH_NEEDS += %D%/calls
%C%_calls_LDADD = libppamltracer.la
%C%_calls_LDFLAGS = $(NO_WRAPPER)
