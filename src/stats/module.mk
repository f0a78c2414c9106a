noinst_LTLIBRARIES += libstats.la
libstats_la_SOURCES =
ppamlinclude_HEADERS += include/ppaml/stats.h
