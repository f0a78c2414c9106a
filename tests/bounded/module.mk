# Runs that keep totals, and little or nothing of their timeline.
check_PROGRAMS += %D%/scripted
%C%_scripted_LDADD = libppamltracer.la
%C%_scripted_LDFLAGS = $(NO_WRAPPER) -export-dynamic

TESTS += %D%/test_totals.py
EXTRA_DIST += %D%/test_totals.py %D%/programs.py
