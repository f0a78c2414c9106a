noinst_LTLIBRARIES += libanalysis.la
libanalysis_la_SOURCES =
