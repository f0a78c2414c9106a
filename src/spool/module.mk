noinst_LTLIBRARIES += libspool.la
libspool_la_SOURCES =
