ppamlinclude_HEADERS += include/ppaml/stats.h

noinst_LTLIBRARIES += libstats.la
libstats_la_SOURCES = %D%/histogram.c %D%/ticks.c

dist_man_MANS += doc/man/ppaml-stats.3
