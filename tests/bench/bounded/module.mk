EXTRA_DIST += %D%/section.py
EXTRA_PROGRAMS += %D%/holds
BENCH_NEEDS += %D%/holds
%C%_holds_LDADD = libppamltracer.la
%C%_holds_LDFLAGS = $(NO_WRAPPER)
