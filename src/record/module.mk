noinst_LTLIBRARIES += librecord.la
librecord_la_SOURCES =
