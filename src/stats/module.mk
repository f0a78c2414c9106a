noinst_LTLIBRARIES += libstats.la
libstats_la_SOURCES =
