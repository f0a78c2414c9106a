EXTRA_DIST += %D%/section.py
EXTRA_PROGRAMS += %D%/forms
BENCH_NEEDS += %D%/forms
%C%_forms_LDADD = libppamltracer.la tests/bench/recording/libempty.la
%C%_forms_LDFLAGS = $(NO_WRAPPER)
