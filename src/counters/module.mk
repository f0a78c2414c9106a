noinst_LTLIBRARIES += libcounters.la
libcounters_la_SOURCES =
