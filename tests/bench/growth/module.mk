EXTRA_DIST += %D%/section.py
EXTRA_PROGRAMS += %D%/crowd
BENCH_NEEDS += %D%/crowd
%C%_crowd_LDADD = libppamltracer.la
%C%_crowd_LDFLAGS = $(NO_WRAPPER)
