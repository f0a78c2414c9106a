EXTRA_DIST += %D%/section.py
EXTRA_PROGRAMS += %D%/spin
BENCH_NEEDS += %D%/spin
%C%_spin_LDADD = libppamltracer.la
%C%_spin_LDFLAGS = $(NO_WRAPPER)
