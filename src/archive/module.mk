noinst_LTLIBRARIES += libarchive.la
libarchive_la_SOURCES =
