noinst_LTLIBRARIES += libhtml.la
libhtml_la_SOURCES =
