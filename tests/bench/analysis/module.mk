EXTRA_PROGRAMS += %D%/bare_read
%C%_bare_read_CFLAGS = $(AM_CFLAGS) -Wno-unused-parameter
%C%_bare_read_LDADD = $(OTF2_LIBS)
BENCH_NEEDS += %D%/bare_read tests/analysis/workload
EXTRA_DIST += %D%/section.py %D%/python_report.py
